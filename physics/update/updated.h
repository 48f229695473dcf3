// How the kernel of update_tables.h writes this world's copy of a table. World 0 also writes a copy that all share.
#ifndef TRINE_PHYSICS_UPDATE_UPDATED_H
#define TRINE_PHYSICS_UPDATE_UPDATED_H

#include "physics/step/arena.h"

#define UPDATED(table, i) args.updates.table.at[world() * MODEL.strides.table + (i)]
#define ROWS_TO_UPDATE(table) (MODEL.strides.table != 0 || world() == 0 ? args.updates.counts.table : 0)

#endif

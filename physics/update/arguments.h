// The arguments that only the kernels of update/ read: what they write, which every other kernel only reads.
#ifndef TRINE_PHYSICS_UPDATE_ARGUMENTS_H
#define TRINE_PHYSICS_UPDATE_ARGUMENTS_H

#include "physics/tables/model_fields.h"
#include "physics/tables/model_tables.h"

BEGIN_KERNEL_TYPES

#define WRITABLE_TABLE(type, name) PTR(type) name;
#define WRITABLE_FIELD(name, type, rows, columns, unit, sign, scaled_with, description) PTR(type) name;

struct Updates {
    TRINE_VARIED_TABLES(WRITABLE_TABLE)
    TRINE_CONSTANT_FIELDS(WRITABLE_FIELD)
    PTR(float) eq_data;
    TableIntegers counts;  // the rows of a table whose model fields may have changed; otherwise zero
};

END_KERNEL_TYPES

#endif

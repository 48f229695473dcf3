// How much room one world of a model needs, and where everything goes in it.
#pragma once

#include "physics/model.h"
#include "physics/step/arguments.h"

namespace trine::physics {

/// Four sweeps for each millisecond of the step, from 8 to 40.
int default_sweeps(const Model& model);

/// Enough for every shape to rest on something and for loose bodies to pile up.
int default_max_contacts(const Model& model);

/// The most dofs that can move one contact.
int widest_contact(const Model& model);

/// Whether any contact has torsional or rolling friction.
bool has_torques(const Model& model);

kernel::Layout arena_layout(const Model& model, int max_contacts);

}  // namespace trine::physics

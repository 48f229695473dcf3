// How much room one world of a model needs, and where everything goes in it.
#pragma once

#include "physics/model.h"
#include "physics/step/arguments.h"

namespace trine::physics {

/// Four sweeps for each millisecond of the step, from 8 to 40.
int default_sweeps(const Model& model);

/// Enough for every shape to rest on something and for loose bodies to pile up.
int default_max_contacts(const Model& model);

/// Room for the pairs that the broad phase finds.
int max_candidates(const Model& model, int max_contacts);

/// The most dofs that can move one contact, with their padding.
int widest_contact(const Model& model);

/// Whether any contact has torsional or rolling friction.
bool has_torques(const Model& model);

/// Whether the model has anything that kernels wrap in `extra`.
bool needs_extras(const Model& model);

bool has_compensation(const Model& model);
bool has_fluid(const Model& model);
bool has_adhesion(const Model& model);

/// The dofs that move both bodies.
int count_common_links(const Model& model, int body_a, int body_b);

kernel::Layout arena_layout(const Model& model, int max_contacts, bool comfree);

}  // namespace trine::physics

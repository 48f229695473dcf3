// The sizes of the arrays that one world of a model needs, and the layout of its arena.
#pragma once

#include "physics/model.h"
#include "physics/step/arguments.h"

namespace trine::physics {

/// Enough for every shape to rest on something and for loose bodies to pile up.
int default_max_contacts(const Model& model, int mode);

/// The capacity of the broad phase's list of candidate pairs.
int max_candidates(const Model& model, int max_contacts);

/// The most dofs that can move one contact, rounded up to ROW_STRIDE.
int max_contact_dofs(const Model& model);
/// The size of an island's Jacobian in newton/dense_matrices.h, or zero if the model is too large for that.
int dense_jacobian_quads(const Model& model, int max_contacts);

/// Whether any contact has torsional or rolling friction.
bool has_torques(const Model& model);

/// Whether the model has any feature that kernels wrap in unless_basic, and so cannot run in step_basic.
bool needs_full_kernel(const Model& model);

bool has_gravcomp(const Model& model);
bool has_fluid(const Model& model);
bool has_adhesion(const Model& model);

/// The number of dofs that move both bodies.
int count_common_ancestors(const Model& model, int body_a, int body_b);

kernel::ArenaLayout arena_layout(const Model& model, int max_contacts, const kernel::SolverOptions& solver);

}  // namespace trine::physics

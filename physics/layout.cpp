#include "physics/layout.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "foundation/assert.h"
#include "foundation/error.h"
#include "foundation/rounding.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr int spatial_floats = 8;  // also those of a pose

std::int64_t dense_matrix_floats(std::int64_t dofs) {
    const std::int64_t blocks = divide_up<std::int64_t>(dofs, QUAD);
    return BLOCK_FLOATS * blocks * (blocks + 1) / 2;
}

bool factors_every_island(const Model& model) { return dense_matrix_floats(size_of(model.dofs)) <= MAX_HESSIAN_FLOATS; }

bool is_small(const Model& model) { return size_of(model.coordinates) <= DENSE_SIZE; }

/// Room for the largest island that is factored, for the trees' own blocks of any other (newton/hessian.h), and for
/// newton/dense_matrices.h.
int block_matrix_floats(const Model& model) {
    std::int64_t trees = 0;
    for (const Tree& tree : model.trees) trees += dense_matrix_floats(tree.end_of_dofs - tree.first_dof);
    if (trees > INT_MAX / 2) throw input_error("the model's trees have too many dofs for the contact mode mujoco");
    const int nv = size_of(model.dofs);
    const std::int64_t square = is_small(model) ? DENSE_SHARED_ROWS * DENSE_SIZE + nv * dense_stride(nv) : 0;
    return int(std::max({trees, square, std::min<std::int64_t>(dense_matrix_floats(nv), MAX_HESSIAN_FLOATS)}));
}

bool lists_every_pair(const Model& model) { return model.grid_members.empty() && model.static_tree.shape_count == 0; }

/// Hands out the arena's arrays, one after another.
struct Allocator {
    int next = 0, size = 0;

    int operator()(int floats, bool needed = true) {
        const int start = next;
        if (needed) next += round_up(floats, QUAD);  // stages load four floats at a time
        size = std::max(size, next);
        return start;
    }
};

void take_runge_kutta_arrays(const Model& model, ArenaLayout& layout, Allocator& take) {
    layout.start_qpos = take(model.qpos.size());
    for (int* array : {&layout.start_qvel, &layout.mean_qvel, &layout.mean_qacc, &layout.stage_qvel})
        *array = take(model.qvel.size());
    for (int* array : {&layout.start_act, &layout.mean_act_dot}) *array = take(model.act.size());
}

void take_newton_arrays(const Model& model, ArenaLayout& layout, Allocator& take) {
    const int nv = size_of(model.dofs), coordinates = size_of(model.coordinates);
    layout.tree_islands = take(size_of(model.trees));
    layout.island_starts = take(3 * size_of(model.trees) + 1);
    for (int* array : {&layout.coordinate_curvatures, &layout.search}) *array = take(coordinates);
    for (int* array : {&layout.inverse_inertias, &layout.imbalance, &layout.gradient, &layout.inertia_search})
        *array = take(nv);
    for (int* array : {&layout.cg_solution, &layout.cg_residual}) *array = take(nv, !factors_every_island(model));
    for (int* array : {&layout.dof_indices, &layout.column_addresses}) *array = take(nv);
    const int indices = QUAD * model.inertia_envelope.blocks;
    for (int* array : {&layout.block_columns, &layout.diagonal}) *array = take(indices);
    for (int* array : {&layout.rhs, &layout.solution}) *array = take(indices + QUAD);  // read 8 at a time
    layout.blocks = take(block_matrix_floats(model));
    if (model.constraints.noslip_iterations == 0) return;

    for (int* array : {&layout.factor, &layout.inverse_factor}) *array = take(model.padded_entry_count);
    for (int* array : {&layout.inverse_diagonal, &layout.whitened_qacc}) *array = take(nv);
    layout.whitened_jacobian = take(size_of(model.jacobian_entries));
}

/// About the most prisms that a shape can cover when it lies on a height field, turned any way.
int count_covered_prisms(const Bound& shape, const Shape& field) {
    const float cell = 2 * std::min(field.size.x / float(field.columns), field.size.y / float(field.rows));
    std::array sides{2 * shape.size.x, 2 * shape.size.y, 2 * shape.size.z};
    std::ranges::sort(sides, std::greater{});
    const auto cells_along = [&](float side) { return side / cell + std::numbers::sqrt2_v<float>; };
    return int(std::min(std::ceil(2 * cells_along(sides[0]) * cells_along(sides[1])), float(MAX_PAIR_POINTS)));
}

/// In the mode `mujoco`, each prism gives a point. This counts the moving shapes' points beyond MAX_BOX_POINTS each.
int count_extra_prism_points(const Model& model) {
    std::vector<int> points(model.shapes.size(), MAX_BOX_POINTS);
    for (const Shape& field : model.shapes) {
        if (field.kind != SHAPE_HFIELD) continue;
        for (std::size_t s = 0; s < points.size(); ++s) {
            if (model.bodies[model.bounds[s].body].tree != NONE)
                points[s] = std::max(points[s], count_covered_prisms(model.bounds[s], field));
        }
    }
    return std::reduce(points.begin(), points.end()) - MAX_BOX_POINTS * size_of(points);
}

}  // namespace

int default_max_contacts(const Model& model, int mode) {
    constexpr int fully_served_shapes = 32;  // in a bigger robot, not every shape touches at once
    constexpr int neighbours = 3;            // of each body in a pile
    constexpr int max_supports = 100;        // fixed shapes beyond the first, of which one body may rest on many
    const auto shapes = std::span(model.bounds).first(model.shapes.size());
    const auto moving =
        std::ranges::count_if(shapes, [&](const Bound& b) { return model.bodies[b.body].tree != NONE; });
    const auto resting = mode == MODE_MUJOCO ? moving : std::min(moving, (moving + fully_served_shapes) / 2);
    const auto supports = std::clamp<std::ptrdiff_t>(std::ssize(shapes) - moving - 1, 0, max_supports);
    const auto pairs = lists_every_pair(model) ? std::ssize(model.pairs) : moving * std::ssize(shapes);
    const auto touching = std::min(resting + supports + neighbours * std::ssize(model.trees), pairs);
    if (mode == MODE_MUJOCO) return int(MAX_BOX_POINTS * touching) + count_extra_prism_points(model);
    const auto on_height_fields = model.heights.empty() && model.sampled_shapes.empty() ? 0 : resting;
    return int(MAX_MANIFOLD_POINTS * touching + (MAX_REDUCED_POINTS - MAX_MANIFOLD_POINTS) * on_height_fields);
}

int max_candidates(const Model& model, int max_contacts) {
    constexpr std::int64_t per_contact = 2, spare = 256;  // most near pairs do not touch
    const std::int64_t room = per_contact * max_contacts + spare;
    return int(lists_every_pair(model) ? std::min(room, std::ssize(model.pairs)) : room);
}

int max_contact_dofs(const Model& model) {
    int widest = 0;
    for (const BoundPair& pair : model.bound_pairs) {
        const int a = model.bounds[pair.a].body, b = model.bounds[pair.b].body;
        widest = std::max(widest, model.bodies[a].ancestor_count + model.bodies[b].ancestor_count -
                                      count_common_ancestors(model, a, b));
    }
    for (const GridMember& member : model.grid_members) {
        widest = std::max(widest, 2 * model.bodies[model.bounds[member.bound].body].ancestor_count);
    }
    for (const Bound& bound :
         std::span(model.bounds).first(model.static_tree.shape_count > 0 ? model.shapes.size() : 0))
        widest = std::max(widest, model.bodies[bound.body].ancestor_count);
    return round_up(widest, ROW_STRIDE);
}

int dense_jacobian_quads(const Model& model, int max_contacts) {
    const int slots = size_of(model.derived_coordinates) + std::min(max_contacts, DENSE_SIZE);
    return is_small(model) ? slots * (has_torques(model) ? 2 : 1) * size_of(model.dofs) : 0;
}

bool has_torques(const Model& model) {
    return std::ranges::any_of(model.pair_parameters,
                               [](const PairParameters& parameters) { return parameters.condim > 3; });
}

bool needs_full_kernel(const Model& model) {
    return !model.derived_coordinates.empty() || !model.muscles.empty() || model.act.size() > 0 ||
           !model.heights.empty() || !model.sampled_shapes.empty() || !lists_every_pair(model) ||
           !model.controllers.empty() || model.integrator == Integrator::runge_kutta ||
           model.integrator == Integrator::implicit || has_gravcomp(model) || has_fluid(model) || has_adhesion(model);
}

bool has_gravcomp(const Model& model) { return model.may_be_nonzero(ModelField::body_gravcomp); }

bool has_fluid(const Model& model) {
    return model.may_be_nonzero(ModelField::density) || model.may_be_nonzero(ModelField::viscosity);
}

bool has_adhesion(const Model& model) {
    return std::ranges::any_of(model.actuators,
                               [](const Actuator& actuator) { return actuator.adhesive_body != NONE; });
}

int count_common_ancestors(const Model& model, int body_a, int body_b) {
    const auto chain = [&](int b) {
        return std::span(model.ancestors).subspan(model.bodies[b].first_ancestor, model.bodies[b].ancestor_count);
    };
    const auto chain_a = chain(body_a);
    return int(std::ranges::mismatch(chain_a, chain(body_b), {}, &Ancestor::dof, &Ancestor::dof).in1 - chain_a.begin());
}

ArenaLayout arena_layout(const Model& model, int max_contacts, const SolverOptions& solver) {
    TRINE_ASSERT(max_contacts >= 0 && model.coordinates.size() == model.dofs.size() + model.derived_coordinates.size());
    const int nq = model.qpos.size(), nv = model.qvel.size(), na = model.act.size(), nu = model.ctrl.size();
    const int bodies = size_of(model.bodies), entries = model.padded_entry_count;
    const int coordinates = size_of(model.coordinates), nonzeros = size_of(model.jacobian_entries);

    ArenaLayout layout{};
    Allocator take;
    layout.qpos = take(nq);
    layout.qvel = take(nv);
    layout.act = take(na);
    layout.ctrl = take(nu);
    layout.solver_state = take(2 * coordinates);

    const bool newton = solver.mode == MODE_MUJOCO;
    layout.row_forces = newton ? take(2 * coordinates) : layout.solver_state;
    layout.body_poses = take(spatial_floats * bodies);
    layout.tree_origins = take(4 * size_of(model.trees));
    layout.cdof = take(spatial_floats * nv);
    layout.cvel = take(spatial_floats * bodies);
    layout.cacc_bias = take(spatial_floats * bodies);
    layout.derived_coordinates = take(4 * size_of(model.derived_coordinates));
    layout.jacobian = take(nonzeros);
    layout.actuators = take(2 * size_of(model.actuators));
    layout.act_dot = take(na);
    layout.qfrc_actuator = take(coordinates);
    layout.qfrc_smooth = take(nv);
    layout.qacc = take(nv);
    layout.qacc_smooth = take(nv, needs_qacc_smooth(solver.mode));
    layout.snapshot_size = take.next;
    layout.motor_velocities = take(size_of(model.controllers));
    layout.inverse_factor = take(entries, !newton);
    layout.inertia = take(entries, newton);
    for (int* array : {&layout.lower, &layout.upper}) *array = take(entries, model.integrator == Integrator::implicit);
    if (model.integrator == Integrator::runge_kutta) take_runge_kutta_arrays(model, layout, take);

    const auto take_dampings = [&] {
        layout.fluid_dampings = take(spatial_floats * bodies, has_fluid(model));
        layout.implicit_dampings = take(nv);
    };
    if (newton) take_dampings();

    // The groups from here on overlap, as ArenaLayout says.
    const int reused = take.next;
    layout.bound_poses = take(spatial_floats * (size_of(model.bounds) - model.static_tree.shape_count));

    take.next = reused;
    layout.composite_bodies = take(16 * bodies);
    layout.dof_momenta = take(spatial_floats * nv);
    if (!newton) take_dampings();
    layout.factor = take(entries, !newton);
    layout.inverse_diagonal = take(nv, !newton);

    take.next = reused;
    layout.coordinate_rows = take(8 * coordinates);
    layout.coordinate_forces = take(coordinates);
    layout.whitened_jacobian = take(nonzeros, !newton);
    layout.whitened_qacc = take(nv, !newton);
    layout.column_starts = take(nv + 1);
    if (newton) {
        take_newton_arrays(model, layout, take);
    } else {
        layout.whitened_forces = take(nv);
        layout.trial_forces = take(3 * max_contacts);
        layout.trial_torques = take(3 * max_contacts, has_torques(model));
    }
    layout.size = take.size;
    return layout;
}

}  // namespace trine::physics

#include "physics/layout.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "foundation/rounding.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr int spatial_floats = 8;  // also those of a pose

}  // namespace

int default_sweeps(const Model& model) {
    constexpr double sweep_time = 0.25e-3;
    constexpr double rounding = 1e-6;
    return int(std::clamp(std::ceil(model.timestep / sweep_time - rounding), 8.0, 40.0));
}

int default_max_contacts(const Model& model) {
    constexpr int fully_served_shapes = 32;  // in a bigger robot, not every shape touches at once
    constexpr int neighbours = 3;            // of each body in a pile
    constexpr int most_supports = 100;       // fixed shapes beyond the first, of which one body may rest on many
    const auto shapes = std::span(model.bounds).first(model.shapes.size());
    const auto moving =
        std::ranges::count_if(shapes, [&](const Bound& b) { return model.bodies[b.body].tree != NONE; });
    const auto resting = std::min(moving, (moving + fully_served_shapes) / 2);
    const auto supports = std::clamp<std::ptrdiff_t>(std::ssize(shapes) - moving - 1, 0, most_supports);
    const auto pairs = model.grid_members.empty() ? std::ssize(model.pairs) : moving * std::ssize(shapes);
    const auto touching = std::min(resting + supports + neighbours * std::ssize(model.trees), pairs);
    const auto on_terrain = model.heights.empty() ? 0 : resting;
    return int(MAX_MANIFOLD_POINTS * touching + (MAX_TERRAIN_POINTS - MAX_MANIFOLD_POINTS) * on_terrain);
}

int max_candidates(const Model& model, int max_contacts) {
    constexpr std::int64_t per_contact = 2, spare = 256;  // most near pairs do not touch
    const std::int64_t room = per_contact * max_contacts + spare;
    return int(model.grid_members.empty() ? std::min(room, std::ssize(model.pairs)) : room);
}

int widest_contact(const Model& model) {
    int widest = 0;
    for (const BoundPair& pair : model.bound_pairs) {
        const int a = model.bounds[pair.a].body, b = model.bounds[pair.b].body;
        widest =
            std::max(widest, model.bodies[a].link_count + model.bodies[b].link_count - count_common_links(model, a, b));
    }
    for (const GridMember& member : model.grid_members) {
        widest = std::max(widest, 2 * model.bodies[model.bounds[member.bound].body].link_count);
    }
    return round_up(widest, ROW_STRIDE);
}

bool has_torques(const Model& model) {
    return std::ranges::any_of(model.materials, [](const Material& material) { return material.rows > 3; });
}

bool needs_extras(const Model& model) {
    return !model.levers.empty() || !model.muscles.empty() || model.act.size() > 0 || !model.heights.empty() ||
           !model.grid_members.empty() || model.integrator == Integrator::runge_kutta ||
           model.integrator == Integrator::implicit || has_compensation(model) || has_fluid(model) ||
           has_adhesion(model);
}

bool has_compensation(const Model& model) {
    return std::ranges::any_of(model.bodies, [](const Body& body) { return body.compensation != 0; });
}

bool has_fluid(const Model& model) { return model.fluid.density > 0 || model.fluid.viscosity > 0; }

bool has_adhesion(const Model& model) {
    return std::ranges::any_of(model.actuators,
                               [](const Actuator& actuator) { return actuator.adhesive_body != NONE; });
}

int count_common_links(const Model& model, int body_a, int body_b) {
    const auto chain = [&](int b) {
        return std::span(model.links).subspan(model.bodies[b].first_link, model.bodies[b].link_count);
    };
    const auto chain_a = chain(body_a);
    return int(std::ranges::mismatch(chain_a, chain(body_b), {}, &Link::dof, &Link::dof).in1 - chain_a.begin());
}

Layout arena_layout(const Model& model, int max_contacts, bool comfree) {
    const int nq = model.qpos.size(), nv = model.qvel.size(), na = model.act.size(), nu = model.ctrl.size();
    const int bodies = size_of(model.bodies), entries = model.entry_room;
    const int coordinates = size_of(model.coordinates), arms = size_of(model.arms);

    Layout layout{};
    int next = 0;
    const auto take = [&](int floats, bool needed = true) {
        const int start = next;
        if (needed) next += (floats + 3) / 4 * 4;  // stages load four floats at a time
        layout.size = std::max(layout.size, next);
        return start;
    };

    layout.qpos = take(nq);
    layout.qvel = take(nv);
    layout.act = take(na);
    layout.ctrl = take(nu);
    layout.row_forces = take(2 * coordinates);

    layout.poses = take(spatial_floats * bodies);
    layout.origins = take(4 * size_of(model.trees));
    layout.motions = take(spatial_floats * nv);
    layout.velocities = take(spatial_floats * bodies);
    layout.bias_accelerations = take(spatial_floats * bodies);
    layout.levers = take(4 * size_of(model.levers));
    layout.arms = take(arms);
    layout.actuators = take(2 * nu);
    layout.activation_rates = take(na);
    layout.actuations = take(coordinates);
    layout.smooth_forces = take(nv);
    layout.whitener = take(entries);
    layout.accelerations = take(nv);
    layout.predicted = take(nv, comfree);
    for (int* array : {&layout.lower, &layout.upper}) *array = take(entries, model.integrator == Integrator::implicit);

    const bool slopes = model.integrator == Integrator::runge_kutta;
    layout.start_qpos = take(nq, slopes);
    for (int* array : {&layout.start_qvel, &layout.mean_qvel, &layout.mean_qacc, &layout.travel})
        *array = take(nv, slopes);
    for (int* array : {&layout.start_act, &layout.mean_rates}) *array = take(na, slopes);

    const int reused = next;
    layout.bound_poses = take(spatial_floats * size_of(model.bounds));

    next = reused;
    layout.subtrees = take(16 * bodies);
    layout.drags = take(spatial_floats * bodies, has_fluid(model));
    layout.momenta = take(spatial_floats * nv);
    layout.dampings = take(nv);
    layout.factor = take(entries);
    layout.inverse_roots = take(nv);

    next = reused;
    layout.coordinate_rows = take(8 * coordinates);
    layout.loads = take(coordinates);
    layout.whitened_arms = take(arms);
    layout.whitened_loads = take(nv);
    layout.whitened_total = take(nv);
    layout.columns = take(nv + 1);
    layout.trial_forces = take(3 * max_contacts);
    layout.trial_torques = take(3 * max_contacts, has_torques(model));
    return layout;
}

}  // namespace trine::physics

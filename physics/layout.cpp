#include "physics/layout.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace trine::physics {
namespace {

using namespace kernel;

constexpr int points_per_pair = 4;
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
    const auto shapes = std::span(model.bounds).first(model.shapes.size());
    const auto moving =
        std::ranges::count_if(shapes, [&](const Bound& b) { return model.bodies[b.body].tree != NONE; });
    const auto resting = std::min(moving, (moving + fully_served_shapes) / 2);
    const auto touching = std::min(resting + neighbours * std::ssize(model.trees), std::ssize(model.pairs));
    return int(points_per_pair * touching + std::ssize(model.limited_balls));
}

int widest_contact(const Model& model) {
    int widest = 0;
    for (const BoundPair& pair : model.bound_pairs) {
        const Body& a = model.bodies[model.bounds[pair.a].body];
        const Body& b = model.bodies[model.bounds[pair.b].body];
        const auto chain_a = std::span(model.links).subspan(a.first_link, a.link_count);
        const auto chain_b = std::span(model.links).subspan(b.first_link, b.link_count);
        const auto fork = std::ranges::mismatch(chain_a, chain_b, {}, &Link::dof, &Link::dof).in1;
        widest = std::max(widest, b.link_count + int(chain_a.end() - fork));
    }
    for (const int j : model.limited_balls) widest = std::max(widest, model.dofs[model.joints[j].dof + 2].link_count);
    return widest;
}

bool has_torques(const Model& model) {
    return std::ranges::any_of(model.materials, [](const Material& material) { return material.rows > 3; });
}

Layout arena_layout(const Model& model, int max_contacts) {
    const int nv = model.qvel.size();
    const int bodies = int(model.bodies.size());
    const int entries = int(model.entries.size());

    Layout layout{};
    int next = 0;
    const auto take = [&](int floats) {
        const int start = next;
        next += (floats + 3) / 4 * 4;  // stages load four floats at a time
        layout.size = std::max(layout.size, next);
        return start;
    };

    layout.qpos = take(model.qpos.size());
    layout.qvel = take(nv);
    layout.ctrl = take(model.ctrl.size());
    layout.joint_forces = take(2 * nv);
    layout.poses = take(spatial_floats * bodies);
    layout.origins = take(4 * int(model.trees.size()));
    layout.motions = take(spatial_floats * nv);
    layout.velocities = take(spatial_floats * bodies);
    layout.bias_accelerations = take(spatial_floats * bodies);
    layout.smooth_forces = take(nv);
    layout.whitener = take(entries);
    const int reused = next;

    layout.subtrees = take(16 * bodies);
    layout.momenta = take(spatial_floats * nv);
    layout.added_inertia = take(nv);
    layout.factor = take(entries);
    layout.inverse_roots = take(nv);

    next = reused;
    layout.bound_poses = take(spatial_floats * int(model.bounds.size()));

    next = reused;
    layout.joint_rows = take(8 * nv);
    layout.joint_loads = take(nv);
    layout.whitened_loads = take(nv);
    layout.whitened_total = take(nv);
    layout.accelerations = take(nv);
    layout.columns = take(nv + 1);
    layout.trial_forces = take(3 * max_contacts);
    layout.trial_torques = take(has_torques(model) ? 3 * max_contacts : 0);
    return layout;
}

}  // namespace trine::physics

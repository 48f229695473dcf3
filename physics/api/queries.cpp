// The calls of the public Worlds that take the caller's arrays, whose sizes are checked here.
#include <climits>

#include "physics/api/worlds_parts.h"
#include "physics/staging.h"

namespace trine {
namespace {

using detail::require_size;

constexpr float least_eps = 1e-6f;

void check_mask(WorldMask mask, int worlds) {
    if (!mask.empty()) require_size("mask", mask.size(), {worlds});
}

}  // namespace

void Worlds::reset(WorldMask mask, Location location) {
    check_mask(mask, count());
    parts_->worlds.reset_data(std::nullopt, mask, location);
}

void Worlds::reset_to_keyframe(int keyframe) { parts_->worlds.reset_data(keyframe, {}, Location::host); }

void Worlds::reset_to_keyframes(std::span<const int> keyframes, Location location) {
    require_size("keyframes", keyframes.size(), {count()});
    parts_->worlds.reset_data(keyframes, location);
}

int Worlds::state_size(unsigned signature) const { return parts_->worlds.state_size(signature); }

void Worlds::get_state(std::span<float> states, unsigned signature, WorldMask mask, Location location) {
    require_size("states", states.size(), {count(), state_size(signature)});
    check_mask(mask, count());
    parts_->worlds.get_state(states, signature, mask, location);
}

void Worlds::set_state(std::span<const float> states, unsigned signature, WorldMask mask, Location location) {
    require_size("states", states.size(), {count(), state_size(signature)});
    check_mask(mask, count());
    parts_->worlds.set_state(states, signature, mask, location);
}

void Worlds::rays(const Rays& rays, Location location) {
    if (rays.count < 0 || rays.count > INT_MAX / 3 / count()) {
        throw input_error("each of {} worlds may have up to {} rays, and has {}", count(), INT_MAX / 3 / count(),
                          rays.count);
    }
    for (const auto& [name, vectors] : {std::pair("origins", rays.origins), {"directions", rays.directions}}) {
        if (std::ssize(vectors) != 3 * rays.count) require_size(name, vectors.size(), {count(), rays.count, 3});
    }
    if (!rays.excluded_bodies.empty()) require_size("excluded_bodies", rays.excluded_bodies.size(), {rays.count});
    require_size("distances", rays.distances.size(), {count(), rays.count});
    require_size("geoms", rays.geoms.size(), {count(), rays.count});
    require_size("normals", rays.normals.size(), {count(), rays.count, 3});
    parts_->worlds.rays(rays, location);
}

void Worlds::jac(std::span<float> linear, std::span<float> angular, std::span<const float> points,
                 std::span<const int> bodies, Location location) {
    for (const auto& [name, jacobian] : {std::pair("linear", linear), {"angular", angular}}) {
        if (!jacobian.empty()) require_size(name, jacobian.size(), {count(), 3, size(Field::qvel)});
    }
    require_size("points", points.size(), {count(), 3});
    require_size("bodies", bodies.size(), {count()});
    parts_->worlds.jac(linear, angular, points, bodies, location);
}

void Worlds::contact_force(std::span<const int> contacts, bool in_world_axes, std::span<float> wrenches,
                           Location location) {
    if (contacts.size() > INT_MAX / 6) throw input_error("{} contacts are too many for one call", contacts.size());
    require_size("wrenches", wrenches.size(), {int(contacts.size()), 6});
    parts_->worlds.contact_force(contacts, in_world_axes, wrenches, location);
}

void Worlds::transition_fd(std::span<float> a, std::span<float> b, float eps, Location location) {
    const physics::Model& model = detail::CompiledModel::of(parts_->model).tables;
    const int size = physics::tangent_size(model);
    require_size("A", a.size(), {count(), size, size});
    require_size("B", b.size(), {count(), size, model.ctrl.size()});
    if (std::max(a.size(), b.size()) > INT_MAX)
        throw make_error("out of memory: the derivatives of {} worlds are more than kernels can index", count());
    if (!(eps >= least_eps && eps < 1))
        throw input_error("eps must be from {:g} to 1, since steps are taken in float32, and is {:g}", least_eps, eps);
    if (!parts_->linearisation) parts_->linearisation.emplace(parts_->worlds, model);
    physics::Staging staging(*parts_->queue, location);
    parts_->linearisation->differentiate({staging.output<float>(a), staging.output<float>(b)}, eps);
    staging.finish();
}

}  // namespace trine

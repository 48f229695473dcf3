// The calls of trine::Worlds that take the caller's arrays, on the host or on the GPU.
#include "apps/python/core/arrays.h"

namespace trine::python {
namespace {

using OptionalInput = std::optional<InputArray>;
using OptionalOutput = std::optional<OutputArray>;

/// Locks the worlds, and calls `work(worlds, arrays, their count)`.
void query(Exporter<Worlds>& self, const auto& work) {
    CallArrays arrays(self.device());
    self.use([&](Worlds& worlds) { work(worlds, arrays, std::size_t(worlds.count())); });
}

std::size_t extent(const InputArray& array, std::size_t axis) { return axis < array.ndim() ? array.shape(axis) : 1; }

void reset_worlds(Exporter<Worlds>& self, const OptionalInput& reset) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t) {
        const WorldMask mask = arrays.mask("reset", reset, worlds.count());
        worlds.reset(mask, arrays.location());
    });
}

void reset_to_keyframes(Exporter<Worlds>& self, const InputArray& key) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t count) {
        const auto keys = arrays.take<const int>("key", key, {count});
        worlds.reset_to_keyframes(keys, arrays.location());
    });
}

void get_state(Exporter<Worlds>& self, const OutputArray& state, unsigned signature, const OptionalInput& active) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t count) {
        const auto states = arrays.take<float>("state", state, {count, std::size_t(worlds.state_size(signature))});
        const WorldMask mask = arrays.mask("active", active, worlds.count());
        worlds.get_state(states, signature, mask, arrays.location());
    });
}

void set_state(Exporter<Worlds>& self, const InputArray& state, unsigned signature, const OptionalInput& active) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t count) {
        const auto states =
            arrays.take<const float>("state", state, {count, std::size_t(worlds.state_size(signature))});
        const WorldMask mask = arrays.mask("active", active, worlds.count());
        worlds.set_state(states, signature, mask, arrays.location());
    });
}

void cast_rays(Exporter<Worlds>& self, const InputArray& pnt, const InputArray& vec, unsigned groups,
               bool includes_static, const OptionalInput& bodyexclude, const OutputArray& dist,
               const OutputArray& geomid, const OutputArray& normal) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t count) {
        const std::size_t n = extent(pnt, 1);
        const auto vectors = [&](const char* name, const InputArray& array) {
            return arrays.take<const float>(name, array, {extent(array, 0) == 1 ? 1 : count, n, 3});
        };
        const Rays rays{.count = int(std::min<std::size_t>(n, INT_MAX)),
                        .origins = vectors("pnt", pnt),
                        .directions = vectors("vec", vec),
                        .excluded_bodies = arrays.take<const int>("bodyexclude", bodyexclude, {n}),
                        .groups = groups,
                        .includes_static = includes_static,
                        .distances = arrays.take<float>("dist", dist, {count, n}),
                        .geoms = arrays.take<int>("geomid", geomid, {count, n}),
                        .normals = arrays.take<float>("normal", normal, {count, n, 3})};
        worlds.rays(rays, arrays.location());
    });
}

void find_jacobians(Exporter<Worlds>& self, const OptionalOutput& jacp, const OptionalOutput& jacr,
                    const InputArray& point, const InputArray& body) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t count) {
        const Shape shape{count, 3, std::size_t(worlds.size(Field::qvel))};
        const auto linear = arrays.take<float>("jacp", jacp, shape), angular = arrays.take<float>("jacr", jacr, shape);
        const auto points = arrays.take<const float>("point", point, {count, 3});
        const auto bodies = arrays.take<const int>("body", body, {count});
        worlds.jac(linear, angular, points, bodies, arrays.location());
    });
}

void find_contact_forces(Exporter<Worlds>& self, const InputArray& contact_ids, bool in_world_axes,
                         const OutputArray& force) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t) {
        const auto contacts = arrays.take<const int>("contact_ids", contact_ids, {extent(contact_ids, 0)});
        const auto wrenches = arrays.take<float>("force", force, {contacts.size(), 6});
        worlds.contact_force(contacts, in_world_axes, wrenches, arrays.location());
    });
}

void find_transitions(Exporter<Worlds>& self, const OutputArray& a, const OutputArray& b, float eps) {
    query(self, [&](Worlds& worlds, CallArrays& arrays, std::size_t count) {
        const std::size_t size = 2 * worlds.size(Field::qvel) + worlds.size(Field::act), nu = worlds.size(Field::ctrl);
        const auto by_state = arrays.take<float>("A", a, {count, size, size});
        const auto by_control = arrays.take<float>("B", b, {count, size, nu});
        worlds.transition_fd(by_state, by_control, eps, arrays.location());
    });
}

}  // namespace

void bind_queries(nb::class_<Exporter<Worlds>>& bound) {
    // A converted copy of an output would take the results.
    const auto plain = nb::arg();
    const auto array = nb::arg().noconvert();
    const auto optional = nb::arg().noconvert().none();
    bound.def("reset", reset_worlds, optional)
        .def("reset_to_keyframe", locked<Exporter<Worlds>>(&Worlds::reset_to_keyframe))
        .def("reset_to_keyframes", reset_to_keyframes)
        .def("get_state", get_state, array, plain, optional)
        .def("set_state", set_state, array, plain, optional)
        .def("rays", cast_rays, array, array, plain, plain, optional, array, array, array)
        .def("jac", find_jacobians, optional, optional, array, array)
        .def("transition_fd", find_transitions, array, array, plain)
        .def("contact_force", find_contact_forces, array, plain, array);
}

}  // namespace trine::python

// trine::Worlds. Methods whose arguments need no conversion are bound as they are.
#include <fmt/ranges.h>

#include "apps/python/core/dlpack.h"
#include "apps/python/core/keywords.h"

namespace trine::python {
namespace {

using SharedWorlds = Exporter<Worlds>;

void construct_worlds(SharedWorlds* self, const Model& model, int count, std::uintptr_t stream,
                      const nb::dict& simulation) {
    WorldsOptions options{.count = count, .simulation = from_keywords<SimulationOptions>(simulation)};
    options.simulation.device.stream = stream_of(stream);
    without_gil([&] { new (self) SharedWorlds(stream_of(stream), model, options); });
}

/// [world, the field's own shape]
std::vector<std::size_t> batch_shape(const Worlds& worlds, Field field) {
    std::vector<std::size_t> shape{std::size_t(worlds.count())};
    std::ranges::copy(worlds.shape(field), std::back_inserter(shape));
    return shape;
}

std::string as_tuple(const std::vector<std::size_t>& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

void read_world_field(SharedWorlds& self, Field field, const HostArray<float>& values) {
    self.use([&](Worlds& worlds) { worlds.read(field, span_of(values)); });
}

void read_one_world(SharedWorlds& self, Field field, int world, const HostArray<float>& values) {
    self.use([&](Worlds& worlds) { worlds.read(field, world, span_of(values)); });
}

void write_world_field(SharedWorlds& self, Field field, const HostArray<const float>& values) {
    self.use([&](Worlds& worlds) { worlds.write(field, span_of(values)); });
}

View view_world_field(SharedWorlds& self, Field field, std::optional<std::uintptr_t> stream) {
    const auto type = field_info(field).type == ElementType::int32 ? nb::dtype<std::int32_t>() : nb::dtype<float>();
    return self.view(stream, [&](Worlds& worlds) {
        return DeviceArray{worlds.device_address(field), batch_shape(worlds, field), type};
    });
}

/// The capsule comes from the __dlpack__ of an array on our GPU, which was given our stream.
void write_from_device(SharedWorlds& self, Field field, nb::handle capsule) {
    const auto source = nb::cast<nb::ndarray<nb::ro>>(capsule);
    const std::string_view name = field_info(field).name;
    const std::vector<std::size_t> given(source.shape_ptr(), source.shape_ptr() + source.ndim());
    self.use([&](Worlds& worlds) {
        if (const std::vector<std::size_t> shape = batch_shape(worlds, field); given != shape)
            throw input_error("{} must have shape {}, and has {}", name, as_tuple(shape), as_tuple(given));
        const std::span<const float> values = imported_floats(name, source);
        if (values.empty()) return;
        worlds.write_from_device(field, values);
        // DLPack does not tell us on which stream the source will next be changed or freed.
        worlds.finish();
    });
}

void restore_worlds(SharedWorlds& self, const nb::dict& keywords, const std::optional<std::vector<int>>& chosen) {
    const auto state = from_keywords<State>(keywords);
    self.use([&](Worlds& worlds) { chosen ? worlds.restore(state, *chosen) : worlds.restore(state); });
}

}  // namespace

void bind_worlds(nb::module_& module) {
    nb::class_<SharedWorlds>(module, "Worlds")
        .def("__init__", construct_worlds)
        .def("device", [](SharedWorlds& self) { return to_python(self.device()); })
        .def("count", locked<SharedWorlds>(&Worlds::count))
        .def("shape", locked<SharedWorlds>(&Worlds::shape))
        .def("step", locked<SharedWorlds>(&Worlds::step))
        .def("forward", locked<SharedWorlds>(&Worlds::forward))
        .def("request", locked<SharedWorlds>(&Worlds::request))
        .def("is_requested", locked<SharedWorlds>(&Worlds::is_requested))
        .def("read", read_world_field)
        .def("read_world", read_one_world)
        .def("write", write_world_field)
        .def("write_from_device", write_from_device)
        .def("view", view_world_field, nb::arg(), nb::arg().none())
        .def("restore", restore_worlds, nb::arg(), nb::arg().none())
        .def("trouble",
             [](SharedWorlds& self) { return to_numpy(self.use([](Worlds& worlds) { return worlds.trouble(); })); });
}

}  // namespace trine::python

// trine::Worlds. Methods whose arguments need no conversion are bound as they are.
#include "apps/python/core/arrays.h"
#include "apps/python/core/keywords.h"
#include "compute/device.h"

namespace trine::python {
namespace {

using SharedWorlds = Exporter<Worlds>;

void construct_worlds(SharedWorlds* self, const Model& model, int count, std::uintptr_t stream,
                      const nb::dict& simulation, bool shows_nan, bool shares_memory) {
    WorldsOptions options{
        .count = count, .simulation = from_keywords<SimulationOptions>(simulation), .shows_nan = shows_nan};
    DeviceChoice& device = options.simulation.device;
    device.stream = stream_of(stream);
    // Other libraries write to the worlds' arrays in place, which they cannot do to Vulkan's memory.
    if (shares_memory && !device.backend)
        device.backend = survey(Backend::cuda).devices.empty() ? Backend::cpu : Backend::cuda;
    without_gil([&] { new (self) SharedWorlds(stream_of(stream), model, options); });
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

/// For a Field or a ModelField. `shape` has as many elements as the field.
template <class Name>
View view_field(SharedWorlds& self, Name field, const Shape& shape, std::optional<std::uintptr_t> stream) {
    const auto type = field_info(field).type == ElementType::int32 ? nb::dtype<std::int32_t>() : nb::dtype<float>();
    return self.view(stream, [&](Worlds& worlds) { return DeviceArray{worlds.device_address(field), shape, type}; });
}

std::uintptr_t address_of(SharedWorlds& self, Field field) {
    return reinterpret_cast<std::uintptr_t>(self.use([&](Worlds& worlds) { return worlds.device_address(field); }));
}

NumpyArray<float> read_model_field(SharedWorlds& self, ModelField field) {
    const Matrix values = self.use([&](Worlds& worlds) { return worlds.read(field); });
    return to_numpy(values.data(), {std::size_t(values.rows()), std::size_t(values.cols())});
}

void write_model_field(SharedWorlds& self, ModelField field, const HostArray<const float>& values) {
    self.use([&](Worlds& worlds) { worlds.write(field, span_of(values)); });
}

void use_model_memory(SharedWorlds& self, ModelField field, std::uintptr_t address, int copies) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has no other type for an address
    self.use([&](Worlds& worlds) { worlds.use_memory(field, reinterpret_cast<void*>(address), copies); });
}

/// The capsule comes from the __dlpack__ of an array on our GPU, which was given our stream.
void write_from_device(SharedWorlds& self, Field field, const Shape& shape, nb::handle capsule) {
    const auto source = nb::cast<nb::ndarray<nb::ro>>(capsule);
    const std::string_view name = field_info(field).name;
    const Shape given(source.shape_ptr(), source.shape_ptr() + source.ndim());
    self.use([&](Worlds& worlds) {
        if (given != shape)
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
    nb::class_<SharedWorlds> bound(module, "Worlds");
    bind_queries(bound);
    bound
        .def("__init__", construct_worlds, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg("shows_nan") = false,
             nb::arg("shares_memory") = false)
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
        .def("view", view_field<Field>, nb::arg(), nb::arg(), nb::arg().none())
        .def("address", address_of)
        .def("kinematics", locked<SharedWorlds>(&Worlds::kinematics))
        .def("set_const", locked<SharedWorlds>(&Worlds::set_const))
        .def("copies", locked<SharedWorlds>(&Worlds::copies))
        .def("read_model", read_model_field)
        .def("write_model", write_model_field)
        .def("view_model", view_field<ModelField>, nb::arg(), nb::arg(), nb::arg().none())
        .def("use_model_memory", use_model_memory)
        .def("restore", restore_worlds, nb::arg(), nb::arg().none())
        .def("trouble",
             [](SharedWorlds& self) { return to_numpy(self.use([](Worlds& worlds) { return worlds.trouble(); })); });
}

}  // namespace trine::python

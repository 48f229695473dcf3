#include "apps/python/core/keywords.h"
#include "apps/python/core/lending.h"
#include "foundation/error.h"

namespace trine::python {
namespace {

using LentWorlds = Lent<Worlds>;

void construct(LentWorlds* self, const Model& model, int count, std::uintptr_t stream, const nb::dict& simulation) {
    WorldsOptions options{.count = count, .simulation = from_keywords<SimulationOptions>(simulation)};
    options.simulation.device.stream = stream_of(stream);
    without_gil([&] { new (self) LentWorlds(stream_of(stream), model, options); });
}

View view(LentWorlds& self, const std::string& name, const std::vector<std::size_t>& shape,
          std::optional<std::uintptr_t> stream) {
    return self.view(stream, [&](Worlds& worlds) { return Extent{worlds.device_data(field_named(name)), shape}; });
}

/// The capsule comes from the __dlpack__ of an array on our GPU, which was told our stream.
void write_from_device(LentWorlds& self, const std::string& name, const std::vector<std::size_t>& shape,
                       nb::handle capsule) {
    const auto source = nb::cast<nb::ndarray<nb::ro>>(capsule);
    const std::vector<std::size_t> extents(source.shape_ptr(), source.shape_ptr() + source.ndim());
    if (extents != shape) {
        const auto text = [](const auto& sizes) { return std::string(nb::repr(nb::tuple(nb::cast(sizes))).c_str()); };
        throw input_error("{} must have shape {}, and has {}", name, text(shape), text(extents));
    }
    const std::span<const float> values = borrowed_floats(name, source);
    if (values.empty()) return;
    self.use([&](Worlds& worlds) {
        worlds.write_from_device(field_named(name), values);
        // DLPack does not tell us on which stream the source will next be changed or freed.
        worlds.finish();
    });
}

void restore(LentWorlds& self, const nb::dict& keywords, const std::optional<std::vector<int>>& chosen) {
    const auto state = from_keywords<State>(keywords);
    self.use([&](Worlds& worlds) { chosen ? worlds.restore(state, *chosen) : worlds.restore(state); });
}

nb::object trouble(LentWorlds& self) {
    std::vector<Trouble> found;
    self.use([&](Worlds& worlds) { found = worlds.trouble(); });
    return to_numpy(found);
}

}  // namespace

void bind_worlds(nb::module_& module) {
    nb::class_<LentWorlds>(module, "Worlds")
        .def("__init__", construct)
        .def("device", [](LentWorlds& self) { return to_python(self.device()); })
        .def("step", [](LentWorlds& self) { self.use([](Worlds& worlds) { worlds.step(); }); })
        .def("forward", [](LentWorlds& self) { self.use([](Worlds& worlds) { worlds.forward(); }); })
        .def("read",
             [](LentWorlds& self, const std::string& name, const HostArray<float>& values) {
                 self.use([&](Worlds& worlds) { worlds.read(field_named(name), span_of(values)); });
             })
        .def("write",
             [](LentWorlds& self, const std::string& name, const HostArray<const float>& values) {
                 self.use([&](Worlds& worlds) { worlds.write(field_named(name), span_of(values)); });
             })
        .def("write_from_device", write_from_device)
        .def("view", view, nb::arg(), nb::arg(), nb::arg().none())
        .def("restore", restore, nb::arg(), nb::arg().none())
        .def("trouble", trouble);
}

}  // namespace trine::python

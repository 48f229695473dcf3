#include <nanobind/stl/array.h>

#include "apps/python/core/keywords.h"
#include "apps/python/core/lending.h"
#include "apps/python/core/splat_arrays.h"
#include "compute/error.h"
#include "splatting/checks.h"
#include "splatting/formats/notes.h"

namespace trine::python {
namespace {

namespace fs = std::filesystem;
nb::list to_list(const std::vector<Camera>& cameras) {
    nb::list list;
    for (const Camera& camera : cameras) list.append(keywords_of(camera));
    return list;
}

nb::tuple load(const fs::path& path) {
    SplatFile file = without_gil([&] { return load_splats(path); });
    const nb::list notes = to_texts(splatting::notes_on(file, path));
    return nb::make_tuple(to_arrays(std::move(file.splats)), notes);
}

nb::list save(const SplatArrays& arrays, const fs::path& path, bool overwrite) {
    return to_texts(without_gil([&] { return save_splats(to_splats(arrays), path, {overwrite}); }));
}

nb::tuple cameras_in(const fs::path& path, int width, int height, float scale) {
    const CameraFile file = without_gil([&] { return load_cameras(path, {width, height, scale}); });
    return nb::make_tuple(to_list(file.cameras), to_texts(file.notes));
}

nb::dict aim(const std::array<float, 3>& position, const std::array<float, 3>& target, const nb::dict& view) {
    return keywords_of(
        look_at(Eigen::Vector3f(position.data()), Eigen::Vector3f(target.data()), from_keywords<ViewOptions>(view)));
}

nb::list circle(const SplatArrays& arrays, int frames, std::optional<float> distance, const nb::dict& view) {
    const OrbitOptions options{.frames = frames, .view = from_keywords<ViewOptions>(view), .distance = distance};
    return to_list(without_gil([&] { return orbit(to_splats(arrays), options); }));
}

/// A renderer that numbers its frames, so that none is mistaken for a later one.
struct Canvas : Renderer {
    using Renderer::Renderer;

    [[nodiscard]] std::vector<std::size_t> shape(std::uint64_t frame, Layer layer) const {
        if (frame != latest) {
            throw input_error(
                "a later frame has replaced this one; to keep a layer, call its numpy() before rendering");
        }
        return layer == Layer::rgba ? std::vector{height, width, std::size_t{4}} : std::vector{height, width};
    }

    std::uint64_t latest = 0;
    std::size_t width = 0, height = 0;
};

using LentCanvas = Lent<Canvas>;

void construct(LentCanvas* self, std::uintptr_t stream, const nb::dict& keywords) {
    auto device = from_keywords<DeviceChoice>(keywords);
    device.stream = stream_of(stream);
    without_gil([&] { new (self) LentCanvas(stream_of(stream), device); });
}

int add(LentCanvas& self, const SplatArrays& arrays, const nb::dict& keywords) {
    const auto placement = from_keywords<Placement>(keywords);
    int set = 0;
    self.use([&](Canvas& canvas) { set = canvas.add(to_splats(arrays), placement); });
    return set;
}

void place(LentCanvas& self, int set, const nb::dict& keywords) {
    const auto placement = from_keywords<Placement>(keywords);
    self.use([&](Canvas& canvas) { canvas.place(set, placement); });
}

/// Returns the frame's number.
std::uint64_t render(LentCanvas& self, const nb::dict& camera_keywords, const nb::dict& option_keywords) {
    const auto camera = from_keywords<Camera>(camera_keywords);
    const auto options = from_keywords<RenderOptions>(option_keywords);
    splatting::check(camera);
    const std::size_t width = camera.width, height = camera.height;
    std::uint64_t frame = 0;
    self.use([&](Canvas& canvas) {
        if (self.has_views() && (width != canvas.width || height != canvas.height)) {
            throw input_error(
                "a {}x{} frame would free the memory of the {}x{} one, of which a DLPack view still lives; "
                "delete the view first, or keep a copy",
                width, height, canvas.width, canvas.height);
        }
        canvas.render(camera, options);
        canvas.width = width;
        canvas.height = height;
        frame = ++canvas.latest;
    });
    return frame;
}

nb::object read(LentCanvas& self, std::uint64_t frame, const std::string& name) {
    const Layer layer = layer_named(name);
    std::vector<std::size_t> shape;
    std::vector<float> values;
    self.use([&](Canvas& canvas) {
        shape = canvas.shape(frame, layer);
        values = canvas.read(layer);
    });
    return adopt(std::move(values), shape);
}

View view(LentCanvas& self, std::uint64_t frame, const std::string& name, std::optional<std::uintptr_t> stream) {
    const Layer layer = layer_named(name);
    return self.view(stream, [&](Canvas& canvas) {
        const std::vector<std::size_t> shape = canvas.shape(frame, layer);
        return Extent{canvas.device_data(layer), shape};
    });
}

}  // namespace

void bind_splats(nb::module_& module) {
    module.def("load_splats", load);
    module.def("save_splats", save);
    module.def("load_cameras", cameras_in);
    module.def("look_at", aim);
    module.def("orbit", circle, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
    nb::class_<LentCanvas>(module, "Renderer")
        .def("__init__", construct)
        .def("device", [](LentCanvas& self) { return to_python(self.device()); })
        .def("add", add)
        .def("place", place)
        .def("render", render)
        .def("finish", [](LentCanvas& self) { self.use([](Canvas& canvas) { canvas.finish(); }); })
        .def("read", read)
        .def("view", view, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace trine::python

// trine::Renderer. Generators that are written in Python run before `render` takes the renderer's lock, so that no
// holder of the lock ever needs the GIL.
#include "apps/python/core/dlpack.h"
#include "apps/python/core/keywords.h"
#include "apps/python/core/splat_arrays.h"
#include "foundation/error.h"

namespace trine::python {
namespace {

/// A renderer that numbers its frames, so that none is mistaken for a later one.
struct NumberedRenderer : Renderer {
    using Renderer::Renderer;

    [[nodiscard]] std::vector<std::size_t> shape(std::uint64_t frame, Layer layer) const {
        if (frame != latest) {
            throw input_error(
                "a later frame has replaced this one; to keep a layer, call its numpy() before rendering");
        }
        std::vector extents{std::size_t(height), std::size_t(width)};
        if (layer == Layer::rgba) extents.push_back(4);
        return extents;
    }

    std::uint64_t latest = 0;
    int width = 0, height = 0;
};

using SharedRenderer = Exporter<NumberedRenderer>;

void construct_renderer(SharedRenderer* self, std::uintptr_t stream, const nb::dict& keywords) {
    auto device = from_keywords<DeviceChoice>(keywords);
    device.stream = stream_of(stream);
    without_gil([&] { new (self) SharedRenderer(stream_of(stream), device); });
}

int add(SharedRenderer& self, const SplatArrays& arrays, const nb::dict& keywords) {
    const auto placement = from_keywords<Placement>(keywords);
    return self.use([&](NumberedRenderer& renderer) { return renderer.add(to_splats(arrays), placement); });
}

int add_generator(SharedRenderer& self, const Generator& generator, const nb::dict& keywords) {
    const auto placement = from_keywords<Placement>(keywords);
    return self.use([&](NumberedRenderer& renderer) { return renderer.add(generator.generate, placement); });
}

std::pair<std::size_t, int> size_and_degree(SharedRenderer& self, int set) {
    return self.use([&](NumberedRenderer& renderer) {
        return std::pair(renderer.splats(set).size(), renderer.splats(set).degree());
    });
}

void fill(SharedRenderer& self, int set, const SplatArrays& arrays) {
    self.use([&](NumberedRenderer& renderer) { renderer.splats(set).fill(to_splats(arrays)); });
}

/// Arrays on the GPU are the capsules of a __dlpack__ that was given our stream.
void update(SharedRenderer& self, int set, const nb::dict& given, bool on_device) {
    std::vector<nb::ndarray<nb::ro>> held;
    const auto array = [&](const char* name) {
        if (!given.contains(name)) return std::span<const float>();
        return imported_floats(name, held.emplace_back(nb::cast<nb::ndarray<nb::ro>>(given[name])));
    };
    const SplatUpdate arrays{array("means"),
                             array("scales"),
                             array("rotations"),
                             array("opacities"),
                             array("harmonics"),
                             on_device,
                             self.device().stream.value_or(nullptr)};
    const bool is_emptied = held.size() == 5 && arrays.means.empty();
    self.use([&](NumberedRenderer& renderer) {
        is_emptied ? renderer.splats(set).fill({}) : renderer.splats(set).update(arrays);
        if (on_device) renderer.finish();  // DLPack does not tell us on which stream they will next be changed or freed
    });
}

void generate(SharedRenderer& self, int set, const Generator& generator, double time, const nb::dict& keywords) {
    const auto camera = from_keywords<Camera>(keywords);
    self.use([&](NumberedRenderer& renderer) { generator.generate(time, camera, renderer.splats(set)); });
}

nb::dict local_camera(const nb::dict& keywords, const nb::dict& placement) {
    return keywords_of(camera_in_frame(from_keywords<Camera>(keywords), from_keywords<Placement>(placement)));
}

void rank(SharedRenderer& self, const nb::list& cameras, double first_time, double last_time) {
    const std::vector<Camera> views = to_cameras(cameras);
    self.use([&](NumberedRenderer& renderer) { renderer.rank(views, {first_time, last_time}); });
}

void place(SharedRenderer& self, int set, const nb::dict& keywords) {
    const auto placement = from_keywords<Placement>(keywords);
    self.use([&](NumberedRenderer& renderer) { renderer.place(set, placement); });
}

/// Returns the frame's number.
std::uint64_t render(SharedRenderer& self, const nb::dict& camera_keywords, const nb::dict& option_keywords) {
    const auto camera = from_keywords<Camera>(camera_keywords);
    const auto options = from_keywords<RenderOptions>(option_keywords);
    const int width = camera.width, height = camera.height;
    return self.use([&](NumberedRenderer& renderer) {
        if (self.has_views() && (width != renderer.width || height != renderer.height)) {
            throw input_error(
                "a {}x{} frame would free the memory of the {}x{} one, of which a DLPack view still lives; "
                "delete the view first, or keep a copy",
                width, height, renderer.width, renderer.height);
        }
        renderer.render(camera, options);
        renderer.width = width;
        renderer.height = height;
        return ++renderer.latest;
    });
}

NumpyArray<float> read_layer(SharedRenderer& self, std::uint64_t frame, const std::string& name) {
    const Layer layer = layer_named(name);
    std::vector<std::size_t> shape;
    std::vector<float> values;
    self.use([&](NumberedRenderer& renderer) {
        shape = renderer.shape(frame, layer);
        values = renderer.read(layer);
    });
    return adopt(std::move(values), shape);
}

View view_layer(SharedRenderer& self, std::uint64_t frame, const std::string& name,
                std::optional<std::uintptr_t> stream) {
    const Layer layer = layer_named(name);
    return self.view(stream, [&](NumberedRenderer& renderer) {
        const std::vector<std::size_t> shape = renderer.shape(frame, layer);
        return DeviceArray{renderer.device_data(layer), shape};
    });
}

}  // namespace

void bind_renderer(nb::module_& module) {
    module.def("camera_in_frame", local_camera);
    nb::class_<SharedRenderer>(module, "Renderer")
        .def("__init__", construct_renderer)
        .def("device", [](SharedRenderer& self) { return to_python(self.device()); })
        .def("add", add)
        .def("add_generator", add_generator)
        .def("size_and_degree", size_and_degree)
        .def("fill", fill)
        .def("update", update)
        .def("generate", generate)
        .def("place", place)
        .def("rank", rank)
        .def("fraction", locked<SharedRenderer>(&Renderer::fraction))
        .def("render", render)
        .def("finish", locked<SharedRenderer>(&Renderer::finish))
        .def("read", read_layer)
        .def("view", view_layer, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace trine::python

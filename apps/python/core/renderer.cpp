// Python's own generators run before `render` takes the lock, so that no holder of that ever needs the GIL.
#include "apps/python/core/keywords.h"
#include "apps/python/core/lending.h"
#include "apps/python/core/splat_arrays.h"
#include "foundation/error.h"
#include "splatting/checks.h"
#include "splatting/render/own_frame.h"

namespace trine::python {
namespace {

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

int add_generator(LentCanvas& self, const Generator& generator, const nb::dict& keywords) {
    const auto placement = from_keywords<Placement>(keywords);
    int set = 0;
    self.use([&](Canvas& canvas) { set = canvas.add(generator.generate, placement); });
    return set;
}

nb::tuple size_and_degree(LentCanvas& self, int set) {
    std::size_t size = 0;
    int degree = 0;
    self.use([&](Canvas& canvas) {
        std::tie(size, degree) = std::tuple(canvas.splats(set).size(), canvas.splats(set).degree());
    });
    return nb::make_tuple(size, degree);
}

void fill(LentCanvas& self, int set, const SplatArrays& arrays) {
    self.use([&](Canvas& canvas) { canvas.splats(set).fill(to_splats(arrays)); });
}

/// Arrays on the GPU are the capsules of a __dlpack__ that was told our stream.
void update(LentCanvas& self, int set, const nb::dict& given, bool on_device) {
    std::vector<nb::ndarray<nb::ro>> held;
    const auto array = [&](const char* name) {
        if (!given.contains(name)) return std::span<const float>();
        return borrowed_floats(name, held.emplace_back(nb::cast<nb::ndarray<nb::ro>>(given[name])));
    };
    const SplatUpdate arrays{array("means"),
                             array("scales"),
                             array("rotations"),
                             array("opacities"),
                             array("harmonics"),
                             on_device,
                             self.device().stream.value_or(nullptr)};
    const bool are_none = held.size() == 5 && arrays.means.empty();
    self.use([&](Canvas& canvas) {
        are_none ? canvas.splats(set).fill({}) : canvas.splats(set).update(arrays);
        if (on_device) canvas.finish();  // DLPack does not tell us on which stream they will next be changed or freed
    });
}

void generate(LentCanvas& self, int set, const Generator& generator, double time, const nb::dict& keywords) {
    const auto camera = from_keywords<Camera>(keywords);
    splatting::check_time(time);
    self.use([&](Canvas& canvas) { generator.generate(time, camera, canvas.splats(set)); });
}

nb::dict in_own_frame(const nb::dict& placement, const nb::dict& keywords) {
    const auto camera = from_keywords<Camera>(keywords);
    splatting::check(camera);
    return keywords_of(splatting::in_own_frame(from_keywords<Placement>(placement), camera));
}

void rank(LentCanvas& self, const nb::list& cameras, double first_time, double last_time) {
    const std::vector<Camera> views = to_cameras(cameras);
    self.use([&](Canvas& canvas) { canvas.rank(views, {first_time, last_time}); });
}

double fraction(LentCanvas& self) {
    double share = 1;
    self.use([&](Canvas& canvas) { share = canvas.fraction(); });
    return share;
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

void bind_renderer(nb::module_& module) {
    module.def("in_own_frame", in_own_frame);
    nb::class_<LentCanvas>(module, "Renderer")
        .def("__init__", construct)
        .def("device", [](LentCanvas& self) { return to_python(self.device()); })
        .def("add", add)
        .def("add_generator", add_generator)
        .def("size_and_degree", size_and_degree)
        .def("fill", fill)
        .def("update", update)
        .def("generate", generate)
        .def("place", place)
        .def("rank", rank)
        .def("fraction", fraction)
        .def("render", render)
        .def("finish", [](LentCanvas& self) { self.use([](Canvas& canvas) { canvas.finish(); }); })
        .def("read", read)
        .def("view", view, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace trine::python

// Scenes, and the cameras that see worlds.
#include <numeric>

#include "apps/python/core/arrays.h"
#include "apps/python/core/keywords.h"
#include "apps/python/core/splat_arrays.h"

namespace trine::python {
namespace {

/// A camera's keywords; its body, or None for one of the model's own; and whether it turns with that body.
using CameraItem = std::tuple<nb::dict, std::optional<std::string>, bool>;
/// The members of SplatLooks.
using LooksItem = std::tuple<std::vector<bool>, std::vector<std::array<float, 3>>, std::vector<float>>;
/// A set of splats: its arrays, placement, body, name and looks.
using SplatsItem = std::tuple<SplatArrays, nb::dict, std::string, std::string, LooksItem>;

LooksItem item_of(const SplatLooks& looks) {
    std::vector<std::array<float, 3>> tints;
    for (const Eigen::Vector3f& tint : looks.tint) tints.push_back({tint.x(), tint.y(), tint.z()});
    return {looks.visible, tints, looks.exposure};
}

SplatLooks looks_of(const LooksItem& item) {
    SplatLooks looks{std::get<0>(item), {}, std::get<2>(item)};
    for (const std::array<float, 3>& tint : std::get<1>(item)) looks.tint.emplace_back(tint.data());
    return looks;
}

nb::tuple item_of(const ModelCamera& camera) { return nb::make_tuple(keywords_of(camera), nb::none(), true); }
nb::tuple item_of(const BodyCamera& own) {
    return nb::make_tuple(keywords_of(own.camera), to_text(own.body), own.turns);
}

/// The model's file, the keyframe, the cameras, the splats, the look, the notes and the model.
using SceneTuple =
    Tuple<std::filesystem::path, nb::str, List<Tuple<nb::dict, std::optional<std::string>, bool>>,
          List<Tuple<SplatTuple, nb::dict, nb::str, nb::str, LooksItem>>, nb::dict, List<nb::str>, Model>;

SceneTuple read_scene(const std::filesystem::path& file, const nb::dict& choice) {
    const auto device = from_keywords<DeviceChoice>(choice);
    Scene scene = without_gil([&] { return load_scene(file, device); });
    nb::list cameras, splats;
    for (const auto& camera : scene.scenery.cameras)
        cameras.append(std::visit([](const auto& one) { return item_of(one); }, camera));
    for (BodySplats& set : scene.scenery.splats) {
        splats.append(nb::make_tuple(to_arrays(std::move(set.splats)), keywords_of(set.placement), to_text(set.body),
                                     to_text(set.name), item_of(set.looks)));
    }
    return nb::make_tuple(scene.model_file, to_text(scene.keyframe), cameras, splats, keywords_of(scene.scenery.look),
                          to_texts(scene.notes), scene.model);
}

Scenery scenery_of(const std::vector<CameraItem>& cameras, const std::vector<SplatsItem>& splats,
                   const nb::dict& look) {
    Scenery scenery{.look = from_keywords<Look>(look)};
    for (const auto& [keywords, body, turns] : cameras) {
        if (body) {
            scenery.cameras.emplace_back(BodyCamera{from_keywords<Camera>(keywords), *body, turns});
        } else {
            scenery.cameras.emplace_back(from_keywords<ModelCamera>(keywords));
        }
    }
    for (const auto& [arrays, placement, body, name, looks] : splats) {
        scenery.splats.push_back({to_splats(arrays), from_keywords<Placement>(placement), body, name, looks_of(looks)});
    }
    return scenery;
}

std::unique_ptr<Cameras> make_cameras(Exporter<Worlds>& worlds, const Scenery& scenery) {
    return worlds.use([&](Worlds& given) { return std::make_unique<Cameras>(given, scenery); });
}

/// Cameras share the queue of their worlds, so every call takes the worlds' lock.
class SharedCameras {
public:
    SharedCameras(Exporter<Worlds>& worlds, const std::vector<CameraItem>& cameras,
                  const std::vector<SplatsItem>& splats, const nb::dict& look)
        : reference_(nb::find(worlds)),
          worlds_(worlds),
          cameras_(make_cameras(worlds, scenery_of(cameras, splats, look)), worlds.device()),
          count_(worlds.use([](Worlds& given) { return given.count(); })) {}

    [[nodiscard]] List<nb::dict> cameras() const {
        nb::list list;
        for (int camera = 0; camera < cameras_.get().count(); ++camera)
            list.append(keywords_of(cameras_.get().camera(camera)));
        return list;
    }

    void set_looks(int set, const LooksItem& looks) {
        worlds_.use([&](Worlds&) { cameras_.get().set_looks(set, looks_of(looks)); });
    }
    void render() {
        worlds_.use([&](Worlds&) { cameras_.get().render(); });
    }
    void finish() {
        worlds_.use([&](Worlds&) { cameras_.get().finish(); });
    }

    nb::typed<nb::object, nb::ndarray<nb::numpy>> read(int camera, const std::string& image) {
        if (image == "rgba") return read_as(camera, image, &Cameras::read_rgba);
        return image == "depth" ? read_as(camera, image, &Cameras::read_depth)
                                : read_as(camera, image, &Cameras::read_segmentation);
    }

    View view(int camera, const std::string& image, std::optional<std::uintptr_t> stream) {
        const auto locate = [&](Worlds&) -> DeviceArray {
            const DeviceImages images = cameras_.get().device_data(camera);
            if (image == "rgba") return {images.rgba, shape(camera, image), nb::dtype<std::uint8_t>()};
            if (image == "depth") return {images.depth, shape(camera, image)};
            return {images.segmentation, shape(camera, image), nb::dtype<std::int32_t>()};
        };
        return worlds_.view(stream, locate, nb::find(*this));
    }

    /// As MuJoCo Warp's get_rgb, get_depth and get_segmentation.
    void convert(int camera, const std::string& image, float depth_scale, const OutputArray& out) {
        CallArrays arrays(worlds_.device());
        Shape extents = shape(camera, "depth");
        if (image != "depth") extents.push_back(image == "rgb" ? 3 : 2);
        const auto reals = image != "seg" ? arrays.take<float>(image + "_out", out, extents) : std::span<float>();
        const auto integers = image == "seg" ? arrays.take<int>("seg_out", out, extents) : std::span<int>();
        worlds_.use([&](Worlds&) {
            if (image == "rgb") cameras_.get().get_rgb(camera, reals, arrays.location());
            if (image == "depth") cameras_.get().get_depth(camera, depth_scale, reals, arrays.location());
            if (image == "seg") cameras_.get().get_segmentation(camera, integers, arrays.location());
        });
    }

private:
    [[nodiscard]] std::vector<std::size_t> shape(int camera, const std::string& image) const {
        std::vector<std::size_t> extents{count_, std::size_t(cameras_.get().camera(camera).height),
                                         std::size_t(cameras_.get().camera(camera).width)};
        if (image == "rgba") extents.push_back(4);
        return extents;
    }

    template <class T>
    nb::object read_as(int camera, const std::string& image, void (Cameras::*reader)(int, std::span<T>)) {
        const std::vector<std::size_t> extents = shape(camera, image);
        std::vector<T> values(std::reduce(extents.begin(), extents.end(), std::size_t{1}, std::multiplies()));
        worlds_.use([&](Worlds&) { std::invoke(reader, cameras_.get(), camera, values); });
        return adopt<T>(std::move(values), extents);
    }

    nb::object reference_;
    Exporter<Worlds>& worlds_;
    OnDevice<Cameras> cameras_;
    std::size_t count_;
};

}  // namespace

void bind_cameras(nb::module_& module) {
    module.def("load_scene", read_scene);
    nb::class_<SharedCameras>(module, "Cameras")
        .def(nb::init<Exporter<Worlds>&, const std::vector<CameraItem>&, const std::vector<SplatsItem>&,
                      const nb::dict&>())
        .def("cameras", &SharedCameras::cameras)
        .def("set_looks", &SharedCameras::set_looks)
        .def("render", &SharedCameras::render)
        .def("finish", &SharedCameras::finish)
        .def("convert", &SharedCameras::convert, nb::arg(), nb::arg(), nb::arg(), nb::arg().noconvert())
        .def("read", &SharedCameras::read)
        .def("view", &SharedCameras::view, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace trine::python

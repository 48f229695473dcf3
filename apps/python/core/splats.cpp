#include <nanobind/stl/array.h>

#include "apps/python/core/keywords.h"
#include "apps/python/core/splat_arrays.h"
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

nb::tuple open_generator(const fs::path& path) {
    GeneratorFile file = without_gil([&] { return load_generator(path); });
    return nb::make_tuple(nb::make_tuple(Generator{std::move(file.generator)}, file.format, file.count, file.degree,
                                         file.moves, file.frames, to_numpy(file.background.data(), {3})),
                          to_texts(file.notes));
}

nb::tuple take_snapshot(const Generator& generator, double time, const nb::dict& camera_keywords,
                        const nb::dict& choice) {
    const auto camera = from_keywords<Camera>(camera_keywords);
    const auto device = from_keywords<DeviceChoice>(choice);
    return to_arrays(without_gil([&] { return snapshot(generator.generate, time, camera, device); }));
}

nb::tuple thinned(const SplatArrays& arrays, const nb::dict& limits, const nb::list& cameras, const nb::dict& choice) {
    const auto budget = from_keywords<Budget>(limits);
    const std::vector<Camera> views = to_cameras(cameras);
    const auto device = from_keywords<DeviceChoice>(choice);
    return to_arrays(without_gil([&] { return thin(to_splats(arrays), budget, views, device); }));
}

}  // namespace

void bind_splats(nb::module_& module) {
    module.def("load_splats", load);
    module.def("save_splats", save);
    module.def("load_cameras", cameras_in);
    module.def("look_at", aim);
    module.def("orbit", circle, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
    nb::class_<Generator>(module, "Generator").doc() = "One of Trine's own generators of splats.";
    module.def("load_generator", open_generator);
    module.def("snapshot", take_snapshot);
    module.def("thin", thinned);
}

}  // namespace trine::python

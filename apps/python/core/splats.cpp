// Splat files, camera files, generators and budgets.
#include <nanobind/stl/array.h>

#include "apps/python/core/keywords.h"
#include "apps/python/core/splat_arrays.h"
#include "trine/collider.h"
#include "trine/splat_files.h"

namespace trine::python {
namespace {

namespace fs = std::filesystem;

List<nb::dict> to_list(const std::vector<Camera>& cameras) {
    nb::list list;
    for (const Camera& camera : cameras) list.append(keywords_of(camera));
    return list;
}

/// The splats, the notes, and the number of splats that were dropped.
Tuple<SplatTuple, List<nb::str>, int> read_splats(const fs::path& path, std::optional<int> level) {
    SplatFile file = without_gil([&] { return load_splats(path, {level}); });
    return nb::make_tuple(to_arrays(std::move(file.splats)), to_texts(file.notes), file.dropped);
}

List<nb::str> write_splats(const SplatArrays& arrays, const fs::path& path, bool overwrite) {
    return to_texts(without_gil([&] { return save_splats(to_splats(arrays), path, {overwrite}); }));
}

Tuple<List<nb::dict>, List<nb::str>> read_cameras(const fs::path& path, int width, int height, float scale) {
    const CameraFile file = without_gil([&] { return load_cameras(path, {width, height, scale}); });
    return nb::make_tuple(to_list(file.cameras), to_texts(file.notes));
}

nb::dict camera_looking_at(const std::array<float, 3>& position, const std::array<float, 3>& target,
                           const nb::dict& view) {
    return keywords_of(
        look_at(Eigen::Vector3f(position.data()), Eigen::Vector3f(target.data()), from_keywords<ViewOptions>(view)));
}

List<nb::dict> orbit_cameras(const SplatArrays& arrays, int frames, std::optional<float> distance,
                             const nb::dict& view) {
    const OrbitOptions options{.frames = frames, .view = from_keywords<ViewOptions>(view), .distance = distance};
    return to_list(without_gil([&] { return orbit(to_splats(arrays), options); }));
}

/// The members of a trine.GeneratorFile, and the notes.
Tuple<Tuple<Generator, nb::str, int, int, bool, int, NumpyArray<float>>, List<nb::str>> open_generator(
    const fs::path& path) {
    GeneratorFile file = without_gil([&] { return load_generator(path); });
    return nb::make_tuple(nb::make_tuple(Generator{std::move(file.generator)}, file.format, file.count, file.degree,
                                         file.moves, file.frames, to_numpy(file.background.data(), {3})),
                          to_texts(file.notes));
}

SplatTuple take_snapshot(const Generator& generator, double time, const nb::dict& camera_keywords,
                         const nb::dict& choice) {
    const auto camera = from_keywords<Camera>(camera_keywords);
    const auto device = from_keywords<DeviceChoice>(choice);
    return to_arrays(without_gil([&] { return snapshot(generator.generate, time, camera, device); }));
}

SplatTuple thinned(const SplatArrays& arrays, const nb::dict& limits, const nb::list& cameras, const nb::dict& choice) {
    const auto budget = from_keywords<Budget>(limits);
    const std::vector<Camera> views = to_cameras(cameras);
    const auto device = from_keywords<DeviceChoice>(choice);
    return to_arrays(without_gil([&] { return thin(to_splats(arrays), budget, views, device); }));
}

/// The vertices and the triangles.
Tuple<NumpyArray<float>, NumpyArray<int>> collider_of(const SplatArrays& arrays, std::optional<float> voxel,
                                                      bool has_ground, const nb::dict& choice) {
    const ColliderOptions options{voxel, has_ground, from_keywords<DeviceChoice>(choice)};
    ColliderMesh mesh = without_gil([&] { return make_collider(to_splats(arrays), options); });
    const std::size_t vertices = mesh.vertices.size(), triangles = mesh.triangles.size();
    return nb::make_tuple(adopt(std::move(mesh.vertices), {vertices, 3}),
                          adopt<int>(std::move(mesh.triangles), {triangles, 3}));
}

}  // namespace

void bind_splats(nb::module_& module) {
    module.def("load_splats", read_splats, nb::arg(), nb::arg().none());
    module.def("save_splats", write_splats);
    module.def("load_cameras", read_cameras);
    module.def("look_at", camera_looking_at);
    module.def("orbit", orbit_cameras, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
    nb::class_<Generator>(module, "Generator").doc() = "A generator of splats that is written in C++.";
    module.def("load_generator", open_generator);
    module.def("snapshot", take_snapshot);
    module.def("thin", thinned);
    module.def("make_collider", collider_of, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace trine::python

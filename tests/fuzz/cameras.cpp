// Camera files: JSON, COLMAP's text and binary, and the sparse points and photos of data sets.
#include "splatting/cameras/camera_files.h"
#include "splatting/cameras/lens_model.h"
#include "tests/fuzz/target.h"
#include "tests/splatting/samples.h"

namespace trine::fuzz {
namespace {

using namespace std::string_literals;
using test::packed;
using Words = std::vector<std::uint32_t>;
using Counts = std::vector<std::uint64_t>;

const std::string inria = R"([{"id": 0, "img_name": "a", "width": 9, "height": 7, "fx": 20, "fy": 2e1, "CX": 4.5,
"position": [0, 0, -2], "rotation": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}])";
const std::string nerf = R"({"camera_angle_x": 0.7, "frames": [{"file_path": "a",
"transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2], [0, 0, 0, 1]]}]})";
const std::string nerfstudio = R"({"camera_model": "OPENCV", "w": 9, "h": 7, "fl_x": 20, "fl_y": 20, "k1": 0.1,
"distortion_params": [0, 1, 0, 0, 0, 0], "applied_scale": 2, "applied_transform": [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 0]],
"frames": [{"file_path": "images\\a.png", "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2]]}]})";
const std::string dataparser = R"({"transform": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2]], "scale": 0.5})";

/// As it is, and at another size.
void load(const std::filesystem::path& file) {
    for (const CameraFileOptions& options : {CameraFileOptions{}, CameraFileOptions{.width = 64, .height = 48}}) {
        for (const Camera& camera : load_cameras(file, options).cameras) {
            require(camera.position.allFinite() && camera.width > 0, "a camera has a place and a size");
            std::ignore = splatting::intrinsics_of(camera);
        }
    }
}

/// The parts are the cameras, a photograph, and nerfstudio's own frame if there is one.
void read_json(const Parts& parts) {
    if (names_outside_file(parts[0])) return;
    const std::string folder = parts[2].empty() ? "plain/" : "trained/";
    write(folder + "a.png", parts[1]);
    if (!parts[2].empty()) write(folder + "dataparser_transforms.json", parts[2]);
    load(write(folder + "cameras.json", parts[0]));
}

std::vector<Parts> json_seeds() { return {{inria}, {nerf, white_png}, {nerfstudio}, {nerfstudio, "", dataparser}}; }

Reader colmap(const std::string& extension, const Parts& seed) {
    const auto read = [extension](const Parts& parts) {
        write("cameras" + extension, parts[0]);
        load(write("images" + extension, parts[1]));
    };
    return {read, [seed] { return std::vector<Parts>{seed}; }};
}

/// The parts are the sparse points, a photo, and its mask.
Reader dataset(const std::string& points, const std::string& seed) {
    const auto read = [points](const Parts& parts) {
        const std::string folder = points + ".set/";
        write(folder + "images/a.png", parts[1]);
        write(folder + "masks/a.png", parts[2]);
        write(folder + points, parts[0]);
        const std::string frames = nerf.substr(1).replace(nerf.find("\"a\"") - 1, 3, "\"images/a\"");
        const Dataset loaded =
            load_dataset(write(folder + "transforms.json",
                               fmt::format(R"({{"w": 9, "h": 7, "ply_file_path": "{}", {})", points, frames)),
                         {0.5f});
        for (const auto& [camera, pixels] : loaded.photos)
            require(std::ssize(pixels) == std::int64_t(camera.width) * camera.height, "a photo has its camera's size");
    };
    return {read, [seed] { return std::vector<Parts>{{seed, white_png, white_png}}; }};
}

}  // namespace

Targets camera_targets() {
    const Reader text = colmap(".txt", {"# lenses\n7 SIMPLE_PINHOLE 9 7 20 4 3\r\n8 OPENCV 9 7 20 2D1 4 3 0.1 0 0 0\n",
                                        "1 1 0 0 0 0 0 2 7 my photo 1\n1.5 2.5 -1\n2 0 1 0 0 1 2 3 8 b.png\n\n"});
    const Reader binary =
        colmap(".bin", {packed(Counts{1}) + packed(Words{7, 2}) + packed(Counts{9, 7}) + packed<double>({20, 4, 3, 1}),
                        packed(Counts{1}) + packed(Words{1}) + packed<double>({1, 0, 0, 0, 0, 0, 2}) +
                            packed(Words{7}) + "a.png\0"s + packed(Counts{1, 0, 0, 0})});
    return {{"json-cameras", {{read_json, json_seeds}}},
            {"colmap", {text, binary}},
            {"data-set",
             {dataset("points.txt", "# points\n1 0.5 1 2 255 0 7 0.1 4 5\n"),
              dataset("points.bin", packed(Counts{1, 1}) + packed<double>({0, 1, 2}) + "abc" + packed(Counts{0, 1, 5})),
              dataset("points.ply",
                      "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
                      "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n0 "
                      "1 2 3 4 5\n")}}};
}

}  // namespace trine::fuzz

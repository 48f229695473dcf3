#include "splatting/cameras/camera_files.h"

#include <algorithm>

#include "splatting/cameras/lens_model.h"
#include "splatting/checks.h"
#include "splatting/formats/recognise.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

constexpr double max_pixels = 1 << 20;  // along one side

/// Where a folder's cameras are looked for, in order. A trainer's output has the first, and a dataset one of the
/// others.
constexpr std::array usual_places = {"cameras.json",      "transforms.json",     "images.bin",
                                     "images.txt",        "sparse/0/images.bin", "sparse/0/images.txt",
                                     "sparse/images.bin", "sparse/images.txt",   "transforms_train.json"};

fs::path find_cameras(const fs::path& path) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) return path;
    if (const auto found = cameras_in(path)) return *found;
    throw input_error("{} has no cameras.json or transforms.json, and no COLMAP model in itself, sparse/0 or sparse",
                      path.string());
}

bool is_part_of_colmap_model(const fs::path& path) {
    constexpr std::array parts = {"cameras", "images", "points3D", "frames", "rigs"};
    return (path.extension() == ".bin" || path.extension() == ".txt") && std::ranges::count(parts, path.stem()) > 0;
}

void set_size(Camera& camera, int width, int height) {
    const double ratio = double(width) / camera.width;
    for (float* length : {&camera.fx, &camera.fy, &camera.cx, &camera.cy}) *length = float(*length * ratio);
    camera.cy += float((height - ratio * camera.height) / 2);
    camera.width = width;
    camera.height = height;
}

void scale_resolution(Camera& camera, double scale) {
    const auto scaled = [&](int pixels) { return int(std::clamp(std::round(scale * pixels), 1.0, max_pixels)); };
    resize(camera, scaled(camera.width), scaled(camera.height));
}

void check_options(const CameraFileOptions& options) {
    if (!(options.scale > 0 && std::isfinite(options.scale))) {
        throw input_error("the cameras' scale must be positive, and is {}", options.scale);
    }
    if (options.width == 0 && options.height == 0) return;
    to_pixels("the cameras' width", options.width);
    to_pixels("the cameras' height", options.height);
}

}  // namespace

std::optional<fs::path> cameras_in(const fs::path& folder) {
    for (const char* place : usual_places) {
        if (std::error_code ignored; fs::exists(folder / place, ignored)) return folder / place;
    }
    return std::nullopt;
}

std::optional<fs::path> cameras_beside(const fs::path& splats) {
    const fs::path folder = fs::is_directory(splats) && holds_generator(splats) ? splats : splats.parent_path();
    if (auto found = cameras_in(folder)) return found;
    const fs::path iterations = folder.parent_path();
    return iterations.filename() == "point_cloud" ? cameras_in(iterations.parent_path()) : std::nullopt;
}

void CameraList::add(Camera camera) {
    if (options.width > 0) set_size(camera, options.width, options.height);
    scale_resolution(camera, options.scale);
    if (const int side = std::max(camera.width, camera.height); side > Camera::longest_side && shrinks_large_cameras) {
        scale_resolution(camera, double(Camera::longest_side) / side);
    } else if (side > Camera::longest_side) {
        throw input_error("camera '{}' is {}x{}, and a side can have {} pixels; give a smaller scale", camera.name,
                          camera.width, camera.height, Camera::longest_side);
    }
    check(camera);
    file.cameras.push_back(std::move(camera));
}

void CameraList::note(const std::string& text) {
    if (std::ranges::count(file.notes, text) == 0) file.notes.push_back(text);
}

void read_cameras(const fs::path& path, CameraList& list) {
    const fs::path found = find_cameras(path);
    if (is_part_of_colmap_model(found)) {
        read_colmap(found.parent_path(), found.extension(), list);
    } else {
        read_json_cameras(found, list);
    }
    if (list.file.cameras.empty()) throw input_error("{}: there are no cameras in it", found.string());
}

int to_pixels(std::string_view name, double value) {
    if (value >= 1 && value <= max_pixels && value == std::round(value)) return int(value);
    throw input_error("{} must be a whole number of pixels from 1 to {}, and is {}", name, max_pixels, value);
}

}  // namespace trine::splatting

namespace trine {

CameraFile load_cameras(const std::filesystem::path& path, const CameraFileOptions& options) {
    splatting::check_options(options);
    splatting::CameraList list(options);
    splatting::read_cameras(path, list);
    if (!list.ignored_lens.empty()) {
        list.note(
            fmt::format("the lens distortion of {} is ignored, so pictures and photographs differ towards their edges",
                        list.ignored_lens));
    }
    return std::move(list.file);
}

}  // namespace trine

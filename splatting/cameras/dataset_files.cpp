#include "splatting/cameras/dataset_files.h"

#include <algorithm>

#include "foundation/host_memory.h"
#include "splatting/arrays.h"
#include "splatting/cameras/camera_files.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/cameras/photo_file.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

InputError not_a_dataset(const fs::path& folder) {
    return input_error(
        "{0} has no cameras. A data set is a folder with photos in images/, and a COLMAP model in sparse/0/; or with a "
        "transforms.json. COLMAP makes the model from the photos:\n"
        "  colmap automatic_reconstructor --workspace_path {0} --image_path {1} --dense 0",
        folder.string(), (folder / "images").string());
}

/// NeRF's and INRIA's files name photos without their endings. Mip-NeRF 360 has reduced copies in images_2 and so on.
fs::path find_photo(const std::vector<fs::path>& folders, const std::string& name) {
    for (const char* reduction : {"", "_2", "_4", "_8"}) {
        for (const fs::path& folder : folders) {
            const fs::path stem = (fs::path(folder) += reduction) / name;
            for (const char* ending : {"", ".png", ".jpg", ".jpeg", ".PNG", ".JPG", ".JPEG"}) {
                if (fs::path file = stem.string() + ending; is_file(file)) return file;
            }
        }
    }
    return {};
}

/// For images/a.jpg, COLMAP's mask is masks/a.jpg.png. Other programs write masks/a.png or masks/a.jpg.
fs::path find_mask(const fs::path& photo, const fs::path& name) {
    fs::path images = photo;
    for (auto part = name.begin(); part != name.end(); ++part) images = images.parent_path();
    const fs::path relative = photo.lexically_relative(images);
    for (const fs::path& folder : {images / ".." / "masks", images / "masks"}) {
        const fs::path same = folder / relative;
        for (const fs::path& mask : {fs::path(same) += ".png", fs::path(same).replace_extension(".png"), same}) {
            if (is_file(mask)) return mask;
        }
    }
    return {};
}

/// Rounding may change each side of a resized image by a pixel.
bool has_same_shape(const Eigen::Vector2i& a, const Eigen::Vector2i& b) {
    const double cross = std::abs(double(a.x()) * b.y() - double(a.y()) * b.x());
    return cross <= std::max(a.sum(), b.sum());
}

Eigen::Vector2i size_like(const fs::path& image, const Camera& camera) {
    const std::optional<Eigen::Vector2i> size = image_size(image);
    if (!size) throw input_error("{} is {}", image.string(), is_file(image) ? "neither PNG nor JPEG" : "missing");
    if (has_same_shape(*size, {camera.width, camera.height})) return *size;
    const bool is_turned = has_same_shape(size->reverse(), {camera.width, camera.height});
    throw input_error("{} is {}x{}, and its camera is {}x{}; it has been {} since its camera was found", image.string(),
                      size->x(), size->y(), camera.width, camera.height, is_turned ? "rotated" : "cropped");
}

/// Gives the camera its photo's size, times the scale. Returns whether the default reduced it.
bool fit_camera(PhotoFile& photo, const DatasetOptions& options) {
    if (!photo.mask.empty()) size_like(photo.mask, photo.camera);
    const Eigen::Vector2i own = size_like(photo.image, photo.camera);
    const float scale =
        options.scale.value_or(std::min(1.0f, float(DatasetOptions::default_longest_side) / float(own.maxCoeff())));
    const Eigen::Vector2i size = (scale * own.cast<float>()).array().round().cast<int>().max(1);
    if (size.maxCoeff() > Camera::longest_side) {
        throw input_error("{} would be {}x{}, and a side can have {} pixels; give a smaller scale",
                          photo.image.string(), size.x(), size.y(), Camera::longest_side);
    }
    resize(photo.camera, size.x(), size.y());
    return !options.scale && scale < 1;
}

void find_photos(const fs::path& path, const CameraList& list, const DatasetOptions& options, DatasetFiles& found) {
    std::vector<std::string> missing;
    bool reduced = false;
    for (std::size_t i = 0; i < list.file.cameras.size(); ++i) {
        const Camera& camera = list.file.cameras[i];
        PhotoFile photo{camera, find_photo(list.file.photograph_folders, camera.name)};
        if (photo.image.empty()) {
            missing.push_back(camera.name);
            continue;
        }
        const bool is_listed = i < list.masks.size() && !list.masks[i].empty();
        photo.mask = is_listed ? list.masks[i] : find_mask(photo.image, camera.name);
        reduced = fit_camera(photo, options) || reduced;
        found.photos.push_back(std::move(photo));
    }
    if (found.photos.empty()) {
        throw input_error("{} has {} cameras, but none of their photos, such as {}. They belong in its folder images",
                          path.string(), missing.size(), missing.front());
    }
    if (!missing.empty()) {
        found.notes.push_back(fmt::format("{} of the {} listed photos {} missing, such as {}", missing.size(),
                                          list.file.cameras.size(), missing.size() == 1 ? "is" : "are",
                                          missing.front()));
    }
    if (reduced) {
        found.notes.push_back(fmt::format("the photos are reduced to {} pixels a side; a scale of 1 keeps their size",
                                          DatasetOptions::default_longest_side));
    }
    std::ranges::stable_sort(found.photos, {}, [](const PhotoFile& photo) { return photo.camera.name; });
}

void read_points(const CameraList& list, DatasetFiles& found) {
    const fs::path& file = list.points_file;
    if (file.empty()) return;
    if (!is_file(file)) return found.notes.push_back(fmt::format("the sparse points in {} are missing", file.string()));
    const bool is_colmap = file.extension() == ".bin" || file.extension() == ".txt";
    found.points = is_colmap ? read_colmap_points(file) : read_ply_points(file);
    for (SparsePoint& point : found.points) point.position = list.points_to_world * point.position;
    std::erase_if(found.points,
                  [](const SparsePoint& point) { return !point.position.allFinite() || !point.colour.allFinite(); });
}

Image read_named(const fs::path& file) {
    return within(file.string(), [&] { return decode_image(file); });
}

constexpr std::uint32_t opaque_black = 0xff000000, opaque_white = 0xffffffff;

/// White where the photo counts, and black where the file is black or transparent. The threshold follows the brightest
/// pixel, which serves masks of 0 and 1, and is above a JPEG's ringing.
Image read_mask(const fs::path& file) {
    const auto level = [](std::uint32_t pixel) {
        return std::min(std::max({pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255}), pixel >> 24);
    };
    Image mask = read_named(file);
    const std::uint32_t threshold = level(std::ranges::max(mask.rgba, {}, level)) / 8;
    for (std::uint32_t& pixel : mask.rgba) pixel = level(pixel) > threshold ? opaque_white : opaque_black;
    return mask;
}

}  // namespace

DatasetFiles find_dataset(const fs::path& path, const DatasetOptions& options) {
    if (options.scale && !(*options.scale > 0 && *options.scale <= 1))
        throw input_error("the photos' scale must be above 0 and at most 1, and is {}", *options.scale);
    if (std::error_code ignored; fs::is_directory(path, ignored) && !cameras_in(path)) throw not_a_dataset(path);
    CameraList list({});
    list.shrinks_large_cameras = true;
    read_cameras(path, list);
    if (!list.ignored_lens.empty()) {
        throw input_error(
            "{}: training lacks the camera model {}; `colmap image_undistorter` converts a data set to PINHOLE",
            path.string(), list.ignored_lens);
    }
    DatasetFiles found{.format = list.file.format};
    find_photos(path, list, options, found);
    read_points(list, found);
    return found;
}

Photo load_photo(const PhotoFile& file) {
    const Eigen::Vector2i size(file.camera.width, file.camera.height);
    Photo photo{file.camera, resampled(read_named(file.image), size).rgba};
    std::ranges::replace_if(
        photo.pixels, [](std::uint32_t pixel) { return (pixel & opaque_black) == 0; }, 0);
    if (file.mask.empty()) return photo;

    constexpr std::uint32_t least_kept = 250;  // a pixel that the mask covers in part is ignored too
    const Image mask = resampled(read_mask(file.mask), size);
    for (std::size_t i = 0; i < mask.rgba.size(); ++i) {
        if ((mask.rgba[i] & 255) < least_kept) photo.pixels[i] = Photo::ignored;
    }
    return photo;
}

Dataset load_photos(const DatasetFiles& files) {
    double bytes = 0;
    for (const PhotoFile& file : files.photos)
        bytes += sizeof(std::uint32_t) * double(file.camera.width) * file.camera.height;
    if (bytes > double(host_memory_bytes())) {
        throw input_error("the photos take {:.3g} GB, and this process may use {:.3g} GB; give a smaller scale",
                          bytes / 1e9, double(host_memory_bytes()) / 1e9);
    }
    Dataset dataset{std::vector<Photo>(files.photos.size()), files.points, files.notes};
    for_tasks(files.photos.size(), [&](std::size_t i) { dataset.photos[i] = load_photo(files.photos[i]); });
    return dataset;
}

}  // namespace trine::splatting

trine::Dataset trine::load_dataset(const std::filesystem::path& path, const DatasetOptions& options) {
    return splatting::load_photos(splatting::find_dataset(path, options));
}

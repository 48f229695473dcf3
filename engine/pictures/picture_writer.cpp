#include "engine/pictures/picture_writer.h"

#include <unistd.h>

#include <cstring>
#include <set>
#include <thread>

#include "engine/pictures/names.h"
#include "foundation/error.h"

#include "foundation/assert.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t min_slots = 2, max_slots = 32;
constexpr std::size_t max_pixels_in_flight = 40'000'000;  // about 1 GB

std::size_t area_of(const Camera& camera) { return std::size_t(camera.width) * camera.height; }

std::size_t slots_for(std::span<const Camera> cameras) {
    std::size_t largest = 1;
    for (const Camera& camera : cameras) largest = std::max(largest, area_of(camera));
    const std::size_t cores_plus_one = 1 + std::thread::hardware_concurrency();
    return std::clamp(std::min(cores_plus_one, max_pixels_in_flight / largest), min_slots, max_slots);
}

/// Requires the folder, or else its nearest existing parent, to be writable.
void check_folder(const fs::path& folder) {
    std::error_code ignored;
    fs::path existing = folder;
    while (!fs::exists(existing, ignored) && existing.has_relative_path()) existing = existing.parent_path();
    if (access((existing / ".").c_str(), W_OK | X_OK) == 0) return;
    throw input_error("cannot write into {}: {}", folder.string(), std::strerror(errno));
}

void check_one_size(std::span<const Camera> cameras) {
    const Camera& first = cameras.front();
    for (const Camera& camera : cameras) {
        if (camera.width == first.width && camera.height == first.height) continue;
        throw input_error("a video has one size, but '{}' is {}x{} and '{}' is {}x{}; give a size", first.name,
                          first.width, first.height, camera.name, camera.width, camera.height);
    }
}

}  // namespace

void check(const PictureFiles& files) {
    if (files.folder.empty() && files.video.file.empty()) throw input_error("name a folder for pictures, or a video");
    if (!files.folder.empty()) check_folder(files.folder);
    if (files.video.file.empty()) return;
    check(files.video);
    check_folder(files.video.file.parent_path());
}

PictureWriter::PictureWriter(PictureFiles files, std::span<const Camera> cameras)
    : files_(std::move(files)), cameras_(cameras), names_(picture_names(cameras)), slots_(slots_for(cameras)) {
    const bool writes_video = !files_.video.file.empty();
    std::set<fs::path> folders;
    if (!files_.folder.empty()) {
        for (const std::string& name : names_) folders.insert((files_.folder / name).parent_path());
    }
    if (writes_video) {
        check_one_size(cameras);
        folders.insert(fs::absolute(files_.video.file).parent_path());
    }
    for (const fs::path& folder : folders) check_folder(folder);
    for (const fs::path& folder : folders) fs::create_directories(folder);
    if (writes_video) video_.emplace(files_.video, cameras.front().width, cameras.front().height);
}

PictureWriter::~PictureWriter() {
    for (const Slot& slot : slots_) {
        if (slot.written.valid()) slot.written.wait();
    }
}

void PictureWriter::write(const std::function<void(Picture&)>& draw) {
    const std::size_t index = count_++;
    TRINE_ASSERT(index < cameras_.size());
    Slot& slot = slots_[index % slots_.size()];
    if (slot.written.valid()) slot.written.get();

    Picture& picture = slot.picture;
    picture.camera = cameras_[index];
    picture.rgba.resize(4 * area_of(picture.camera));
    draw(picture);
    TRINE_ASSERT(picture.rgba.size() == 4 * area_of(cameras_[index]));

    // A task releases its predecessor's future, or the chain would keep every earlier task alive.
    const Slot& before = slots_[(index + slots_.size() - 1) % slots_.size()];
    slot.written = std::async(std::launch::async, [this, &picture, index, previous = before.written]() mutable {
        write_files(picture, names_[index], std::exchange(previous, {}));
    });
}

void PictureWriter::write_files(const Picture& picture, const std::string& name,
                                const std::shared_future<void>& previous) {
    const Pixels rgb = video_ || !files_.alpha ? to_rgb(picture) : Pixels();
    if (!files_.folder.empty()) {
        const fs::path png = (files_.folder / name) += png_ending, depth = (files_.folder / name) += depth_ending;
        files_.alpha ? write_png(to_straight_rgba(picture), png) : write_png(rgb, png);
        if (files_.depth) write_depth(picture, depth);
        bytes_ += fs::file_size(png) + (files_.depth ? fs::file_size(depth) : 0);
    }
    if (!video_) return;
    if (previous.valid()) previous.get();
    video_->append(rgb);
}

std::uintmax_t PictureWriter::finish() {
    for (const Slot& slot : slots_) {
        if (slot.written.valid()) slot.written.get();
    }
    if (!video_) return bytes_;
    video_->finish();
    return bytes_ + fs::file_size(files_.video.file);
}

}  // namespace trine::engine

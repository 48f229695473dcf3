#include "engine/pictures/picture_writer.h"

#include <unistd.h>

#include <cstring>
#include <set>
#include <thread>

#include "engine/pictures/names.h"
#include "foundation/assert.h"
#include "foundation/error.h"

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

/// "frame_" for "frame_000012", and nothing for a name without such a number.
std::optional<std::string> prefix_of(const std::string& name) {
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    const bool is_numbered = digits > 0 && digits < name.size() && name[digits - 1] == '_';
    return is_numbered ? std::optional(name.substr(0, digits)) : std::nullopt;
}

}  // namespace

// A data set that Trine itself rendered may be rendered again.
void PictureFiles::protect_photographs(const CameraFile& cameras) {
    const std::vector<std::string> names = picture_names(cameras.cameras);
    for (const fs::path& place : cameras.photograph_folders) {
        if (std::error_code missing; !fs::equivalent(place, folder, missing)) continue;
        for (const std::string& name : names) {
            if (const fs::path png = (place / name) += png_ending; !png_output.is_own(png)) guard.add_input(png);
        }
    }
}

void check(const PictureFiles& files) {
    if (files.folder.empty() && files.video.file.empty()) throw input_error("name a folder for pictures, or a video");
    if (!files.folder.empty()) check_folder(files.folder);
    if (files.video.file.empty()) return;
    check(files.video);
    check_folder(files.video.file.parent_path());
    files.guard.check(files.video.file, video_output);
}

PictureWriter::PictureWriter(PictureFiles files, std::span<const Camera> cameras, Naming naming)
    : files_(std::move(files)),
      naming_(naming),
      cameras_(cameras),
      names_(picture_names(cameras)),
      slots_(slots_for(cameras)) {
    const bool writes_video = !files_.video.file.empty();
    std::set<fs::path> folders;
    if (!files_.folder.empty()) {
        for (const std::string& name : names_) {
            folders.insert((files_.folder / name).parent_path());
            files_.guard.check(path_of(name, png_ending), png_output);
            if (files_.depth) files_.guard.check(path_of(name, depth_ending), depth_output);
        }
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
        const fs::path png = path_of(name, png_ending), depth = path_of(name, depth_ending);
        files_.alpha ? write_png(to_straight_rgba(picture), png) : write_png(rgb, png);
        if (files_.depth) write_depth(picture, depth);
        bytes_ += fs::file_size(png) + (files_.depth ? fs::file_size(depth) : 0);
    }
    if (!video_) return;
    if (previous.valid()) previous.get();
    video_->append(rgb);
}

fs::path PictureWriter::path_of(const std::string& name, std::string_view ending) const {
    return (files_.folder / name) += ending;
}

void PictureWriter::remove_outdated(std::vector<fs::path>& strays) const {
    const auto remove = [&](const fs::path& file, const OutputType& type) {
        if (files_.guard.may_remove(file, type)) fs::remove(file);
    };
    std::set<std::string> prefixes;
    for (const std::string& name : names_) {
        if (!files_.depth) remove(path_of(name, depth_ending), depth_output);  // it was the earlier picture's
        if (const auto prefix = prefix_of(name); prefix && naming_ == Naming::sequence) prefixes.insert(*prefix);
    }
    if (prefixes.empty()) return;

    const std::set<std::string> written(names_.begin(), names_.end());
    const fs::path folder = fs::path(names_.front()).parent_path();
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(files_.folder / folder), {})) {
        const std::string name = folder / file.stem();
        if (file.extension() != png_ending || written.contains(name) ||
            !prefixes.contains(prefix_of(name).value_or("")))
            continue;
        remove(file, png_output);
        fs::exists(file) ? strays.push_back(file) : remove(path_of(name, depth_ending), depth_output);
    }
}

void PictureWriter::finish(PictureOutcome& outcome) {
    for (const Slot& slot : slots_) {
        if (slot.written.valid()) slot.written.get();
    }
    if (video_) video_->finish();
    if (!files_.folder.empty()) remove_outdated(outcome.strays);
    outcome.bytes += bytes_ + (video_ ? fs::file_size(files_.video.file) : 0);
}

}  // namespace trine::engine

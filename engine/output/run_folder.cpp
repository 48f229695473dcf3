#include "engine/output/run_folder.h"

#include "compute/error.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::size_t bytes_per_file = std::size_t{32} << 20;
constexpr std::chrono::seconds longest_wait(2);  // of a frame in memory: what a crash can lose

}  // namespace

RunWriter::RunWriter(fs::path folder, Manifest manifest, bool overwrite)
    : folder_(std::move(folder)),
      manifest_(std::move(manifest)),
      claim_(folder_, robot_files, manifest_.to_json(), overwrite) {
    gathering_.clear(manifest_);
}

void RunWriter::add_frame(const std::function<void(Frames&)>& fill) {
    fill(gathering_);
    if (frames_handed_on_ == 0 || gathering_.size() * manifest_.bytes_per_frame() >= bytes_per_file) start_write();
}

void RunWriter::poll() {
    if (Clock::now() - last_write_ >= longest_wait) start_write();
}

void RunWriter::start_write() {
    if (write_.valid()) write_.get();
    if (gathering_.size() == 0) return;

    // The two sets of frames take turns, and keep their memory.
    std::swap(gathering_, writing_);
    gathering_.clear(manifest_);

    write_ = std::async(std::launch::async, [this, name = frames_files.name(frames_handed_on_)] {
        publish(folder_ / name, [this](const fs::path& hidden) {
            hdf5::Object file = hdf5::Object::create_file(hidden);
            create_datasets(file, manifest_, writing_.size());
            write_frames(file, manifest_, writing_);
            file.close();
        });
    });
    frames_handed_on_ += writing_.size();
    last_write_ = Clock::now();
}

void RunWriter::finish(const Json& summary) {
    start_write();
    if (write_.valid()) write_.get();
    Json complete = {{"frames", frames_handed_on_}};
    complete.update(summary);
    publish_text(folder_ / robot_files.summary, to_text(complete));
}

RunReader::RunReader(const fs::path& folder)
    : folder_(folder), manifest_(reading(folder / robot_files.manifest, [json = read_manifest(folder, robot_files)] {
          return Manifest::from_json(json);
      })) {
    refresh();
}

bool RunReader::refresh() {
    if (summary_) return false;
    const std::size_t known = frame_count_;
    // The summary is written last, so reading it first never promises frames that are not there yet.
    std::size_t promised = 0;
    if (const fs::path file = folder_ / robot_files.summary; fs::exists(file)) {
        promised = reading(file, [&] { return summary_.emplace(read_json(file)).at("frames").get<std::size_t>(); });
    }
    const std::vector<std::uint64_t> listed = frames_files.numbers_in(folder_);
    while (frame_count_ < promised || (!listed.empty() && listed.back() >= frame_count_)) {
        const fs::path file = folder_ / frames_files.name(frame_count_);
        const std::size_t count = reading(file, [&] { return count_frames(hdf5::Object::open_file(file)); });
        if (count == 0) throw input_error("cannot read {}: it has no frames", file.string());
        firsts_.push_back(frame_count_);
        frame_count_ += count;
    }
    return summary_ || frame_count_ > known;
}

bool RunReader::owns(const fs::path& path) const {
    std::error_code ignored;
    return frames_files.number_of(path) && fs::equivalent(fs::absolute(path).parent_path(), folder_, ignored);
}

Frames RunReader::read_file(std::size_t first, Images images) const {
    Manifest wanted = manifest_;
    if (images == Images::skipped) wanted.images.clear();
    const fs::path file = folder_ / frames_files.name(first);
    return reading(file, [&] { return read_frames(hdf5::Object::open_file(file), wanted); });
}

void RunReader::read(const std::function<void(const Frames&)>& visit, Images images) const {
    for (const std::size_t first : firsts_) visit(read_file(first, images));
}

std::pair<std::size_t, Frames> RunReader::read_around(std::size_t frame) const {
    const std::size_t first = *std::prev(std::ranges::upper_bound(firsts_, frame));
    return {first, read_file(first, Images::skipped)};
}

}  // namespace trine::engine

#include "engine/output/run_folder.h"

#include <fcntl.h>

#include <cstring>
#include <fstream>

#include "compute/error.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* manifest_name = "run.json";
constexpr const char* summary_name = "summary.json";
constexpr std::size_t bytes_per_file = std::size_t{32} << 20;
constexpr std::chrono::seconds longest_wait(2);  // of a frame in memory: what a crash can lose

std::string frames_name(std::size_t first_frame) { return fmt::format("frames_{:010}.h5", first_frame); }

bool is_frames_file(const fs::path& path) {
    const std::string name = path.filename();
    const std::size_t digits = name.find('_') + 1;
    return name == frames_name(std::strtoull(name.c_str() + digits, nullptr, 10));
}

std::vector<fs::path> files_in(const fs::path& folder, bool (*wanted)(const fs::path&)) {
    std::vector<fs::path> files;
    std::copy_if(fs::directory_iterator(folder), {}, std::back_inserter(files), wanted);
    std::ranges::sort(files);
    return files;
}

/// Runs `read`, and blames the file for whatever it throws.
template <class Read>
auto reading(const fs::path& file, const Read& read) {
    try {
        return read();
    } catch (const std::exception& error) {
        throw input_error("cannot read {}: {}", file.string(), error.what());
    }
}

Json read_json(const fs::path& file) {
    std::ifstream stream(file);
    if (!stream) throw make_error("{}", std::strerror(errno));
    return Json::parse(stream);
}

Manifest read_manifest(const fs::path& folder) {
    const fs::path file = folder / manifest_name;
    if (!fs::exists(folder)) throw input_error("there is no run at {}", folder.string());
    if (!fs::exists(file))
        throw input_error("{} is not a run, which is a folder with a {}", folder.string(), manifest_name);
    return reading(file, [&] { return Manifest::from_json(read_json(file)); });
}

/// From the end backwards, so that a crash on the way leaves a shorter run.
void remove_run(const fs::path& folder) {
    fs::remove(folder / summary_name);
    const std::vector<fs::path> frames = files_in(folder, is_frames_file);
    std::for_each(frames.rbegin(), frames.rend(), [](const fs::path& file) { fs::remove(file); });
    for (const fs::path& file : files_in(folder, is_unpublished)) fs::remove(file);
}

}  // namespace

void check_run_target(const fs::path& folder, bool overwrite) {
    if (!fs::exists(folder)) return;
    if (!fs::is_directory(folder))
        throw input_error("{} is a file; a run needs a new or empty folder", folder.string());
    if (std::all_of(fs::directory_iterator(folder), {}, is_unpublished)) return;
    if (!fs::exists(folder / manifest_name)) {
        throw input_error("{} has other files in it; a run needs a new or empty folder", folder.string());
    }
    if (!overwrite)
        throw input_error("{} holds an earlier run; choose another folder, or pass --overwrite", folder.string());
    read_manifest(folder);
}

RunWriter::RunWriter(fs::path folder, Manifest manifest, bool overwrite)
    : folder_(std::move(folder)), manifest_(std::move(manifest)) {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure) throw input_error("cannot make the folder {}: {}", folder_.string(), failure.message());
    if (!lock_.emplace(folder_, O_RDONLY).try_lock())
        throw input_error("another process is writing {}", folder_.string());

    check_run_target(folder_, overwrite);
    remove_run(folder_);
    publish_text(folder_ / manifest_name, to_text(manifest_.to_json()));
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

    write_ = std::async(std::launch::async, [this, name = frames_name(frames_handed_on_)] {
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
    publish_text(folder_ / summary_name, to_text(complete));
}

RunReader::RunReader(const fs::path& folder) : folder_(folder), manifest_(read_manifest(folder)) {
    // The summary is written last, so reading it first never promises frames that are not there yet.
    std::size_t promised = 0;
    if (const fs::path file = folder / summary_name; fs::exists(file)) {
        promised = reading(file, [&] { return summary_.emplace(read_json(file)).at("frames").get<std::size_t>(); });
    }
    const std::vector<fs::path> listed = files_in(folder, is_frames_file);
    while (frame_count_ < promised || (!listed.empty() && listed.back() >= folder / frames_name(frame_count_))) {
        const fs::path file = files_.emplace_back(folder / frames_name(frame_count_));
        const std::size_t count = reading(file, [&] { return count_frames(hdf5::Object::open_file(file)); });
        if (count == 0) throw input_error("cannot read {}: it has no frames", file.string());
        frame_count_ += count;
    }
}

bool RunReader::owns(const fs::path& path) const {
    std::error_code ignored;
    return is_frames_file(path) && fs::equivalent(fs::absolute(path).parent_path(), folder_, ignored);
}

void RunReader::read(const std::function<void(const Frames&)>& visit, Images images) const {
    Manifest wanted = manifest_;
    if (images == Images::skipped) wanted.images.clear();
    for (const fs::path& file : files_) {
        visit(reading(file, [&] { return read_frames(hdf5::Object::open_file(file), wanted); }));
    }
}

}  // namespace trine::engine

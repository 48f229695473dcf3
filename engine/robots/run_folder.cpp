#include "engine/robots/run_folder.h"

#include "engine/output/provenance.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::size_t bytes_per_file = std::size_t{32} << 20;
constexpr std::chrono::seconds longest_wait(2);  // of a frame in memory: what a crash can lose

}  // namespace

RunWriter::RunWriter(const RunTarget& target, Manifest manifest)
    : manifest_(std::move(manifest)), claim_(target, robot_files, manifest_.to_json()) {
    gathering_.clear(manifest_);
}

// From the end backwards, so that a crash on the way leaves a shorter run.
void RunWriter::take_up(std::int64_t first_step, std::int64_t last_due) {
    const RunReader earlier(claim_.folder());
    for (frames_handed_on_ = earlier.frame_count(); frames_handed_on_ > 0 && last_step_ < 0;) {
        auto [first, read] = earlier.read_around(frames_handed_on_ - 1, Images::read);
        Frames& frames = read;
        claim_.require_uncut(std::max(first_step - 1, frames.step.back()));
        const std::size_t kept =
            claim_.repeats() ? frames.size() : std::ranges::lower_bound(frames.step, first_step) - frames.step.begin();
        if (kept == 0) {
            claim_.set_aside(frames_files.name(first));
        } else if (kept < frames.size()) {
            frames.cut_to(kept);
            claim_.set_aside(frames_files.name(first), [&](const hdf5::Object& file) { write(file, frames); });
        }
        frames_handed_on_ = first + kept;
        if (kept > 0) last_step_ = frames.step.back();
    }
    if (has(last_due)) return;
    throw input_error("cannot resume {}: {} is missing", claim_.folder().string(),
                      frames_files.name(frames_handed_on_).string());
}

void RunWriter::add_frame(const std::function<void(Frames&)>& fill) {
    fill(gathering_);
    last_step_ = gathering_.step.back();
    if (frames_handed_on_ == 0 || gathering_.size() * manifest_.bytes_per_frame() >= bytes_per_file) start_write();
}

void RunWriter::poll() {
    if (Clock::now() - last_write_ >= longest_wait) start_write();
}

void RunWriter::write(const hdf5::Object& file, const Frames& frames) const {
    create_datasets(file, manifest_, frames.size());
    write_frames(file, manifest_, frames);
}

void RunWriter::start_write() {
    writes_.wait();
    flush();
}

Pending RunWriter::flush() {
    if (gathering_.size() == 0) return writes_.pending();
    // Two sets of frames take turns, and keep their memory. One that is still being written is left to its thread.
    if (!writes_.is_idle()) writing_ = std::make_shared<Frames>();
    std::swap(gathering_, *writing_);
    gathering_.clear(manifest_);

    writes_.add([this, frames = writing_, name = frames_files.name(frames_handed_on_)] {
        claim_.save(name, [&](const hdf5::Object& file) { write(file, *frames); });
    });
    frames_handed_on_ += writing_->size();
    last_write_ = Clock::now();
    return writes_.pending();
}

void RunWriter::finish(const Json& summary) {
    flush();
    writes_.wait();
    Json complete = {{"frames", frames_handed_on_}};
    complete.update(summary);
    claim_.finish(complete);
}

RunReader::RunReader(const fs::path& folder)
    : folder_(folder),
      json_(read_manifest(folder, robot_files)),
      manifest_(reading(folder / robot_files.manifest, [this] { return Manifest::from_json(json_); })) {
    refresh();
}

bool RunReader::refresh() {
    if (summary_) return false;
    const std::size_t known = frame_count_;
    // The summary is written last, so reading it first never promises frames that are not there yet.
    summary_ = read_summary(folder_, robot_files);
    const std::size_t promised = reading(folder_ / robot_files.summary,
                                         [&] { return summary_ ? whole<std::size_t>(summary_->at("frames")) : 0; });
    const std::vector<std::uint64_t> listed = frames_files.numbers_in(folder_);
    while (frame_count_ < promised || (!listed.empty() && listed.back() >= frame_count_)) {
        const fs::path file = folder_ / frames_files.name(frame_count_);
        const std::size_t count = reading(file, [&] { return count_frames(open_stamped(file, robot_files.version)); });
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

std::pair<std::size_t, Frames> RunReader::read_around(std::size_t frame, Images images) const {
    const std::size_t first = *std::prev(std::ranges::upper_bound(firsts_, frame));
    Frames frames = read_file(first, images);
    if (frame >= first + frames.size())
        throw input_error("{} has changed, and has no frame {}", folder_.string(), frame);
    return {first, std::move(frames)};
}

}  // namespace trine::engine

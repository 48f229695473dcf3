#include "engine/robots/run_folder.h"

#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "foundation/assert.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::size_t bytes_per_file = std::size_t{32} << 20;
constexpr std::chrono::seconds max_buffering_time(2);  // the most that a crash can lose

}  // namespace

RunWriter::RunWriter(OutputFolder& output, Manifest manifest) : manifest_(std::move(manifest)), output_(output) {
    buffered_.clear(manifest_);
}

SavedOutput RunWriter::saved_output(std::int64_t last_due) const {
    const auto run = std::make_shared<const RunReader>(output_.folder());
    SavedOutput saved;
    for (const std::uint64_t first : frames_files.numbers_in(output_.folder())) {
        const auto write_prefix = [this, run, first](const hdf5::Object& file, std::int64_t end_step) {
            Frames frames = run->read_around(first, Images::read).second;
            frames.cut_to(std::ranges::lower_bound(frames.step, end_step) - frames.step.begin());
            write(file, frames);
        };
        const fs::path name = frames_files.name(first);
        saved.files.push_back(run->stored().read_file(name, [&](const hdf5::Object& file) {
            const std::vector steps = file.open_dataset("step").read<std::int64_t>();
            return OutputFile{name, steps.at(0), steps.back(), write_prefix};
        }));
    }
    // The last file is read in full, so that any damage to it is found before the folder changes.
    const std::size_t frames = run->frame_count();
    const std::int64_t last_step = frames > 0 ? run->read_around(frames - 1, Images::read).second.step.back() : -1;
    if (last_step < last_due) saved.missing = frames_files.name(frames);
    return saved;
}

void RunWriter::continue_run() {
    const RunReader run(output_.folder());
    frames_submitted_ = run.frame_count();
    if (frames_submitted_ > 0) last_step_ = run.read_around(frames_submitted_ - 1).second.step.back();
}

void RunWriter::add_frame(const std::function<void(Frames&)>& fill) {
    fill(buffered_);
    TRINE_ASSERT(buffered_.step.back() > last_step_);
    last_step_ = buffered_.step.back();
    if (frames_submitted_ == 0 || buffered_.size() * manifest_.bytes_per_frame() >= bytes_per_file) start_write();
}

void RunWriter::poll() {
    if (Clock::now() - last_write_ >= max_buffering_time) start_write();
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
    if (buffered_.size() == 0) return writes_.pending();
    // Double buffering reuses the frames' memory. A buffer that is still being written stays with its thread.
    if (!writes_.is_idle()) writing_ = std::make_shared<Frames>();
    std::swap(buffered_, *writing_);
    buffered_.clear(manifest_);

    writes_.add([this, frames = writing_, name = frames_files.name(frames_submitted_)] {
        output_.save(name, [&](const hdf5::Object& file) { write(file, *frames); });
    });
    frames_submitted_ += writing_->size();
    last_write_ = Clock::now();
    return writes_.pending();
}

void RunWriter::finish(const Json& summary) {
    flush();
    writes_.wait();
    Json complete = {{"frames", frames_submitted_}};
    complete.update(summary);
    output_.finish(complete);
}

RunReader::RunReader(const fs::path& folder)
    : run_(folder, robot_format), manifest_(run_.read_manifest(Manifest::from_json)) {
    refresh();
}

bool RunReader::refresh() {
    if (summary_) return false;
    const std::size_t known = frame_count_;
    // The summary is written last, so if it exists, all the frames that it counts exist too.
    summary_ = run_.read_summary();
    const std::size_t expected = reading(run_.folder() / robot_format.summary, [&] {
        return summary_ ? read_count<std::size_t>(summary_->at("frames")) : 0;
    });
    const std::vector<std::uint64_t> listed = frames_files.numbers_in(run_.folder());
    while (frame_count_ < expected || (!listed.empty() && listed.back() >= frame_count_)) {
        const fs::path name = frames_files.name(frame_count_), file = run_.folder() / name;
        if (!fs::exists(file)) throw input_error("{} is missing", file.string());
        const std::size_t count = run_.read_file(name, count_frames);
        if (count == 0) throw input_error("cannot read {}: it has no frames", file.string());
        first_frames_.push_back(frame_count_);
        frame_count_ += count;
    }
    return summary_ || frame_count_ > known;
}

Frames RunReader::read_file(std::size_t first, Images images) const {
    Manifest wanted = manifest_;
    if (images == Images::skipped) wanted.images.clear();
    return run_.read_file(frames_files.name(first),
                          [&](const hdf5::Object& file) { return read_frames(file, wanted); });
}

void RunReader::read(const std::function<void(const Frames&)>& visit, Images images) const {
    for (const std::size_t first : first_frames_) visit(read_file(first, images));
}

std::pair<std::size_t, Frames> RunReader::read_around(std::size_t frame, Images images) const {
    TRINE_ASSERT(!first_frames_.empty());
    const std::size_t first = *std::prev(std::ranges::upper_bound(first_frames_, frame));
    Frames frames = read_file(first, images);
    if (frame >= first + frames.size())
        throw input_error("{} has changed, and has no frame {}", run_.folder().string(), frame);
    return {first, std::move(frames)};
}

}  // namespace trine::engine

#include "engine/output/checkpoints.h"

#include "engine/orders.h"
#include "engine/output/checkpoint_file.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checkpoints_kept = 2;  // a disk may spoil one

}  // namespace

Checkpoints::Checkpoints(const RunClaim& claim, std::string_view series, Queue& queue, Ranks& ranks, Keep keep)
    : claim_(claim),
      prefix_(fmt::format("{}/{}_", checkpoint_folder, series)),
      queue_(queue),
      ranks_(ranks),
      keep_(std::move(keep)) {}

fs::path Checkpoints::path_of(std::int64_t step) const { return claim_.folder() / files().name(step); }

void Checkpoints::restore() {
    if (!claim_.resumes() || !fs::exists(claim_.folder() / checkpoint_folder)) return;
    const std::vector<std::uint64_t> steps = files().numbers_in(claim_.folder());
    if (steps.empty()) return;
    const auto step = std::int64_t(steps.back());
    const fs::path path = path_of(step);
    try {
        const CheckpointFile file(path);
        claim_.require_same(file.manifest(), path);
        give(ranks_, {.order = Order::restore, .text = fs::absolute(path)});
        Archive archive(queue_, file);
        keep_(archive);
        queue_.finish();
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& error) {
        throw input_error("cannot resume from {}: {}. Without that file the run would resume from step {}",
                          path.string(), error.what(), steps.size() > 1 ? steps[steps.size() - 2] : 0);
    }
    latest_ = step;
}

void Checkpoints::save(std::int64_t step, const Pending& output) {
    wait();
    if (!writers_queue_) {
        make_folder(claim_.folder() / checkpoint_folder);
        writers_queue_ = queue_.device().make_queue();
    }
    give(ranks_, {Order::save});
    Archive archive(queue_);
    keep_(archive);
    queue_.finish();
    writes_.add([this, step, output, arrays = archive.take_arrays()]() mutable {
        const auto work = [&] {
            if (output.valid()) output.get();
            write(step, std::move(arrays));
        };
        // Another rank may be waiting to send its part, and would keep this one's steps from ever seeing the error.
        ranks_.size() > 1 ? or_end_job(ranks_, work) : work();
    });
    latest_ = step;
    if (archive.borrows()) wait();
}

void Checkpoints::write(std::int64_t step, std::vector<Archive::Array> arrays) {
    publish(path_of(step), [&](const fs::path& hidden) {
        write_checkpoint(hidden, claim_.manifest(), step, std::move(arrays), *writers_queue_, ranks_.background());
    });
    const std::vector<std::uint64_t> steps = files().numbers_in(claim_.folder());
    for (std::size_t i = 0; i + checkpoints_kept < steps.size(); ++i) fs::remove(path_of(std::int64_t(steps[i])));
}

void CheckpointShare::restore(const fs::path& path) {
    reading(path, [&] {
        const CheckpointFile file(path);
        Archive archive(queue_, file);
        keep_(archive);
        queue_.finish();
    });
}

void CheckpointShare::save() {
    sends_.wait();
    if (!senders_queue_) senders_queue_ = queue_.device().make_queue();
    Archive archive(queue_);
    keep_(archive);
    queue_.finish();
    sends_.add([this, arrays = archive.take_arrays()]() mutable {
        or_end_job(ranks_, [&] { send_checkpoint(std::move(arrays), *senders_queue_, ranks_.background()); });
    });
    if (archive.borrows()) sends_.wait();
}

}  // namespace trine::engine

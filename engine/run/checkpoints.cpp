#include "engine/run/checkpoints.h"

#include "engine/run/rank_commands.h"

#include "engine/output/json.h"
#include "foundation/assert.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checkpoints_kept = 2;  // so that one remains if the latest is damaged

}  // namespace

Checkpoints::Checkpoints(const OutputFolder& output, std::string_view name, Queue& queue, Ranks& ranks,
                         RankState::Serialise serialise)
    : output_(output),
      prefix_(fmt::format("{}/{}_", checkpoint_folder, name)),
      state_(queue, ranks, std::move(serialise)) {
    TRINE_ASSERT(name.find('_') == std::string_view::npos);
}

fs::path Checkpoints::path_of(std::int64_t step) const { return output_.folder() / files().name(step); }

void Checkpoints::restore() {
    if (!output_.resumes() || !fs::exists(output_.folder() / checkpoint_folder)) return;
    const std::vector<std::uint64_t> steps = files().numbers_in(output_.folder());
    if (steps.empty()) return;
    const auto step = std::int64_t(steps.back());
    const fs::path path = path_of(step);
    try {
        const CheckpointFile file(path);
        output_.require_same(file.manifest(), path);
        broadcast_command(state_.ranks(), {.type = RankCommand::restore, .text = fs::absolute(path)});
        state_.restore(file);
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& error) {
        throw input_error("cannot resume from {}: {}. Without that file the run would resume from step {}",
                          path.string(), error.what(), steps.size() > 1 ? steps[steps.size() - 2] : 0);
    }
    latest_ = step;
}

void Checkpoints::save(std::int64_t step, const Pending& written) {
    TRINE_ASSERT(!latest_ || step > *latest_);
    wait();
    make_folder(output_.folder() / checkpoint_folder);
    broadcast_command(state_.ranks(), {RankCommand::save});
    state_.save([this, step, written](std::vector<Archive::Array> arrays, const DownloadQueues& queues) {
        if (written.valid()) written.get();
        write(step, std::move(arrays), queues);
    });
    latest_ = step;
}

void Checkpoints::write(std::int64_t step, std::vector<Archive::Array> arrays, const DownloadQueues& queues) {
    publish(path_of(step), [&](const fs::path& temporary) {
        write_checkpoint(temporary, output_.manifest(), step, std::move(arrays), queues, state_.ranks().background());
    });
    const std::vector<std::uint64_t> steps = files().numbers_in(output_.folder());
    for (std::size_t i = 0; i + checkpoints_kept < steps.size(); ++i) fs::remove(path_of(std::int64_t(steps[i])));
}

void restore_checkpoint_part(RankState& state, const fs::path& path) {
    reading(path, [&] { state.restore(CheckpointFile(path)); });
}

void send_checkpoint_part(RankState& state) {
    state.save([&ranks = state.ranks().background()](std::vector<Archive::Array> arrays, const DownloadQueues& queues) {
        send_checkpoint(std::move(arrays), queues, ranks);
    });
}

}  // namespace trine::engine

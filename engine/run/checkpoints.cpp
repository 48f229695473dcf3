#include "engine/run/checkpoints.h"

#include "engine/run/rank_commands.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checkpoints_kept = 2;  // a disk may spoil one

}  // namespace

Checkpoints::Checkpoints(const RunClaim& claim, std::string_view series, Queue& queue, Ranks& ranks,
                         RankState::Keep keep)
    : claim_(claim), prefix_(fmt::format("{}/{}_", checkpoint_folder, series)), state_(queue, ranks, std::move(keep)) {}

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
        give(state_.ranks(), {.order = Order::restore, .text = fs::absolute(path)});
        state_.restore(file);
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
    make_folder(claim_.folder() / checkpoint_folder);
    give(state_.ranks(), {Order::save});
    state_.save([this, step, output](std::vector<Archive::Array> arrays, const Lanes& lanes) {
        if (output.valid()) output.get();
        write(step, std::move(arrays), lanes);
    });
    latest_ = step;
}

void Checkpoints::write(std::int64_t step, std::vector<Archive::Array> arrays, const Lanes& lanes) {
    publish(path_of(step), [&](const fs::path& hidden) {
        write_checkpoint(hidden, claim_.manifest(), step, std::move(arrays), lanes, state_.ranks().background());
    });
    const std::vector<std::uint64_t> steps = files().numbers_in(claim_.folder());
    for (std::size_t i = 0; i + checkpoints_kept < steps.size(); ++i) fs::remove(path_of(std::int64_t(steps[i])));
}

void restore_share(RankState& state, const fs::path& path) {
    reading(path, [&] { state.restore(CheckpointFile(path)); });
}

void save_share(RankState& state) {
    state.save([&ranks = state.ranks().background()](std::vector<Archive::Array> arrays, const Lanes& lanes) {
        send_checkpoint(std::move(arrays), lanes, ranks);
    });
}

}  // namespace trine::engine

#include "engine/output/disk_forecast.h"

#include "engine/kind/registry.h"
#include "engine/output/stored_run.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr double best_compression = 100;
constexpr std::int64_t most_checkpoints = 3;  // two are kept while a third is written

struct EarlierRun {
    double bytes = 0;
    double step = 0;  ///< that it is sure to have reached
};

EarlierRun earlier_run_in(const fs::path& folder) {
    const Kind* kind = kind_of_run(folder);
    if (kind == nullptr) return {};
    const StoredRun run(folder, *kind->run_format());
    EarlierRun earlier;
    for (const fs::path& name : files_of_run(folder, run.format())) {
        std::error_code gone;
        if (const std::uintmax_t size = fs::file_size(folder / name, gone); !gone) earlier.bytes += double(size);
        if (const auto step = checkpoint_step(name)) earlier.step = std::max(earlier.step, double(*step));
    }
    const Json steps = run.settings().value("steps", Json());
    if (steps.is_number() && fs::exists(folder / run.format().summary)) earlier.step = steps;
    return earlier;
}

/// Nothing if the file system does not say.
std::optional<double> free_bytes(const fs::path& folder) {
    std::error_code failure;
    fs::path existing = fs::absolute(folder);
    while (!fs::exists(existing, failure) && existing.has_relative_path()) existing = existing.parent_path();
    const fs::space_info space = fs::space(existing, failure);
    return failure || space.capacity == 0 ? std::nullopt : std::optional(double(space.available));
}

}  // namespace

void require_disk(const RunTarget& target, const DiskForecast& forecast, Console& console) {
    const std::optional<double> free = free_bytes(target.folder);
    if (!free) return;
    const EarlierRun earlier = earlier_run_in(target.folder);
    double output = forecast.output_bytes, room = *free;
    std::int64_t checkpoints =
        target.checkpoint_every > 0 ? std::min(1 + forecast.steps / target.checkpoint_every, most_checkpoints) : 0;
    if (target.existing != ExistingRun::resume) {
        room += earlier.bytes;
    } else if (earlier.bytes > 0) {
        if (earlier.step >= double(forecast.steps)) return;
        output = std::clamp(output - earlier.bytes, 0.0, output * (1 - earlier.step / double(forecast.steps)));
        checkpoints = std::min<std::int64_t>(checkpoints, 1);
    }

    const double checkpoint_bytes = double(checkpoints) * forecast.checkpoint_bytes;
    if (output + checkpoint_bytes <= room) return;
    const std::string shortage =
        fmt::format("the run needs about {} of disk{}, and {} has {} free", rounded(output + checkpoint_bytes, "B"),
                    target.compression.on ? " before compression" : "", target.folder.string(), rounded(room, "B"));
    if (!target.compression.on || output / best_compression + checkpoint_bytes > room)
        throw input_error("{}; raise --every, record less, or choose another disk", shortage);
    console.say("warning: {}", shortage);
}

}  // namespace trine::engine

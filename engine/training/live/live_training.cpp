#include "engine/training/live/live_training.h"

#include "engine/training/training_simulation.h"
#include "trine/splat_files.h"

namespace trine::engine {
namespace {

class ViewedTraining final : public TrainingSimulation {
public:
    using TrainingSimulation::TrainingSimulation;

    [[nodiscard]] TimelineInfo info() const override {
        constexpr double fastest_rate = 2000;  // steps a second, so that playing does not hold a device back
        TimelineInfo result = TrainingSimulation::info();
        result.steps_per_second = fastest_rate;
        return result;
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        auto snapshot = std::make_shared<TrainingSnapshot>();
        snapshot->step = step();
        snapshot->time = double(step());
        snapshot->splats = splats();
        snapshot->history = history();
        snapshot->total_steps = trainer().plan().steps;
        return snapshot;
    }
};

}  // namespace

std::unique_ptr<Timeline> train_live(const TrainingSettings& settings, std::shared_ptr<const Dataset> dataset,
                                     Device& device) {
    return std::make_unique<ViewedTraining>(settings, std::move(dataset), device);
}

std::shared_ptr<const TrainingSnapshot> saved_training(const StoredRun& run) {
    const std::filesystem::path file = run.folder() / trained_splats_file;
    if (!std::filesystem::exists(file)) {
        throw input_error("{} has no splats yet; they are written when training ends or is interrupted",
                          run.folder().string());
    }
    auto snapshot = std::make_shared<TrainingSnapshot>();
    snapshot->splats = load_splats(file).splats;
    snapshot->history = read_training_history(run);
    snapshot->step = std::ssize(snapshot->history.samples);
    snapshot->total_steps =
        run.read_manifest([](const Json& manifest) { return read_count<int>(manifest.at("settings").at("steps")); });
    return snapshot;
}

std::vector<std::uint32_t> side_by_side(const Camera& whole, const Camera& each, std::span<const std::uint32_t> photo,
                                        std::span<const std::uint32_t> rendering) {
    constexpr std::uint32_t black = 0xff000000;
    TRINE_ASSERT(2 * each.width <= whole.width && each.height <= whole.height);
    const auto over_black = [](std::uint32_t pixel) {
        const auto channel = [pixel](int shift) { return (pixel >> shift & 255) * (pixel >> 24) / 255 << shift; };
        return black | channel(0) | channel(8) | channel(16);
    };
    std::vector<std::uint32_t> pixels(std::size_t(whole.width) * whole.height, black);
    const std::size_t top = (whole.height - each.height) / 2, left = whole.width / 2 - each.width, width = each.width;
    for (std::size_t row = 0; row < std::size_t(each.height); ++row) {
        std::uint32_t* to = &pixels[(top + row) * whole.width + left];
        std::ranges::transform(photo.subspan(row * width, width), to, over_black);
        std::ranges::transform(rendering.subspan(row * width, width), to + width,
                               [](std::uint32_t pixel) { return pixel | black; });
    }
    return pixels;
}

}  // namespace trine::engine

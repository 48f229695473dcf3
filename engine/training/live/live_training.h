// Training for the viewer: from a data set as it goes, or what a run has saved.
#pragma once

#include "engine/playback/timeline.h"
#include "engine/training/history.h"
#include "engine/training/kind.h"

namespace trine::engine {

struct TrainingSnapshot : Snapshot {
    Splats splats;
    TrainingHistory history;
    int total_steps = 0;
};

std::unique_ptr<Timeline> train_live(const TrainingSettings& settings, std::shared_ptr<const Dataset> dataset,
                                     Device& device);

/// Throws InputError if the run has no splats yet.
std::shared_ptr<const TrainingSnapshot> saved_training(const StoredRun& run);

/// A black picture of that size, with a photo in its left half and a rendering in its right. Both are `each` in size.
std::vector<std::uint32_t> side_by_side(const Camera& whole, const Camera& each, std::span<const std::uint32_t> photo,
                                        std::span<const std::uint32_t> rendering);

}  // namespace trine::engine

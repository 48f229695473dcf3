// What a training run records beside its splats, and its plots.
#pragma once

#include "engine/output/stored_run.h"
#include "engine/plots/plot.h"
#include "trine/trainer.h"

namespace trine::engine {

/// Means over the held-out photos.
struct Evaluation {
    double step, psnr, ssim;
};

struct TrainingHistory {
    std::vector<TrainingSample> samples;  ///< one for each step
    std::vector<Evaluation> evaluations;
    std::vector<float> exposures;  ///< [photo, 3, 4]
};

void write_history(const hdf5::Object& file, const TrainingHistory& history);
/// Empty if the run has recorded nothing yet. Throws InputError.
TrainingHistory read_training_history(const StoredRun& run);
/// A row for each step.
std::string to_csv(const TrainingHistory& history);

/// The mean of the last 100 steps.
TrainingSample recent_mean(std::span<const TrainingSample> samples);
std::vector<plots::Plot> training_plots(const TrainingHistory& history, int total_steps);

}  // namespace trine::engine

// What is fixed before training starts: its options with their defaults, its photos, and its schedule.
#pragma once

#include <span>

#include "compute/device.h"
#include "splatting/training/optimise.h"
#include "trine/trainer.h"

namespace trine::splatting {

/// Every interval of the schedule is a share of the whole run. A batch of B photos follows the square-root rule of
/// Grendel (Zhao et al. 2024): rates times sqrt(B), epsilon over sqrt(B), and the betas to the power B.
struct TrainingPlan {
    /// Throws InputError for bad options, or if they leave no photo to train on.
    TrainingPlan(std::span<const Camera> cameras, const TrainingOptions& options, int ranks = 1);

    /// The chunks of all ranks. Their number does not depend on the ranks', so nor does any result.
    [[nodiscard]] int chunks() const;
    /// The most splats that one densification copies.
    [[nodiscard]] int max_copies() const;
    /// What one of that many ranks allocates on its device, beside the photos.
    [[nodiscard]] std::size_t device_bytes(int ranks = 1) const;
    /// Throws InputError unless that fits on the device.
    void require_room(const DeviceInfo& device, int ranks) const;

    /// [step, view]: each epoch has every training photo once, in a random order.
    [[nodiscard]] std::vector<int> photo_order() const;

    [[nodiscard]] int degree_at(int step) const;
    /// For a parameter's update of that number, from 1, where each has that many photos.
    [[nodiscard]] static kernel::AdamStep adam_at(int update, int photos);
    /// For a scene whose extent is 1.
    [[nodiscard]] kernel::LearningRates rates_at(int step) const;
    [[nodiscard]] float exposure_rate_at(int step) const;

    /// Whether densification follows once that many steps are done, and how many splats it then leaves.
    [[nodiscard]] bool densifies_after(int done) const;
    [[nodiscard]] int splats_after(int done, int count) const;

    int steps, splats, batch, hold_out;
    bool exposure;
    std::uint64_t seed;
    std::vector<int> training, held_out;  ///< indices of photos
    std::size_t max_pixels = 0;           ///< of a photo

private:
    [[nodiscard]] double progress(int step) const { return double(step) / std::max(steps, 1); }
    [[nodiscard]] int densification_interval() const;
};

}  // namespace trine::splatting

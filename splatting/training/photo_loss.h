// Compares renderings with photos (loss.h), and learns each photo's exposure.
#pragma once

#include "compute/archive.h"
#include "compute/rank_sums.h"
#include "splatting/training/end_step.h"
#include "splatting/training/loss.h"
#include "trine/trainer.h"

namespace trine::splatting {

/// In dB, and at most 100.
inline double psnr_of(double mean_squared_error) { return -10 * std::log10(std::max(mean_squared_error, 1e-10)); }

/// A rendering and its photo, on the device.
struct Comparison {
    int view, photo;  ///< within the batch, and within the data set
    int width, height;
    kernel::Ptr<const kernel::vec4> rgba;
    kernel::Ptr<const std::uint32_t> pixels;
};

class PhotoLoss {
public:
    /// `training` has the indices of the cameras whose photos get an exposure.
    PhotoLoss(Queue& queue, Ranks& ranks, std::span<const Camera> cameras, std::span<const int> training, int views,
              std::size_t max_pixels);
    static std::size_t bytes_for(std::size_t max_pixels) { return partial_planes * sizeof(float) * max_pixels; }

    /// Adds up the view's loss, and writes its gradient with respect to the rendering.
    void differentiate(const Comparison& comparison, const Eigen::Vector3f& background,
                       kernel::Ptr<kernel::vec4> gradient);
    /// Collective, after a whole batch. Steps its photos' exposures, and writes its loss and mean squared error.
    void end_step(kernel::Ptr<const int> photos, kernel::AdamStep adam, float rate, kernel::Ptr<kernel::vec2> history);

    /// Adds up the errors of a held-out view, over black.
    void score(const Comparison& comparison);
    /// Collective, after a batch of those: a score for each view, with no name.
    [[nodiscard]] std::vector<PhotoScore> take_scores();

    /// [photo, 3, 4]: the matrix that takes the splats' (r, g, b, 1) to a photo's colour.
    [[nodiscard]] std::vector<float> exposures() const;
    void serialise(Archive& archive);

    // For tests of the gradient.
    [[nodiscard]] Buffer<kernel::vec4>& exposure_rows() { return exposures_; }
    [[nodiscard]] const Buffer<kernel::int64>& totals() const { return totals_; }

private:
    static constexpr std::size_t partial_planes = 9;

    [[nodiscard]] kernel::LossArgs arguments(const Comparison& comparison) const;

    Queue& queue_;
    AllReduce all_reduce_;
    Buffer<float> partials_;
    Buffer<kernel::int64> totals_;
    Buffer<kernel::vec4> exposures_, first_moments_, second_moments_, group_means_;
    std::vector<kernel::ExposureGroup> groups_;
    Buffer<kernel::ExposureGroup> groups_on_device_;
};

}  // namespace trine::splatting

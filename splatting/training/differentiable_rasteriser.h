// Renders one camera's view of trainable splats, and takes the gradient of its picture back to their footprints. It
// shares render/'s binning and tile loop, so a trained scene is drawn as it was trained.
#pragma once

#include "splatting/render/bin_lists.h"
#include "splatting/training/footprint_sums.h"
#include "splatting/training/parameters.h"

namespace trine::splatting {

/// For a camera in the splats' frame.
kernel::PosedCamera posed_camera(const Camera& camera, float gradient_scale);

/// No call but the constructor allocates or waits.
class DifferentiableRasteriser {
public:
    DifferentiableRasteriser(Queue& queue, int chunks, std::size_t max_pixels);
    static std::size_t bytes_for(int chunks, std::size_t max_pixels);

    /// Fills the first chunks of `projected()` and `colours()`, and a record for each splat (projection.h).
    void project(const kernel::ParameterSet& set, kernel::Ptr<const kernel::PosedCamera> camera,
                 kernel::Ptr<int> records);
    /// Sorts, bins and blends the footprints of all chunks into premultiplied colour and alpha, [y, x].
    void blend(const Camera& camera, kernel::Ptr<kernel::vec4> rgba);
    /// Takes a loss's gradient with respect to that picture back through the blend, and adds to each slot's sums
    /// (footprint_sums.h).
    void backward(kernel::Ptr<const kernel::vec4> gradient, kernel::Ptr<kernel::int64> sums);

    [[nodiscard]] ProjectedSplats& projected() { return sorter_.projected(); }
    [[nodiscard]] Buffer<kernel::vec4>& colours() { return colours_; }

private:
    Queue& queue_;
    DepthSorter sorter_;
    BinLists lists_;
    Buffer<kernel::vec4> colours_;
    kernel::BinnedSplats binned_{};  // of the latest blend
    kernel::Ptr<kernel::vec4> rgba_{};
};

}  // namespace trine::splatting

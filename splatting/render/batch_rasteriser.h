// Rasterises sets of splats for a camera in many worlds, over the surfaces in its framebuffer. The sets and the camera
// have their own transforms in each world.
#pragma once

#include "splatting/framebuffer.h"
#include "splatting/render/tile_binner.h"
#include "splatting/transform.h"

namespace trine::splatting {

struct ScaledSplats {
    const Splats& splats;
    float scale = 1;
};

struct BatchOptions {
    int worlds = 1;
    /// The first set's transform index and segmentation id. The other sets have the next ones.
    int first_transform = 0, first_segment = 0;
    int max_views = 0;  ///< the most views to bin together; 0 chooses by the device
    std::size_t max_pairs = default_most_pairs;
};

/// Each set is stored once. Views are binned in groups, so the working memory does not grow with the worlds.
class BatchRasteriser {
public:
    BatchRasteriser(Queue& queue, std::span<const ScaledSplats> sets, const BatchOptions& options);
    BatchRasteriser(const BatchRasteriser&) = delete;
    BatchRasteriser& operator=(const BatchRasteriser&) = delete;

    /// Blends the splats over each of `framebuffers`, such as a camera's own and its EdgeLayer's. `camera` is the index
    /// of the camera's transform, and `lens` gives only the intrinsics.
    void blend(kernel::TransformTable transforms, int camera, const Camera& lens,
               std::initializer_list<kernel::Framebuffer> framebuffers);
    /// [world, set], as in a View. At first every set is drawn, in its own colours.
    void set_looks(std::span<const kernel::vec4> looks) { queue_.upload(looks_, looks); }
    void set_scale(int set, float scale) { queue_.upload(scales_, {&scale, 1}, set); }
    /// Waits, and lets the binner see whether its buffer of pairs must grow.
    void finish() { binner_.finish(); }

private:
    Queue& queue_;
    std::vector<DeviceSplats> splats_;
    std::vector<DrawableSplats> sets_;
    BatchOptions options_;
    Buffer<float> scales_;
    Buffer<kernel::vec4> looks_;
    Buffer<int> chunk_sets_;
    Buffer<kernel::View> views_;
    TileBinner binner_;
};

}  // namespace trine::splatting

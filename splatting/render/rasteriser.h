// Rasterises sets of Gaussian splats into one image on their device. A frame runs the callbacks that animate the sets,
// thins them to a budget, and crops them (splat_set.h); projects, sorts and bins the splats (tile_binner.h); and blends
// each tile (blend.h).
// batch_rasteriser.h is the counterpart for cameras in many worlds.
#pragma once

#include "splatting/budget/limits.h"
#include "splatting/render/splat_set.h"
#include "splatting/render/tile_binner.h"

namespace trine::kernel {
struct BlendArgs;
}

namespace trine::splatting {

/// Colours for the values of a layer, on a logarithmic scale.
struct Palette {
    const Buffer<std::uint32_t>& colours;
    Layer layer;
    float first, last;  ///< the values of the first and last colours
};

inline bool needs_ranking(const RenderOptions& options, std::size_t splats) {
    return fraction_of(options.budget, splats) < 1 || options.budget.seconds || options.gaze;
}

class Rasteriser {
public:
    explicit Rasteriser(Queue& queue, std::size_t max_pairs = default_most_pairs)
        : queue_(queue), max_pairs_(max_pairs) {}

    int add(const Splats& splats, const Placement& placement = {});
    void place(int number, const Placement& placement);
    [[nodiscard]] int set_count() const { return int(sets_.size()); }
    [[nodiscard]] SplatSet& set(int number);
    /// Orders each set's splats by importance, for budgets. This is unrelated to the depth ranks of bins.h.
    void rank(std::span<const Camera> views, TimeRange times = {});

    void render(const Camera& camera, const RenderOptions& options = {});
    /// Fills Layer::expected_depth with the number of splats that each pixel blends before it is opaque.
    void render_overdraw(const Camera& camera, RenderOptions options);
    /// Queues the conversion of the latest frame to 8-bit RGBA.
    void resolve(Buffer<std::uint32_t>& pixels, const std::optional<Palette>& palette = {});
    /// Waits, and lets the binner see whether its buffer of pairs must grow.
    void finish();

    /// How many floats a layer of the latest frame has. Throws InputError if it lacks the layer, as do the next three.
    [[nodiscard]] std::size_t size(Layer layer) const;
    void read(Layer layer, std::span<float> values);
    [[nodiscard]] const float* address(Layer layer) const;
    [[nodiscard]] float read(Layer layer, std::size_t index);

    /// The fraction of the splats that the latest frame's budget allowed.
    [[nodiscard]] double fraction() const { return fraction_; }

private:
    /// One blend kernel, built for each size of tile.
    struct BlendKernels {
        Kernel<kernel::BlendArgs> coarse, fine;
    };

    void draw(const Camera& camera, const RenderOptions& options, const BlendKernels& kernels);
    /// Runs the sets' generators, and returns how many splats there then are.
    std::size_t generate(const Camera& camera, double time);
    /// Ranks the sets that have never been ranked, and returns whether there were any.
    bool rank_new_sets();
    [[nodiscard]] double fraction_for(Budget budget) const;
    /// Applies the budget, the gaze and the crop boxes, and fills `drawable_`.
    void filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze);
    void reserve_image(const Camera& camera, bool depth);
    kernel::BinnedSplats bin(const Camera& camera, Tiling tiling, const RenderOptions& options);
    void blend(const Kernel<kernel::BlendArgs>& variant, const kernel::BinnedSplats& binned, const Camera& camera,
               const RenderOptions& options);
    [[nodiscard]] const Buffer<float>& buffer(Layer layer) const;

    Queue& queue_;
    std::size_t max_pairs_;
    std::vector<std::unique_ptr<SplatSet>> sets_;
    std::vector<DrawableSplats> drawable_;
    FrameTimeController controller_;
    double fraction_ = 1;
    Buffer<kernel::View> views_;
    std::unique_ptr<TileBinner> binner_;
    Buffer<float> rgba_, expected_depth_, median_depth_;
    std::size_t pixels_ = 0;  // of the latest frame
    bool has_depth_ = false;
};

}  // namespace trine::splatting

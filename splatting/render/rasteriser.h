// Draws sets of splats into an image on their device.
#pragma once

#include "splatting/budget/limits.h"
#include "splatting/render/lister.h"
#include "splatting/render/splat_set.h"

namespace trine::kernel {
struct BlendArgs;
}

namespace trine::splatting {

/// Colours for the values of a layer, on a logarithmic scale.
struct Palette {
    const Buffer<std::uint32_t>& colours;
    Layer layer;
    float first, last;  ///< the values at its ends
};

inline bool needs_ranking(const RenderOptions& options, std::size_t splats) {
    return fraction_of(options.budget, splats) < 1 || options.budget.seconds || options.gaze;
}

class Rasteriser {
public:
    explicit Rasteriser(Queue& queue, std::size_t most_pairs = default_most_pairs)
        : queue_(queue), most_pairs_(most_pairs) {}

    int add(const Splats& splats, const Placement& placement = {});
    void place(int number, const Placement& placement);
    [[nodiscard]] int set_count() const { return int(sets_.size()); }
    [[nodiscard]] SplatSet& set(int number);
    void rank(std::span<const Camera> views, TimeRange times = {});

    void render(const Camera& camera, const RenderOptions& options = {});
    /// Fills Layer::expected_depth with the number of splats that each pixel blends before it is opaque.
    void render_overdraw(const Camera& camera, RenderOptions options);
    /// Queues the latest frame, with a byte to a channel.
    void develop(Buffer<std::uint32_t>& pixels, const std::optional<Palette>& palette = {});
    /// Waits, and takes the chance to learn how much room frames need.
    void finish();

    /// The latest frame's floats in a layer. Throws InputError if it has no such layer, and so do the next three.
    [[nodiscard]] std::size_t size(Layer layer) const;
    void read(Layer layer, std::span<float> values);
    [[nodiscard]] const float* address(Layer layer) const;
    [[nodiscard]] float read(Layer layer, std::size_t index);

    /// After a frame.
    [[nodiscard]] double fraction() const { return fraction_; }
    [[nodiscard]] const Lister& lister() const { return *lister_; }

private:
    /// One way to blend, for each tiling.
    struct Blend {
        Kernel<kernel::BlendArgs> coarse, fine;
    };

    void reserve_image(std::size_t pixels, bool depth);
    void draw(const Camera& camera, const RenderOptions& options, const Blend& blend);
    /// Returns how many splats there then are.
    std::size_t generate(const Camera& camera, double time);
    /// Returns whether there were any.
    bool rank_new_sets();
    [[nodiscard]] double fraction_for(Budget budget) const;
    void filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze);
    kernel::Listing list(const Camera& camera, Tiling tiling, const RenderOptions& options);
    [[nodiscard]] const Buffer<float>& buffer(Layer layer) const;

    Queue& queue_;
    std::size_t most_pairs_;
    std::vector<std::unique_ptr<SplatSet>> sets_;
    std::vector<ShownSplats> shown_;
    Pacer pacer_;
    double fraction_ = 1;
    Buffer<kernel::View> views_;
    std::unique_ptr<Lister> lister_;
    Buffer<float> rgba_, expected_depth_, median_depth_;
    std::size_t pixels_ = 0;  // of the latest frame
    bool has_depth_ = false;
};

}  // namespace trine::splatting

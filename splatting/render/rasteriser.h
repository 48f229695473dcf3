// Draws sets of splats into an image on their device.
#pragma once

#include "splatting/render/lister.h"

namespace trine::splatting {

class Rasteriser {
public:
    explicit Rasteriser(Queue& queue, std::size_t most_pairs = default_most_pairs)
        : queue_(queue), most_pairs_(most_pairs) {}

    int add(const Splats& splats, const Placement& placement = {});
    void place(int set, const Placement& placement);

    void render(const Camera& camera, const RenderOptions& options = {});
    /// Waits, and takes the chance to learn how much room frames need.
    void finish();

    /// The latest frame's floats in a layer. Throws InputError if it has no such layer, and so do the next two.
    [[nodiscard]] std::size_t size(Layer layer) const;
    void read(Layer layer, std::span<float> values);
    [[nodiscard]] const float* address(Layer layer) const;

    /// After a frame.
    [[nodiscard]] const Lister& lister() const { return *lister_; }

private:
    void reserve_image(std::size_t pixels, bool depth);
    void blend(const kernel::Listing& listing, const RenderOptions& options);
    [[nodiscard]] const Buffer<float>& buffer(Layer layer) const;

    Queue& queue_;
    std::size_t most_pairs_;
    std::vector<DeviceSplats> sets_;
    std::vector<Placement> placements_;
    Buffer<kernel::View> views_;
    std::unique_ptr<Lister> lister_;
    Buffer<float> rgba_, expected_depth_, median_depth_;
    std::size_t pixels_ = 0;  // of the latest frame
    bool has_depth_ = false;
};

}  // namespace trine::splatting

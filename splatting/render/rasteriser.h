// Draws sets of splats into an image on their device.
#pragma once

#include "splatting/render/bin_lists.h"

namespace trine::splatting {

class Rasteriser {
public:
    /// 2 GiB of them. A frame that needs more is still right, but slower.
    static constexpr std::size_t default_most_pairs = std::size_t{1} << 27;

    explicit Rasteriser(Queue& queue, std::size_t most_pairs = default_most_pairs);

    int add(const Splats& splats, const Placement& placement = {});
    void place(int set, const Placement& placement);

    void render(const Camera& camera, const RenderOptions& options = {});
    /// Waits, and takes the chance to learn how much room frames need.
    void finish();

    /// The latest frame's floats in a layer. Throws InputError if it has no such layer, and so do the next two.
    [[nodiscard]] std::size_t size(Layer layer) const;
    void read(Layer layer, std::span<float> values);
    [[nodiscard]] const float* address(Layer layer) const;

    /// Those of the latest frame that the host has waited for.
    [[nodiscard]] std::uint64_t pairs_needed() const { return pairs_needed_; }
    [[nodiscard]] std::size_t pair_capacity() const { return work_ ? work_->lists.capacity() : 0; }

private:
    struct Workspace {
        Workspace(Queue& queue, std::span<const PlacedSplats> sets) : order(queue, sets), lists(queue, order) {}

        DepthOrder order;
        BinLists lists;
        int most_bins = 0;  ///< of any frame so far
    };

    void reserve_image(std::size_t pixels, bool depth);
    void reserve_pairs(Bins bins);
    void blend(kernel::BlendArgs args, const Camera& camera, const RenderOptions& options);
    [[nodiscard]] const Buffer<float>& buffer(Layer layer) const;

    Queue& queue_;
    std::size_t most_pairs_;
    std::vector<PlacedSplats> sets_;
    std::unique_ptr<Workspace> work_;
    std::uint64_t pairs_needed_ = 0;
    Buffer<float> rgba_, expected_depth_, median_depth_;
    std::size_t pixels_ = 0;  // of the latest frame
    bool has_depth_ = false;
};

}  // namespace trine::splatting

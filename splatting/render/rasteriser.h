// Draws sets of splats into an image on their device.
#pragma once

#include "splatting/render/lister.h"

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

class Rasteriser {
public:
    explicit Rasteriser(Queue& queue, std::size_t most_pairs = default_most_pairs)
        : queue_(queue), most_pairs_(most_pairs) {}

    int add(const Splats& splats, const Placement& placement = {});
    void place(int set, const Placement& placement);

    /// It allocates only if their number or degree is new. The set is whole again.
    void replace(int set, const Splats& splats);
    /// Shows only the splats whose means are in the box, in the set's own frame.
    void crop(int set, const Eigen::AlignedBox3f& box);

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
    [[nodiscard]] const Lister& lister() const { return *lister_; }

private:
    void reserve_image(std::size_t pixels, bool depth);
    void draw(const Camera& camera, const RenderOptions& options, Kernel<kernel::BlendArgs> blend);
    void check_set(int set) const;
    [[nodiscard]] const Buffer<float>& buffer(Layer layer) const;

    Queue& queue_;
    std::size_t most_pairs_;
    std::vector<DeviceSplats> sets_;
    std::vector<Placement> placements_;
    std::map<int, Buffer<kernel::vec4>> uncropped_;  // the spheres of the sets that have been cropped
    Buffer<kernel::View> views_;
    std::unique_ptr<Lister> lister_;
    Buffer<float> rgba_, expected_depth_, median_depth_;
    std::size_t pixels_ = 0;  // of the latest frame
    bool has_depth_ = false;
};

}  // namespace trine::splatting

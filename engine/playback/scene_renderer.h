// Drawing for the viewer. The picture stays on the device, as RGBA with one byte per channel.
#pragma once

#include "splatting/render/rasteriser.h"

namespace trine::engine {

/// Valid until the renderer draws again.
struct RenderedImage {
    Camera camera;  ///< with its pose in the world
    const Buffer<std::uint32_t>& pixels;
};

struct Hit {
    Eigen::Vector3f point;
    int segment = -1;
};

/// Not thread-safe.
class SceneRenderer {
public:
    explicit SceneRenderer(Device& device) : queue_(device.make_queue()) {}
    virtual ~SceneRenderer() = default;

    [[nodiscard]] Queue& queue() { return *queue_; }
    /// Picking: what the latest picture shows at these fractions of its width and height.
    std::optional<Hit> probe(const Eigen::Vector2f& place);

protected:
    /// The pixel's depth, which is 0 for the background, and its segmentation index.
    virtual std::pair<float, int> read_pixel(std::size_t index) = 0;

    Camera latest_;

private:
    std::unique_ptr<Queue> queue_;
};

struct SplatStyle {
    enum class View { colour, depth, overdraw };
    static constexpr float max_overdraw = 256;

    View view = View::colour;
    RenderOptions options;
    float near_depth = 1, far_depth = 10;  ///< the ends of the depth colour map
    std::optional<Eigen::AlignedBox3f> crop;
};

class SplatRenderer final : public SceneRenderer {
public:
    explicit SplatRenderer(Device& device);

    /// Its sets have no placement: their coordinates are the world's.
    [[nodiscard]] splatting::Rasteriser& rasteriser() { return rasteriser_; }
    RenderedImage draw(const Camera& camera, const SplatStyle& style);

private:
    std::pair<float, int> read_pixel(std::size_t index) override;

    splatting::Rasteriser rasteriser_;
    double latest_time_ = 0;
    Buffer<std::uint32_t> palette_, pixels_;
};

}  // namespace trine::engine

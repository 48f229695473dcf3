// Drawing for a screen. The picture stays on the device, with a byte to a channel.
#pragma once

#include "engine/robots/live/robot_snapshot.h"
#include "engine/scene/robot_cameras.h"
#include "splatting/render/rasteriser.h"

namespace trine::engine {

/// It lasts until the stage draws again.
struct Exposure {
    Camera camera;  ///< as it stood in the world
    const Buffer<std::uint32_t>& pixels;
};

struct Hit {
    Eigen::Vector3f point;
    int segment = -1;
};

/// One thread at a time.
class Stage {
public:
    explicit Stage(Device& device) : queue_(device.make_queue()) {}
    virtual ~Stage() = default;

    [[nodiscard]] Queue& queue() { return *queue_; }
    /// What the latest picture shows at these shares of its width and height.
    std::optional<Hit> probe(const Eigen::Vector2f& place);

protected:
    /// The depth, or 0, and the segment.
    virtual std::pair<float, int> read_pixel(std::size_t index) = 0;

    Camera latest_;

private:
    std::unique_ptr<Queue> queue_;
};

struct RobotLook {
    std::vector<int> groups;
    bool shadows = true, reflections = true, splats = true;

    bool operator==(const RobotLook&) const = default;
};

class RobotStage final : public Stage {
public:
    RobotStage(std::shared_ptr<const RobotScene> scene, Device& device) : Stage(device), scene_(std::move(scene)) {}

    /// Through `camera`; or at its size through one of the scene's or the model's, if that is named.
    Exposure draw(const RobotMoment& moment, const RobotLook& look, const Camera& camera, const std::string& named,
                  bool smooth);

private:
    std::pair<float, int> read_pixel(std::size_t index) override;
    void build(const RobotMoment& moment, const RobotLook& look, const Camera& camera);

    std::shared_ptr<const RobotScene> scene_;
    std::unique_ptr<RobotCameras> cameras_;
    // What those were built for:
    RobotLook look_;
    int worlds_ = 0;
    std::shared_ptr<const std::vector<float>> geom_sizes_;
};

struct SplatLook {
    enum class View { colour, depth, overdraw };
    static constexpr float most_overdraw = 256;

    View view = View::colour;
    RenderOptions options;
    float near_depth = 1, far_depth = 10;  ///< at the ends of the colours
    std::optional<Eigen::AlignedBox3f> crop;
};

class SplatStage final : public Stage {
public:
    explicit SplatStage(Device& device);

    /// Its sets are not placed: their own frame is the world's.
    [[nodiscard]] splatting::Rasteriser& rasteriser() { return rasteriser_; }
    Exposure draw(const Camera& camera, const SplatLook& look);

private:
    std::pair<float, int> read_pixel(std::size_t index) override;

    splatting::Rasteriser rasteriser_;
    double latest_time_ = 0;
    Buffer<std::uint32_t> palette_, pixels_;
};

/// The names of the scene's cameras, and then of the model's other pinholes.
std::vector<std::string> cameras_of(const RobotScene& scene);

}  // namespace trine::engine

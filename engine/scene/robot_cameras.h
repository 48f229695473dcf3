// Joins worlds to the renderer: poses become stances, rays find the solids, and splats are blended over them.
#pragma once

#include "engine/scene/appearance.h"
#include "physics/worlds.h"
#include "splatting/render/splat_views.h"

namespace trine::engine {

enum class Image { rgba, depth, segmentation };

/// Where the bodies are that cameras see.
struct Posing {
    Queue& queue;
    int worlds = 1;
    int copies = 1;                     ///< of the model in one world, whose bodies and segments follow each other
    std::span<const float> geom_sizes;  ///< empty, or [world or copy, geom, 3]
    std::function<void(Buffer<float>& xpos, Buffer<float>& xquat)> find_poses;
};

class RobotCameras {
public:
    /// The model and the worlds must outlive it. `splat_options` may narrow the memory that splats take.
    RobotCameras(const physics::ModelArrays& model, physics::Worlds& worlds, const Scenery& scenery,
                 splatting::SplatViewOptions splat_options = {});
    RobotCameras(const physics::ModelArrays& model, const Posing& posing, const Scenery& scenery,
                 splatting::SplatViewOptions splat_options = {});

    [[nodiscard]] int count() const { return int(cameras_.size()); }
    [[nodiscard]] const Camera& lens(int camera) const { return checked(camera).lens; }
    /// With its pose in the world at the latest render. It waits.
    [[nodiscard]] Camera placed(int camera, int world) const;
    /// Its images may move, and it waits.
    void replace(int camera, const std::variant<ModelCamera, BodyCamera>& with);

    /// Rays for a pixel's colour, up to the look's.
    void set_samples(int rays);

    /// Of the worlds' present state; or of these poses, as in Field::xpos and Field::xquat.
    void render();
    void render(std::span<const float> xpos, std::span<const float> xquat);
    void finish();

    /// [world, y, x]
    void read(int camera, Image image, std::span<std::byte> bytes);
    [[nodiscard]] kernel::Film film(int camera) const;
    [[nodiscard]] const Buffer<std::uint32_t>& buffer(int camera, Image image) const;

private:
    struct Installed {
        Camera lens;
        std::vector<Buffer<std::uint32_t>> images;  ///< by Image; and then the same, and the shares, of any fringe
    };

    [[nodiscard]] const Installed& checked(int camera) const;
    [[nodiscard]] Installed install(const Camera& lens) const;
    kernel::Stances find_stances();
    void draw();

    const physics::ModelArrays& model_;
    Queue& queue_;
    int worlds_;
    decltype(Posing::find_poses) find_poses_;
    std::vector<Installed> cameras_;
    bool has_fringe_, uses_fringe_ = has_fringe_;
    int first_camera_ = 0;  // among the mounts
    Buffer<float> xpos_, xquat_;
    Buffer<kernel::vec4> masses_;
    Buffer<kernel::Mount> mounts_;
    Buffer<kernel::Stance> stances_;
    std::unique_ptr<splatting::Surfaces> surfaces_;
    std::unique_ptr<splatting::SplatViews> splats_;  // if there are any
};

}  // namespace trine::engine

// Renders cameras in simulated worlds: it finds the transforms, ray casts the geoms, and blends splats over them.
#pragma once

#include "engine/scene/world_looks.h"
#include "physics/worlds.h"
#include "splatting/render/batch_rasteriser.h"

namespace trine::engine {

enum class Image { rgba, depth, segmentation };

/// The source of the body poses that cameras see.
struct PoseSource {
    Queue& queue;
    int worlds = 1;
    int copies = 1;                     ///< of the model in one world, whose bodies and segments follow each other
    std::span<const float> geom_sizes;  ///< empty, or [copy, geom, 3]
    const physics::DeviceFields* fields = nullptr;  ///< in place of the model's own values, with one copy of the model
    std::function<void(Buffer<float>& xpos, Buffer<float>& xquat)> find_poses;
};

class RobotCameras {
public:
    /// The model and the worlds must outlive the cameras. `splat_options` may limit the memory that splats take.
    RobotCameras(const physics::ModelArrays& model, physics::Worlds& worlds, const Scenery& scenery,
                 splatting::BatchOptions splat_options = {});
    RobotCameras(const physics::ModelArrays& model, const PoseSource& poses, const Scenery& scenery,
                 splatting::BatchOptions splat_options = {});

    [[nodiscard]] int count() const { return int(cameras_.size()); }
    [[nodiscard]] const Camera& lens(int camera) const { return checked(camera).rigged.lens; }
    /// The camera with its pose in that world at the latest render. It waits.
    [[nodiscard]] Camera placed(int camera, int world) const;
    /// Replaces one camera, and waits. Its images are reallocated if their size changes.
    void replace(int camera, const std::variant<ModelCamera, BodyCamera>& with);

    void set_looks(int set, const SplatLooks& looks);
    /// Moves a set of splats on its body.
    void place(int set, const BodySplats& as_built, const Placement& placement);

    /// Rays for each pixel, up to the look's number.
    void set_samples(int rays);

    /// Renders the worlds' present state; or these poses, laid out as Field::xpos and Field::xquat.
    void render();
    void render(std::span<const float> xpos, std::span<const float> xquat);
    void finish();

    /// `conversion` is one of convert_image.h, which fills either `reals` or `integers`.
    void convert(int camera, int conversion, float depth_scale, std::span<float> reals, std::span<int> integers,
                 Location location);

    /// [world, y, x]
    void read(int camera, Image image, std::span<std::byte> bytes);
    [[nodiscard]] kernel::Framebuffer framebuffer(int camera) const;
    [[nodiscard]] const Buffer<std::uint32_t>& buffer(int camera, Image image) const;

private:
    struct CameraImages {
        RiggedCamera rigged;
        std::vector<Buffer<std::uint32_t>> images;  ///< indexed by Image; then any edge layer's three, and its coverage
        Buffer<kernel::vec4> intrinsics;            ///< [world], if the fields set them
    };

    [[nodiscard]] const CameraImages& checked(int camera) const;
    [[nodiscard]] CameraImages allocate_images(const RiggedCamera& rigged) const;
    /// Builds the ray caster, and every table that depends on what the fields need.
    void build_surfaces(std::span<const float> geom_sizes);
    kernel::TransformTable find_transforms();
    void add_splats(const Scenery& scenery, splatting::BatchOptions options);
    void draw_splats(kernel::TransformTable transforms, int camera, std::initializer_list<kernel::Framebuffer> layers);
    void draw();

    const physics::ModelArrays& model_;
    Queue& queue_;
    int worlds_, copies_;
    int sets_;  ///< of splats, which `Look::normals` leaves undrawn
    Look look_;
    const physics::DeviceFields* fields_;
    LookNeeds needs_;
    decltype(PoseSource::find_poses) find_poses_;
    std::vector<CameraImages> cameras_;
    bool has_edges_, uses_edges_ = has_edges_;
    // The mounts are those of the geoms and the lights, then room for spare geoms, the cameras and the splats.
    int first_camera_ = 0;
    std::vector<kernel::Mount> splat_mounts_;
    std::vector<kernel::vec4> splat_looks_;  // [world, set]
    Buffer<float> xpos_, xquat_;
    Buffer<kernel::vec4> masses_;
    Buffer<kernel::Mount> mounts_;
    Buffer<kernel::RigidTransform> transforms_;
    std::unique_ptr<splatting::RayCaster> ray_caster_;
    std::unique_ptr<WorldLooks> looks_;                   // if the fields need them
    std::unique_ptr<splatting::BatchRasteriser> splats_;  // if there are any
};

}  // namespace trine::engine

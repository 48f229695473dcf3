// Draws shapes and meshes, with their materials and lights, in many worlds. Meshes and textures are stored once.
#pragma once

#include <array>

#include "compute/queue.h"
#include "splatting/framebuffer.h"
#include "splatting/surfaces/textures.h"
#include "trine/camera.h"

namespace trine::splatting {

/// Anticlockwise, as seen from outside.
struct Triangle {
    std::array<kernel::vec3, 3> vertices;
    std::array<kernel::VertexAttributes, 3> attributes;
};

/// tables.h describes the members. An instance's mesh and a material's texture are indices into these vectors.
struct SurfaceScene {
    /// [instance], or [world, instance] if their sizes vary. The instance of a mesh needs no size.
    std::vector<kernel::Instance> instances;
    std::vector<kernel::PhongMaterial> materials;  ///< [instance]
    std::vector<std::vector<Triangle>> meshes;
    std::vector<Texture> textures;
    std::vector<kernel::Light> lights;
    kernel::Sky sky{};
    int samples = 1;  ///< rays for each pixel
    bool shows_normals = false;
};

class RayCaster {
public:
    /// The top-level BVH is built for the transforms in `typical`. Any others give the same picture, more slowly.
    RayCaster(Queue& queue, SurfaceScene scene, int worlds, std::span<const kernel::RigidTransform> typical);

    /// Call it when the transforms have changed, before `cast`. Neither allocates or waits.
    void refit(kernel::TransformTable transforms);
    /// Fills the whole framebuffer, and the edge layer if there is one. `camera` is the index of the camera's
    /// transform, and the pose in `lens` is not used. `intrinsics` may hold fx, fy, cx and cy for each world.
    void cast(kernel::TransformTable transforms, int camera, const Camera& lens, kernel::Framebuffer framebuffer,
              const std::optional<kernel::EdgeLayer>& edges, const Buffer<kernel::vec4>& intrinsics = {});
    /// Casts the surfaces' shadows on the pixels that show splats, whose segmentation ids begin at `first_segment`.
    void shadow_splats(kernel::TransformTable transforms, int camera, const Camera& lens,
                       kernel::Framebuffer framebuffer, int first_segment);
    /// Mixes the edge layer's colours into the framebuffer, by their coverage.
    void resolve_edges(kernel::Framebuffer framebuffer, kernel::EdgeLayer edges, int pixels);
    void set_samples(int rays) { samples_ = rays; }

    /// An instance of each of the scene's meshes, as the device has it.
    [[nodiscard]] const std::vector<kernel::Instance>& mesh_instances() const { return mesh_instances_; }
    /// From now on these tables are the caller's, which have that many copies: one, or one for each world.
    void use_tables(const Buffer<kernel::Instance>& instances, const Buffer<kernel::PhongMaterial>& materials,
                    const Buffer<kernel::Light>& lights, int copies);

private:
    /// The table lasts as long as the ray caster.
    template <class T>
    kernel::Ptr<T> upload(const std::vector<T>& table);

    void upload_meshes(SurfaceScene& scene);
    void build_top_level(std::span<const kernel::Instance> instances, std::span<const kernel::RigidTransform> typical,
                         int worlds);

    Queue& queue_;
    int samples_;
    bool shows_normals_;
    kernel::SurfaceTables tables_{};
    std::vector<kernel::Instance> mesh_instances_;
    std::vector<std::shared_ptr<void>> buffers_;
    Buffer<int> level_starts_;
    Buffer<kernel::BvhNode> topology_, top_nodes_;
};

}  // namespace trine::splatting

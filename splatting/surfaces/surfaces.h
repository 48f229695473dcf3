// Solids, their looks and their lights on a device. Meshes and textures are stored once for all worlds.
#pragma once

#include <array>

#include "compute/queue.h"
#include "splatting/film.h"
#include "splatting/surfaces/textures.h"
#include "trine/camera.h"

namespace trine::splatting {

/// Anticlockwise, as seen from outside.
struct Triangle {
    std::array<kernel::vec3, 3> corners;
    std::array<kernel::CornerLook, 3> looks;
};

/// tables.h describes the members. A solid's mesh and a paint's texture are indices here.
struct SurfaceScene {
    std::vector<kernel::Solid> solids;  ///< [solid], or [world, solid] if their sizes vary. A mesh needs no size
    std::vector<kernel::Paint> paints;  ///< [solid]
    std::vector<std::vector<Triangle>> meshes;
    std::vector<Texture> textures;
    std::vector<kernel::Lamp> lamps;
    kernel::Sky sky{};
    int samples = 1;  ///< rays for a pixel's colour
};

class Surfaces {
public:
    /// Solids are grouped by where they stand in `typical`. Any other stances are as right, and only slower.
    Surfaces(Queue& queue, SurfaceScene scene, int worlds, std::span<const kernel::Stance> typical);

    /// Call it when the stances have changed, before `cast`. Neither allocates or waits.
    void fit(kernel::Stances stances);
    /// Fills the whole film, and the fringe if there is one. `camera` is the stance of the lens.
    void cast(kernel::Stances stances, int camera, const Camera& lens, kernel::Film film,
              const std::optional<kernel::Fringe>& fringe);
    void set_samples(int rays) { samples_ = rays; }
    void join(kernel::Film film, kernel::Fringe fringe, int pixels);

private:
    template <class T>
    kernel::Ptr<T> keep(const std::vector<T>& table);

    void upload_meshes(SurfaceScene& scene);
    void group_solids(std::span<const kernel::Solid> solids, std::span<const kernel::Stance> typical, int worlds);

    Queue& queue_;
    int samples_;
    kernel::SurfaceTables tables_{};
    std::vector<std::shared_ptr<void>> kept_;
    Buffer<int> links_, level_starts_;
    Buffer<kernel::BvhBox> world_boxes_;
};

}  // namespace trine::splatting

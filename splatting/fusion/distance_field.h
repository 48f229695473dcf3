// A sparse signed distance field on the host, as voxel_sums.h defines it.
#pragma once

#include "splatting/fusion/brick_grid.h"
#include "trine/collider.h"

namespace trine::splatting {

class DistanceField {
public:
    /// `distances` is [brick, voxel].
    DistanceField(const BrickGrid& grid, std::vector<int> bricks, std::vector<float> distances);

    /// Continues the surfaces by some voxels into what was not observed, by diffusion (Davis et al. 2002).
    void close_holes(int voxels);
    /// A morphological closing of the solid by a cube of three voxels. Planes and convex edges stay where they are.
    void close_pits();
    /// Plugs each shaft of up to that many columns of voxels that goes right through the ground, level with its lower
    /// rim.
    void plug_ground(int max_columns);
    /// Surface nets (Gibson 1998): a vertex in each cube of voxels that the surface cuts, and a quadrilateral across
    /// each edge that it cuts.
    [[nodiscard]] ColliderMesh surface() const;

private:
    [[nodiscard]] Eigen::Array3i coordinates(std::size_t voxel) const;
    /// Negative outside the bricks.
    [[nodiscard]] int index(const Eigen::Array3i& at) const;
    [[nodiscard]] float distance(const Eigen::Array3i& at) const;
    /// [x, y]: the height in voxels of the top of each column's solid; or -1, if it has none.
    [[nodiscard]] Eigen::ArrayXXf top_heights() const;
    [[nodiscard]] std::optional<Eigen::Vector3f> vertex_in_cube(const Eigen::Array3i& corner) const;

    BrickGrid grid_;
    std::vector<int> bricks_, slots_;  // each is the other's inverse
    std::vector<float> distances_;
};

}  // namespace trine::splatting

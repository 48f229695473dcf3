// A regular grid of bricks, each a cube of voxels.
#pragma once

#include <Eigen/Geometry>

#include "splatting/fusion/voxel_sums.h"

namespace trine::splatting {

/// The six neighbours across a cube's faces.
inline const std::array<Eigen::Array3i, 6> face_steps{
    {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};

struct BrickGrid {
    BrickGrid(const Eigen::AlignedBox3f& box, float voxel_side)
        : voxel(voxel_side),
          low(box.min().array() - side()),
          counts((box.sizes() / side()).array().ceil().cast<int>() + Eigen::Array3i(2, 2, 2 + headroom)) {}

    [[nodiscard]] float side() const { return kernel::BRICK_SIDE * voxel; }
    [[nodiscard]] int size() const { return counts.prod(); }
    [[nodiscard]] bool contains(const Eigen::Array3i& at) const { return (at >= 0 && at < counts).all(); }
    [[nodiscard]] int index(const Eigen::Array3i& at) const {
        return (at.z() * counts.y() + at.y()) * counts.x() + at.x();
    }
    [[nodiscard]] Eigen::Array3i coordinates(int index) const {
        return {index % counts.x(), index / counts.x() % counts.y(), index / (counts.x() * counts.y())};
    }
    /// The brick that holds a point; or -1 outside the grid.
    [[nodiscard]] int index_at(const Eigen::Vector3f& point) const {
        const Eigen::Array3f at = (point - low) / side();
        return (at >= 0 && at < counts.cast<float>()).all() ? index(at.cast<int>()) : -1;
    }
    [[nodiscard]] Eigen::Vector3f corner(int index) const {
        return low + side() * coordinates(index).cast<float>().matrix();
    }
    [[nodiscard]] Eigen::Vector3f centre(int index) const { return corner(index).array() + side() / 2; }

    static constexpr int headroom = 3;  ///< bricks above the box, from which cameras look down

    float voxel;
    Eigen::Vector3f low;
    Eigen::Array3i counts;
};

}  // namespace trine::splatting

#include "splatting/fusion/coverage.h"

#include <numbers>

namespace trine::splatting {

void sample_discs(const Splats& splats, float spacing,
                  const std::function<void(const Eigen::Vector3f&, float)>& visit) {
    constexpr float width = 3, max_points = 32;  // standard deviations; and points along them
    for (std::size_t i = 0; i < splats.size(); ++i) {
        int thinnest = 0;
        splats.scales[i].minCoeff(&thinnest);
        const Eigen::Matrix3f axes = splats.rotations[i].toRotationMatrix() * splats.scales[i].asDiagonal();
        const Eigen::Vector3f u = axes.col((thinnest + 1) % 3), v = axes.col((thinnest + 2) % 3);
        const auto points_along = [&](const Eigen::Vector3f& axis) {
            return int(std::min(width * axis.norm() / spacing, max_points)) + 1;
        };
        const int columns = points_along(u), rows = points_along(v);
        const float area = 2 * std::numbers::pi_v<float> * splats.opacities[i] * u.norm() * v.norm();
        for (int k = 0; k < columns * rows; ++k) {
            const int column = k % columns, row = k / columns;
            const float x = (float(column) + 0.5f) / float(columns) - 0.5f,
                        y = (float(row) + 0.5f) / float(rows) - 0.5f;
            visit(splats.means[i] + width * (x * u + y * v), area / float(columns * rows));
        }
    }
}

std::vector<float> coverage_of(const Splats& splats, const BrickGrid& grid) {
    std::vector<float> coverage(grid.size());
    sample_discs(splats, grid.side() / 2, [&](const Eigen::Vector3f& point, float area) {
        if (const int brick = grid.index_at(point); brick >= 0) coverage[brick] += area / (grid.side() * grid.side());
    });
    return coverage;
}

std::vector<int> bricks_near_surfaces(const Splats& splats, const BrickGrid& grid, const std::vector<float>& coverage) {
    constexpr float min_coverage = 0.05f;
    std::vector<bool> is_near(grid.size());
    sample_discs(splats, grid.side() / 2, [&](const Eigen::Vector3f& point, float /*area*/) {
        const int own = grid.index_at(point);
        for (int corner = 0; corner < 8 && own >= 0 && coverage[own] >= min_coverage; ++corner) {
            const Eigen::Array3f offset = Eigen::Array3i(corner & 1, corner >> 1 & 1, corner >> 2).cast<float>() - 0.5f;
            if (const int brick = grid.index_at(point.array() + grid.side() * offset); brick >= 0)
                is_near[brick] = true;
        }
    });
    std::vector<int> bricks;
    for (int brick = 0; brick < grid.size(); ++brick) {
        if (is_near[brick]) bricks.push_back(brick);
    }
    return bricks;
}

}  // namespace trine::splatting

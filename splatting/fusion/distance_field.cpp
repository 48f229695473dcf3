#include "splatting/fusion/distance_field.h"

#include "splatting/arrays.h"

namespace trine::splatting {

using Eigen::Array3i;
using kernel::BRICK_SIDE, kernel::BRICK_VOXELS, kernel::FAR_FROM_SURFACES, kernel::UNOBSERVED;

namespace {

/// A connected set of columns with no solid, and the heights of the columns around it.
struct Shaft {
    std::vector<Eigen::Array2i> columns;
    std::vector<float> rim;
};

Shaft flood_shaft(const Eigen::ArrayXXf& heights, const Eigen::Array2i& start, Eigen::ArrayXX<bool>& is_unvisited) {
    Shaft shaft{{start}};
    is_unvisited(start.x(), start.y()) = false;
    for (std::size_t next = 0; next < shaft.columns.size(); ++next) {
        for (const Array3i& step : std::span(face_steps).first(4)) {
            const Eigen::Array2i at = shaft.columns[next] + step.head<2>();
            if (at.minCoeff() < 0 || at.x() == heights.rows() || at.y() == heights.cols()) continue;
            if (heights(at.x(), at.y()) >= 0) shaft.rim.push_back(heights(at.x(), at.y()));
            if (std::exchange(is_unvisited(at.x(), at.y()), false)) shaft.columns.push_back(at);
        }
    }
    return shaft;
}

}  // namespace

DistanceField::DistanceField(const BrickGrid& grid, std::vector<int> bricks, std::vector<float> distances)
    : grid_(grid), bricks_(std::move(bricks)), slots_(grid.size(), -1), distances_(std::move(distances)) {
    for (int slot = 0; slot < std::ssize(bricks_); ++slot) slots_[bricks_[slot]] = slot;
}

Array3i DistanceField::coordinates(std::size_t voxel) const {
    const int i = int(voxel % BRICK_VOXELS);
    return BRICK_SIDE * grid_.coordinates(bricks_[voxel / BRICK_VOXELS]) +
           Array3i(i % BRICK_SIDE, i / BRICK_SIDE % BRICK_SIDE, i / (BRICK_SIDE * BRICK_SIDE));
}

int DistanceField::index(const Array3i& at) const {
    const Array3i brick = at / BRICK_SIDE, own = at - BRICK_SIDE * brick;
    if (at.minCoeff() < 0 || !grid_.contains(brick)) return -1;
    return slots_[grid_.index(brick)] * BRICK_VOXELS + (own.z() * BRICK_SIDE + own.y()) * BRICK_SIDE + own.x();
}

float DistanceField::distance(const Array3i& at) const {
    const int i = index(at);
    return i < 0 ? UNOBSERVED : distances_[i];
}

// Each round gives a voxel without a distance the mean of its neighbours' distances. Free space stays free.
void DistanceField::close_holes(int voxels) {
    constexpr float min_free_distance = 0.25f;
    for (int round = 0; round < voxels; ++round) {
        std::vector<float> next = distances_;
        for_each_index(next.size(), [&](std::size_t i) {
            if (next[i] < FAR_FROM_SURFACES) return;
            const Array3i at = coordinates(i);
            float sum = 0, count = 0;
            for (const Array3i& step : face_steps) {
                const float other = distance(at + step);
                if (other < FAR_FROM_SURFACES) sum += other, count += 1;
            }
            if (count > 0) next[i] = next[i] == UNOBSERVED ? sum / count : std::max(sum / count, min_free_distance);
        });
        distances_ = std::move(next);
    }
}

// A minimum filter and then a maximum filter, each one axis at a time.
void DistanceField::close_pits() {
    for (const float sign : {1.0f, -1.0f}) {
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<float> next = distances_;
            for_each_index(next.size(), [&](std::size_t i) {
                for (int side = 0; side < 2 && next[i] != UNOBSERVED; ++side) {
                    const float other = distance(coordinates(i) + face_steps[2 * axis + side]);
                    if (other != UNOBSERVED && sign * other < sign * next[i]) next[i] = other;
                }
            });
            distances_ = std::move(next);
        }
    }
}

Eigen::ArrayXXf DistanceField::top_heights() const {
    Eigen::ArrayXXf heights =
        Eigen::ArrayXXf::Constant(BRICK_SIDE * grid_.counts.x(), BRICK_SIDE * grid_.counts.y(), -1);
    for (std::size_t i = 0; i < distances_.size(); ++i) {
        if (distances_[i] >= 0) continue;
        const Array3i at = coordinates(i);
        const float above = std::clamp(distance(at + Array3i(0, 0, 1)), 0.0f, 1.0f);
        float& height = heights(at.x(), at.y());
        height = std::max(height, float(at.z()) + distances_[i] / (distances_[i] - above));
    }
    return heights;
}

// A plug is the solid under a plane, and overlaps the rim so that no gap is left.
void DistanceField::plug_ground(int max_columns) {
    constexpr int overlap = 2, side = 2 * overlap + 1;
    const Eigen::ArrayXXf heights = top_heights();
    Eigen::ArrayXX<bool> is_unvisited = heights < 0;
    for (int i = 0; i < heights.size(); ++i) {
        if (!is_unvisited(i)) continue;
        Shaft shaft = flood_shaft(heights, Eigen::Array2i(i % heights.rows(), i / heights.rows()), is_unvisited);
        if (i == 0 || std::ssize(shaft.columns) > max_columns) continue;  // the first is all around the capture
        const auto quartile = shaft.rim.begin() + std::ssize(shaft.rim) / 4;
        std::ranges::nth_element(shaft.rim, quartile);
        for (const Eigen::Array2i& column : shaft.columns) {
            for (int k = 0; k < side * side * side; ++k) {
                const Array3i at = Array3i(column.x(), column.y(), int(*quartile)) - overlap +
                                   Array3i(k % side, k / side % side, k / (side * side));
                if (const int voxel = index(at); voxel >= 0)
                    distances_[voxel] = std::min(distances_[voxel], float(at.z()) - *quartile);
            }
        }
    }
}

// The mean of the points at which the surface cuts the cube's edges.
std::optional<Eigen::Vector3f> DistanceField::vertex_in_cube(const Array3i& corner) const {
    const auto offset = [](int k) { return Array3i(k & 1, k >> 1 & 1, k >> 2); };
    std::array<float, 8> values{};
    for (int k = 0; k < 8; ++k) {
        values[k] = distance(corner + offset(k));
        if (values[k] == UNOBSERVED) return std::nullopt;
        values[k] = std::min(values[k], kernel::TRUNCATION);
    }
    Eigen::Array3f sum = Eigen::Array3f::Zero();
    float count = 0;
    for (int k = 0; k < 8; ++k) {
        for (int axis = 0; axis < 3; ++axis) {
            const float from = values[k], to = values[k | 1 << axis];
            if ((from < 0) == (to < 0)) continue;
            sum += offset(k).cast<float>() + offset(1 << axis).cast<float>() * (from / (from - to));
            count += 1;
        }
    }
    if (count == 0) return std::nullopt;
    return grid_.low + grid_.voxel * (corner.cast<float>() + 0.5f + sum / count).matrix();
}

ColliderMesh DistanceField::surface() const {
    ColliderMesh mesh;
    std::vector<int> vertex_of(distances_.size(), -1);
    for (std::size_t i = 0; i < distances_.size(); ++i) {
        const auto vertex = distances_[i] == UNOBSERVED ? std::nullopt : vertex_in_cube(coordinates(i));
        if (!vertex) continue;
        vertex_of[i] = int(mesh.vertices.size());
        mesh.vertices.push_back(*vertex);
    }
    const auto vertex_at = [&](const Array3i& at) { return index(at) < 0 ? -1 : vertex_of[index(at)]; };
    const auto unit = [](int axis) { return Eigen::Vector3i::Unit(axis % 3).array().eval(); };
    for (std::size_t i = 0; i < distances_.size(); ++i) {
        for (int axis = 0; axis < 3 && vertex_of[i] >= 0; ++axis) {
            const Array3i at = coordinates(i), u = unit(axis + 1), v = unit(axis + 2);
            const bool is_inside = distances_[i] < 0;
            if (is_inside == (distance(at + unit(axis)) < 0)) continue;
            std::array quad{vertex_of[i], vertex_at(at - u), vertex_at(at - u - v), vertex_at(at - v)};
            if (std::ranges::min(quad) < 0) continue;
            if (!is_inside) std::ranges::reverse(quad);
            mesh.triangles.insert(mesh.triangles.end(), {{quad[0], quad[1], quad[2]}, {quad[0], quad[2], quad[3]}});
        }
    }
    return mesh;
}

}  // namespace trine::splatting

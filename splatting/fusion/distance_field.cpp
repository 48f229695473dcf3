#include "splatting/fusion/distance_field.h"

#include "splatting/arrays.h"

namespace trine::splatting {

using Eigen::Array3i;
using kernel::BRICK_SIDE, kernel::BRICK_VOXELS, kernel::FAR_FROM_SURFACES, kernel::UNOBSERVED;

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

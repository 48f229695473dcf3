#include "splatting/fusion/viewpoints.h"

#include <numbers>

namespace trine::splatting {
namespace {

using Eigen::Vector3f;

constexpr float occupied_coverage = 0.1f, ground_coverage = 0.5f;

/// A breadth-first search, to a depth of `max_steps`. It enters only the bricks that are open, and closes them.
std::vector<int> flood(const BrickGrid& grid, std::vector<int> reached, std::vector<bool>& is_open, int max_steps) {
    for (const int brick : reached) is_open[brick] = false;
    for (std::size_t next = 0; next < reached.size() && max_steps > 0; --max_steps) {
        for (const std::size_t end = reached.size(); next < end; ++next) {
            for (const Eigen::Array3i& step : face_steps) {
                const Eigen::Array3i at = grid.coordinates(reached[next]) + step;
                if (!grid.contains(at) || !is_open[grid.index(at)]) continue;
                is_open[grid.index(at)] = false;
                reached.push_back(grid.index(at));
            }
        }
    }
    return reached;
}

/// The largest connected set of empty bricks that have an opaque brick somewhere below them.
std::vector<int> free_space(const BrickGrid& grid, const std::vector<float>& coverage) {
    const int layer = grid.counts.x() * grid.counts.y();
    std::vector<bool> has_ground(layer), is_open(grid.size());
    for (int brick = 0; brick < grid.size(); ++brick) {
        is_open[brick] = has_ground[brick % layer] && coverage[brick] < occupied_coverage;
        if (coverage[brick] >= ground_coverage) has_ground[brick % layer] = true;
    }
    std::vector<int> largest;
    for (int brick = 0; brick < grid.size(); ++brick) {
        if (!is_open[brick]) continue;
        std::vector<int> component = flood(grid, {brick}, is_open, grid.size());
        if (component.size() > largest.size()) largest = std::move(component);
    }
    return largest;
}

/// The centres of those bricks of `space` that are near a surface.
std::vector<Vector3f> candidate_eyes(const BrickGrid& grid, const std::vector<float>& coverage,
                                     const std::vector<int>& space) {
    constexpr int max_steps = 6;
    std::vector<bool> is_open(grid.size());
    for (const int brick : space) is_open[brick] = true;
    std::vector<int> occupied;
    for (int brick = 0; brick < grid.size(); ++brick) {
        if (coverage[brick] >= occupied_coverage) occupied.push_back(brick);
    }
    std::vector<Vector3f> eyes;
    for (const int brick : flood(grid, occupied, is_open, max_steps)) {
        if (coverage[brick] < occupied_coverage) eyes.push_back(grid.centre(brick));
    }
    return eyes;
}

/// Farthest-point sampling.
std::vector<Vector3f> spread_out(const std::vector<Vector3f>& points, float min_spacing, std::size_t max_count) {
    std::vector<Vector3f> chosen;
    std::vector<float> gaps(points.size(), std::numeric_limits<float>::max());
    while (chosen.size() < max_count) {
        const auto widest = std::ranges::max_element(gaps);
        if (widest == gaps.end() || *widest < min_spacing) break;
        const Vector3f point = chosen.emplace_back(points[widest - gaps.begin()]);
        for (std::size_t i = 0; i < points.size(); ++i) gaps[i] = std::min(gaps[i], (points[i] - point).norm());
    }
    return chosen;
}

void add_cube_map(const Vector3f& eye, const BrickGrid& grid, std::vector<FusionView>& views) {
    constexpr int side = 192;
    for (const Eigen::Array3i& step : face_steps) {
        Camera camera = look_at(Vector3f::Zero(), step.cast<float>(), {.width = side, .height = side, .fov = 90});
        camera.position = eye;
        camera.near = 2 * grid.voxel;
        views.push_back({camera, 2 * grid.voxel * camera.fx});
    }
}

/// On a Fibonacci spiral over the sphere, or over the part of it that is above the ground.
void add_outside_views(const Eigen::AlignedBox3f& box, float voxel, bool has_ground, std::vector<FusionView>& views) {
    constexpr int count = 64, side = 512;
    constexpr float golden_angle = 2.3999632f, fov = 60;  // the box's sphere just fits from twice its radius
    const float lowest = has_ground ? 0.1f : -1, distance = box.diagonal().norm();
    for (int i = 0; i < count; ++i) {
        const float z = std::lerp(lowest, 1.0f, (float(i) + 0.5f) / count), across = std::sqrt(1 - z * z);
        const Vector3f direction(across * std::cos(golden_angle * float(i)), across * std::sin(golden_angle * float(i)),
                                 z);
        Camera camera =
            look_at(box.center() + distance * direction, box.center(), {.width = side, .height = side, .fov = fov});
        camera.near = voxel;
        views.push_back({camera, 2 * distance});
    }
}

}  // namespace

std::vector<FusionView> choose_views(const BrickGrid& grid, const std::vector<float>& coverage,
                                     const Eigen::AlignedBox3f& box, bool has_ground) {
    constexpr float spacing = 4;  // bricks
    constexpr std::size_t max_eyes = 256;
    const std::vector<int> space = has_ground ? free_space(grid, coverage) : std::vector<int>();
    std::vector<FusionView> views;
    for (const Vector3f& eye : spread_out(candidate_eyes(grid, coverage, space), spacing * grid.side(), max_eyes))
        add_cube_map(eye, grid, views);
    const bool is_room = !space.empty() && grid.coordinates(std::ranges::max(space)).z() + 1 < grid.counts.z();
    if (!is_room) add_outside_views(box, grid.voxel, has_ground, views);
    return views;
}

}  // namespace trine::splatting

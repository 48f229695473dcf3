#include "physics/import/surface_mesh.h"

#include <algorithm>
#include <map>
#include <numbers>

namespace trine::physics {
namespace {

using Eigen::Vector3f;

/// Turns a profile of (radius, z), from the bottom up, about the z axis.
SurfaceMesh revolved(const std::vector<Eigen::Vector2f>& profile, int segments) {
    SurfaceMesh mesh;
    for (int row = 0; row < std::ssize(profile); ++row) {
        for (int i = 0; i < segments; ++i) {
            const float angle = std::numbers::pi_v<float> * float(2 * i + 1) / float(segments);
            const float radius = profile[row].x();
            mesh.vertices.emplace_back(radius * std::cos(angle), radius * std::sin(angle), profile[row].y());
            if (row == 0) continue;
            const int own = row * segments + i, next = row * segments + (i + 1) % segments;
            mesh.triangles.insert(mesh.triangles.end(),
                                  {{own - segments, next - segments, next}, {own - segments, next, own}});
        }
    }
    return mesh;
}

/// Of a capsule with that half length.
std::vector<Eigen::Vector2f> round_profile(float radius, float half_length) {
    constexpr int steps = 8;  // in a quarter turn
    std::vector<Eigen::Vector2f> profile;
    for (const float end : {-1.0f, 1.0f}) {
        for (int i = 0; i <= steps; ++i) {
            const float from_pole = std::numbers::pi_v<float> / 2 * float(end < 0 ? i : steps - i) / steps;
            profile.emplace_back(radius * std::sin(from_pole), end * (half_length + radius * std::cos(from_pole)));
        }
    }
    return profile;
}

}  // namespace

float SurfaceMesh::area() const {
    double sum = 0;
    for (const auto& triangle : triangles) sum += area_vector(triangle).norm();
    return float(sum);
}

std::vector<Vector3f> SurfaceMesh::pseudonormals() const {
    std::vector<Eigen::Vector4f> sums(vertices.size(), Eigen::Vector4f::Zero());
    for (const auto& triangle : triangles) {
        const Vector3f area = area_vector(triangle);
        for (int i = 0; i < 3; ++i) {
            const Vector3f& corner = vertices[triangle[i]];
            const float dot = (vertices[triangle[(i + 1) % 3]] - corner).dot(vertices[triangle[(i + 2) % 3]] - corner);
            sums[triangle[i]] += std::atan2(2 * area.norm(), dot) * area.normalized().homogeneous();
        }
    }
    std::vector<Vector3f> normals;
    for (const Eigen::Vector4f& sum : sums) normals.emplace_back(sum.w() > 0 ? sum.hnormalized() : Vector3f(0, 0, 0));
    return normals;
}

std::vector<bool> SurfaceMesh::boundary_vertices() const {
    std::vector<std::pair<int, int>> edges, reversed, unmatched;
    for (const auto& triangle : triangles) {
        for (int i = 0; i < 3; ++i) {
            edges.emplace_back(triangle[i], triangle[(i + 1) % 3]);
            reversed.emplace_back(triangle[(i + 1) % 3], triangle[i]);
        }
    }
    std::ranges::sort(edges);
    std::ranges::sort(reversed);
    std::ranges::set_difference(edges, reversed, back_inserter(unmatched));
    std::vector<bool> on_boundary(vertices.size());
    for (const auto& [from, to] : unmatched) on_boundary[from] = on_boundary[to] = true;
    return on_boundary;
}

SurfaceMesh cleaned(const SurfaceMesh& mesh) {
    SurfaceMesh clean;
    std::map<std::array<float, 3>, int> numbers;
    std::vector<int> renumbered;
    for (const Vector3f& vertex : mesh.vertices) {
        const auto [found, added] = numbers.try_emplace({vertex.x(), vertex.y(), vertex.z()}, int(numbers.size()));
        if (added) clean.vertices.push_back(vertex);
        renumbered.push_back(found->second);
    }
    double volume = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        const std::array triangle{renumbered.at(a), renumbered.at(b), renumbered.at(c)};
        if (triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0]) continue;
        clean.triangles.push_back(triangle);
        volume += clean.area_vector(triangle).dot(mesh.vertices[a]);
    }
    const std::vector<bool> on_boundary = clean.boundary_vertices();
    if (volume < 0 && std::count(on_boundary.begin(), on_boundary.end(), true) == 0) {
        for (auto& triangle : clean.triangles) std::swap(triangle[1], triangle[2]);
    }
    return clean;
}

SurfaceMesh mesh_of_primitive(const kernel::Shape& shape) {
    constexpr int segments = 32;
    if (shape.kind <= kernel::SHAPE_CAPSULE)
        return cleaned(revolved(round_profile(shape.radius, shape.size.z), segments));
    const bool is_box = shape.kind == kernel::SHAPE_BOX;
    const float radius = is_box ? std::numbers::sqrt2_v<float> : 1;
    SurfaceMesh mesh = shape.kind == kernel::SHAPE_ELLIPSOID
                           ? revolved(round_profile(1, 0), segments)
                           : revolved({{0, -1}, {radius, -1}, {radius, 1}, {0, 1}}, is_box ? 4 : segments);
    for (Vector3f& vertex : mesh.vertices) vertex.array() *= to_eigen(shape.size).cast<float>().array();
    return cleaned(mesh);
}

}  // namespace trine::physics

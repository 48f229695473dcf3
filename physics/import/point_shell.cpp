// A point shell: points on a surface, with a tree of bounding spheres.
#include <map>
#include <span>
#include <unordered_map>

#include "physics/import/sampled_shapes.h"

namespace trine::physics {
namespace {

using Eigen::Vector3f;

struct SurfacePoint {
    Vector3f position;
    Vector3f pseudonormal;  ///< shorter where the surface is sharper
};

void add_edge_points(const SurfaceMesh& mesh, float spacing, std::vector<SurfacePoint>& points) {
    std::map<std::pair<int, int>, Eigen::Vector4f> normals;  // summed, with their number
    for (const auto& triangle : mesh.triangles) {
        for (int i = 0; i < 3; ++i) {
            const auto [from, to] = std::minmax(triangle[i], triangle[(i + 1) % 3]);
            if ((mesh.vertices[to] - mesh.vertices[from]).norm() <= spacing) continue;
            normals.try_emplace({from, to}, 0, 0, 0, 0).first->second +=
                mesh.area_vector(triangle).normalized().homogeneous();
        }
    }
    for (const auto& [ends, sum] : normals) {
        const Vector3f start = mesh.vertices[ends.first], edge = mesh.vertices[ends.second] - start;
        const int steps = int(std::ceil(edge.norm() / spacing));
        for (int i = 1; i < steps; ++i) points.push_back({start + float(i) / float(steps) * edge, sum.hnormalized()});
    }
}

/// In rows along the triangle's longest edge.
void add_face_points(const SurfaceMesh& mesh, std::array<int, 3> triangle, float spacing,
                     std::vector<SurfacePoint>& points) {
    const Vector3f area = mesh.area_vector(triangle);
    const auto length = [&](int i) {
        return (mesh.vertices[triangle[(i + 1) % 3]] - mesh.vertices[triangle[i]]).norm();
    };
    for (int turn = 0; turn < 2 && length(0) < std::max(length(1), length(2)); ++turn)
        std::ranges::rotate(triangle, triangle.begin() + 1);
    const Vector3f &a = mesh.vertices[triangle[0]], &b = mesh.vertices[triangle[1]], &c = mesh.vertices[triangle[2]];
    const int rows = int(std::ceil(2 * area.norm() / length(0) / spacing));
    for (int row = 1; row < rows; ++row) {
        const float height = float(row) / float(rows);
        const int steps = int(std::ceil((1 - height) * length(0) / spacing));
        for (int i = 1; i < steps; ++i) {
            points.push_back(
                {a + height * (c - a) + (1 - height) * float(i) / float(steps) * (b - a), area.normalized()});
        }
    }
}

/// Poisson-disc thinning, which keeps corners before edges, and edges before faces. Both sides of a thin wall stay.
std::vector<SurfacePoint> thinned(std::vector<SurfacePoint> points, float distance) {
    constexpr float same_side = 0.5f;  // cosine
    std::ranges::stable_sort(points, {}, [](const SurfacePoint& point) { return point.pseudonormal.squaredNorm(); });
    const auto key_of = [](const Eigen::Array3i& cell) {
        return (std::int64_t(cell.x()) * (1 << 20) + cell.y()) * (1 << 20) + cell.z();
    };
    std::unordered_map<std::int64_t, std::vector<SurfacePoint>> cells;
    std::vector<SurfacePoint> kept;
    for (SurfacePoint point : points) {
        point.pseudonormal.normalize();
        const auto crowds = [&](const SurfacePoint& other) {
            return (other.position - point.position).norm() < distance &&
                   other.pseudonormal.dot(point.pseudonormal) > same_side;
        };
        const Eigen::Array3i cell = (point.position / distance).array().floor().cast<int>();
        bool is_crowded = point.pseudonormal.isZero();
        for (int k = 0; k < 27 && !is_crowded; ++k) {
            const auto found = cells.find(key_of(cell + Eigen::Array3i(k % 3, k / 3 % 3, k / 9) - 1));
            is_crowded = found != cells.end() && std::ranges::any_of(found->second, crowds);
        }
        if (!is_crowded) kept.push_back(cells[key_of(cell)].emplace_back(point));
    }
    return kept;
}

/// Splits at the median of the longest axis. A few points hang directly from their parent.
void add_subtree(std::span<SurfacePoint> points, float leaf_radius, std::vector<kernel::ShellNode>& nodes) {
    constexpr std::size_t max_leaves = 6;
    const auto add_node = [&](const Vector3f& point, float radius, const Vector3f& normal) {
        nodes.push_back({to_vec3(point.cast<double>()), radius, to_vec3(normal.cast<double>()), size_of(nodes) + 1});
    };
    Eigen::AlignedBox3f box;
    for (const SurfacePoint& point : points) box.extend(point.position);
    float radius = 0;
    for (const SurfacePoint& point : points) radius = std::max(radius, (point.position - box.center()).norm());
    const std::size_t own = nodes.size();
    add_node(box.center(), radius + leaf_radius, Vector3f::Zero());
    if (points.size() <= max_leaves) {
        for (const SurfacePoint& point : points) add_node(point.position, leaf_radius, point.pseudonormal);
    } else {
        int axis = 0;
        box.sizes().maxCoeff(&axis);
        std::ranges::stable_sort(points, {}, [&](const SurfacePoint& point) { return point.position[axis]; });
        add_subtree(points.first(points.size() / 2), leaf_radius, nodes);
        add_subtree(points.subspan(points.size() / 2), leaf_radius, nodes);
    }
    nodes[own].next = size_of(nodes);
}

}  // namespace

void add_point_shell(const SurfaceMesh& mesh, float leaf_radius, kernel::SampledShape& shape, Model& model) {
    constexpr float least_distance = 0.7f;  // of the spacing
    std::vector<SurfacePoint> points;
    const std::vector<Vector3f> normals = mesh.pseudonormals();
    for (std::size_t v = 0; v < normals.size(); ++v) points.push_back({mesh.vertices[v], normals[v]});
    add_edge_points(mesh, shape.spacing, points);
    for (const auto& triangle : mesh.triangles) add_face_points(mesh, triangle, shape.spacing, points);
    points = thinned(std::move(points), least_distance * shape.spacing);

    shape.first_node = size_of(model.shell_nodes);
    if (!points.empty()) add_subtree(points, leaf_radius, model.shell_nodes);
    shape.end_node = size_of(model.shell_nodes);
}

}  // namespace trine::physics

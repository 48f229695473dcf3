#include "physics/import/mesh_distance.h"

#include <bit>

namespace trine::physics {
namespace {

using Eigen::Vector3f;
using namespace kernel;

Eigen::AlignedBox3f box_of(const BvhNode& node) {
    const auto corner = [](uvec4 bits) {
        return Vector3f(std::bit_cast<float>(bits.x), std::bit_cast<float>(bits.y), std::bit_cast<float>(bits.z));
    };
    return {corner(node.low), corner(node.high)};
}

Bvh bvh_of(const SurfaceMesh& mesh) {
    constexpr int triangles_per_leaf = 4;
    std::vector<Aabb> boxes(mesh.triangles.size());
    for (std::size_t t = 0; t < boxes.size(); ++t) {
        for (const int v : mesh.triangles[t]) boxes[t].extend(to_vec3(mesh.vertices[v].cast<double>()));
    }
    return build_bvh(boxes, {.leaf_size = triangles_per_leaf});
}

/// Visits the triangles of the leaves whose boxes have a `cost` below `limit()`, with the cheaper child first.
void search(const Bvh& bvh, const auto& cost, const auto& limit, const auto& visit) {
    std::array<std::pair<float, int>, BVH_MAX_DEPTH + 1> stack;
    stack[0] = {0.0f, bvh_link(bvh.root)};
    for (int size = 1; size > 0;) {
        const auto [least, link] = stack[--size];
        if (!(least < limit())) continue;
        if (link < 0) {
            for (int i = 0; i < bvh_leaf_count(link); ++i) visit(bvh.order[bvh_leaf_first(link) + i]);
            continue;
        }
        for (const int child : {link, link + 1})
            stack[size++] = {cost(box_of(bvh.nodes[child])), bvh_link(bvh.nodes[child])};
        if (stack[size - 1].first > stack[size - 2].first) std::swap(stack[size - 1], stack[size - 2]);
    }
}

}  // namespace

MeshDistance::MeshDistance(const SurfaceMesh& mesh, float thickness, float exact_range)
    : mesh_(mesh),
      thickness_(thickness),
      exact_range_(exact_range),
      bvh_(bvh_of(mesh)),
      normals_(mesh.pseudonormals()),
      on_boundary_(mesh.boundary_vertices()),
      is_closed_(std::count(on_boundary_.begin(), on_boundary_.end(), true) == 0) {}

// The projection on the triangle's plane, if that is inside. Otherwise the nearest point is on an edge that it is
// beyond.
MeshDistance::Nearest MeshDistance::nearest_on(int triangle, const Vector3f& point) const {
    std::array<Vector3f, 3> corners;
    for (int i = 0; i < 3; ++i) corners[i] = mesh_.vertices[mesh_.triangles[triangle][i]] - point;
    const Vector3f normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    Nearest best{Vector3f::Zero(), Vector3f::Constant(INFINITY), triangle};
    Vector3f areas;
    for (int i = 0; i < 3; ++i) {
        const int from = (i + 1) % 3, to = (i + 2) % 3;
        const Vector3f edge = corners[to] - corners[from];
        areas[i] = normal.dot(corners[from].cross(edge));
        if (areas[i] > 0) continue;
        const float along = std::clamp(-corners[from].dot(edge) / edge.squaredNorm(), 0.0f, 1.0f);
        const Vector3f offset = -corners[from] - along * edge;
        if (offset.squaredNorm() < best.offset.squaredNorm())
            best = {(1 - along) * Vector3f::Unit(from) + along * Vector3f::Unit(to), offset, triangle};
    }
    if (areas.minCoeff() <= 0) return best;
    return {areas / areas.sum(), -normal.normalized().dot(corners[0]) * normal.normalized(), triangle};
}

MeshDistance::Nearest MeshDistance::nearest(const Vector3f& point, int guess) const {
    constexpr float tolerance = 0.1f;  // of the distance beyond the exact range
    Nearest best{.offset = Vector3f::Constant(INFINITY)};
    float limit = INFINITY;
    const auto visit = [&](int triangle) {
        const Nearest found = nearest_on(triangle, point);
        if (!(found.offset.squaredNorm() < best.offset.squaredNorm())) return;
        best = found;
        const float distance = found.offset.norm(),
                    worth_finding = distance - tolerance * std::max(distance - exact_range_, 0.0f);
        limit = worth_finding * worth_finding;
    };
    visit(guess);
    search(
        bvh_, [&](const Eigen::AlignedBox3f& box) { return box.squaredExteriorDistance(point); }, [&] { return limit; },
        visit);
    return best;
}

// The triangles that a ray leaves through, less those that it enters. Its direction avoids the edges of regular meshes.
int MeshDistance::winding_number(const Vector3f& point) const {
    const Eigen::Vector3d direction(0.8173410, 0.4632197, 0.3426305);
    const Eigen::Array3f inverse = direction.cast<float>().array().inverse();
    const auto misses = [&](const Eigen::AlignedBox3f& box) {
        constexpr float rounding = 1.0001f;
        const float entry = std::max((inverse * (box.min() - point).array()).maxCoeff(), 0.0f);
        return float(entry > rounding * (inverse * (box.max() - point).array()).minCoeff());
    };
    int winding = 0;
    search(
        bvh_, misses, [] { return 1.0f; },
        [&](int triangle) {
            Eigen::Matrix3d corners;
            for (int i = 0; i < 3; ++i)
                corners.col(i) = mesh_.vertices[mesh_.triangles[triangle][i]].cast<double>() - point.cast<double>();
            const double facing = corners.determinant();
            for (int i = 0; i < 3; ++i) {
                if (facing * direction.dot(corners.col(i).cross(corners.col((i + 1) % 3))) <= 0) return;
            }
            winding += facing > 0 ? 1 : -1;
        });
    return winding;
}

bool MeshDistance::is_behind(const Nearest& found) const {
    Vector3f normal = Vector3f::Zero();
    bool is_beyond_boundary = found.weights.minCoeff() == 0;
    for (int i = 0; i < 3; ++i) {
        const int vertex = mesh_.triangles[found.triangle][i];
        normal += found.weights[i] * normals_[vertex];
        is_beyond_boundary = is_beyond_boundary && (found.weights[i] == 0 || on_boundary_[vertex]);
    }
    if (found.weights.minCoeff() > 0) normal = mesh_.area_vector(mesh_.triangles[found.triangle]);
    return !is_beyond_boundary && normal.dot(found.offset) < 0;
}

SignedDistance MeshDistance::at(const Vector3f& point, int guess) const {
    constexpr float on_surface = 1e-3f;  // of the exact range
    const Nearest found = nearest(point, guess);
    const float distance = found.offset.norm();
    if (distance < on_surface * exact_range_) {
        const Vector3f normal = mesh_.area_vector(mesh_.triangles[found.triangle]).normalized();
        return {normal, normal.dot(found.offset), found.triangle};
    }
    const Vector3f away = found.offset / distance;
    if (is_closed_ ? winding_number(point) == 0 : !is_behind(found)) return {away, distance, found.triangle};
    if (!is_closed_ && distance > thickness_ / 2) return {away, distance - thickness_, found.triangle};
    return {-away, -distance, found.triangle};
}

}  // namespace trine::physics

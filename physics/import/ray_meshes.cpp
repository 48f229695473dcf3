// The triangles that rays can hit, with a bounding volume hierarchy for each mesh and height field.
#include "compute/bvh.h"
#include "physics/eigen.h"
#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;
using Triangle = std::array<vec3, 3>;

std::vector<Triangle> mesh_triangles(const ModelArrays& m, int mesh) {
    const Array &faces = m["mesh_face"], &vertices = m["mesh_vert"];
    const int first_face = m["mesh_faceadr"].integer(mesh), first_vertex = m["mesh_vertadr"].integer(mesh);
    std::vector<Triangle> triangles(m["mesh_facenum"].integer(mesh));
    for (int f = 0; f < size_of(triangles); ++f) {
        for (int i = 0; i < 3; ++i) triangles[f][i] = vertices.vector(first_vertex + faces.integer(first_face + f, i));
    }
    return triangles;
}

std::vector<Triangle> terrain_triangles(const ModelArrays& m, int field) {
    const Array& heights = m["hfield_data"];
    const vec3 size = m["hfield_size"].vector(field);
    const int columns = m["hfield_ncol"].integer(field), rows = m["hfield_nrow"].integer(field);
    const int first = m["hfield_adr"].integer(field);
    const auto point = [&](int c, int r) {
        return size * vec3(2 * float(c) / float(columns - 1) - 1, 2 * float(r) / float(rows - 1) - 1,
                           heights.real(first + r * columns + c));
    };
    std::vector<Triangle> triangles;
    for (int r = 0; r + 1 < rows; ++r) {
        for (int c = 0; c + 1 < columns; ++c) {
            triangles.push_back({point(c, r), point(c + 1, r), point(c + 1, r + 1)});
            triangles.push_back({point(c, r), point(c + 1, r + 1), point(c, r + 1)});
        }
    }

    // The walls, anticlockwise as seen from above, and the base.
    const auto below = [&](vec3 top) { return vec3(top.x, top.y, -m["hfield_size"].real(field, 3)); };
    const auto add_wall = [&](vec3 from, vec3 to) {
        triangles.push_back({below(from), below(to), to});
        triangles.push_back({below(from), to, from});
    };
    for (int c = 0; c + 1 < columns; ++c) {
        add_wall(point(c, 0), point(c + 1, 0));
        add_wall(point(c + 1, rows - 1), point(c, rows - 1));
    }
    for (int r = 0; r + 1 < rows; ++r) {
        add_wall(point(columns - 1, r), point(columns - 1, r + 1));
        add_wall(point(0, r + 1), point(0, r));
    }
    const vec3 first_corner = below(point(0, 0)), last_corner = below(point(columns - 1, rows - 1));
    triangles.push_back({first_corner, last_corner, below(point(columns - 1, 0))});
    triangles.push_back({first_corner, below(point(0, rows - 1)), last_corner});
    return triangles;
}

/// The box is padded against rounding.
Aabb padded_bounds(const Triangle& triangle) {
    constexpr double padding = 1e-4;  // of the diagonal
    Aabb box;
    for (const vec3& corner : triangle) box.extend(corner);
    const vec3 pad(float(padding * (to_eigen(box.high) - to_eigen(box.low)).norm()));
    return {box.low - pad, box.high + pad};
}

/// Appends a BVH with one triangle in each leaf, and its root first.
void add_bvh(std::span<const Triangle> triangles, Model& model) {
    std::vector<Aabb> bounds;
    std::ranges::transform(triangles, std::back_inserter(bounds), padded_bounds);
    const Bvh bvh = build_bvh(
        bounds, {.first_node = size_of(model.ray_nodes) + 1, .first_primitive = size_of(model.ray_corners) / 3});
    model.ray_nodes.push_back(bvh.root);
    std::ranges::copy(bvh.nodes, std::back_inserter(model.ray_nodes));
    for (const int i : bvh.order) std::ranges::copy(triangles[i], std::back_inserter(model.ray_corners));
}

}  // namespace

void add_ray_meshes(Model& model) {
    if (!model.ray_nodes.empty()) return;
    for (int asset = 0; asset < size_of(model.assets); ++asset) {
        const std::vector<Triangle> triangles = asset < model.mesh_count
                                                    ? mesh_triangles(*model.asset_arrays, asset)
                                                    : terrain_triangles(*model.asset_arrays, asset - model.mesh_count);
        if (triangles.empty()) continue;
        model.assets[asset].root_node = size_of(model.ray_nodes);
        add_bvh(triangles, model);
    }
}

}  // namespace trine::physics

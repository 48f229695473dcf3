// What rays can hit, with a bounding volume hierarchy for each mesh and height field.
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

bool is_visible(const ModelArrays& m, int g) {
    const int material = m["geom_matid"].integer(g);
    return (material >= 0 ? m["mat_rgba"](material, 3) : m["geom_rgba"](g, 3)) != 0;
}

}  // namespace

int add_zone(const ModelArrays& m, int site, Model& model) {
    model.targets.push_back({.frame = frame_of(m, mjOBJ_SITE, site),
                             .size = m["site_size"].vector(site),
                             .kind = shape_kind(m["site_type"].integer(site)),
                             .geom = NONE});
    return size_of(model.targets) - 1;
}

void add_visible_geoms(const ModelArrays& m, Model& model) {
    std::map<std::pair<int, int>, int> roots;  // by kind and asset
    for (int g = 0; g < m.count("ngeom"); ++g) {
        if (!is_visible(m, g)) continue;
        const int kind = shape_kind(m["geom_type"].integer(g)), asset = m["geom_dataid"].integer(g);
        Target target{.frame = frame_of(m, mjOBJ_GEOM, g), .size = m["geom_size"].vector(g), .kind = kind, .geom = g};
        if (kind == SHAPE_HULL || kind == SHAPE_HFIELD) {
            const auto [root, added] = roots.try_emplace({kind, asset}, size_of(model.ray_nodes));
            if (added) {
                std::vector<Triangle> triangles = (kind == SHAPE_HULL ? mesh_triangles : terrain_triangles)(m, asset);
                if (triangles.empty())
                    throw input_error("{} has no triangles for a rangefinder to see", m.describe("geom", g));
                add_bvh(triangles, model);
            }
            target.kind = SHAPE_HULL;
            target.root_node = root->second;
        }
        model.targets.push_back(target);
    }
}

}  // namespace trine::physics

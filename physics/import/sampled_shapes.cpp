#include "physics/import/sampled_shapes.h"

namespace trine::physics {
namespace {

using namespace kernel;

/// In the frame of its shape, whose origin is the centre of its box.
SurfaceMesh surface_of_mesh(const ModelArrays& m, int mesh, const Asset& asset) {
    const Array &vertices = m["mesh_vert"], &faces = m["mesh_face"];
    const int first_vertex = m["mesh_vertadr"].integer(mesh), first_face = m["mesh_faceadr"].integer(mesh);
    SurfaceMesh surface;
    for (int v = first_vertex, end = v + m["mesh_vertnum"].integer(mesh); v < end; ++v)
        surface.vertices.emplace_back(to_eigen(vertices.vector(v) - asset.centre).cast<float>());
    for (int f = first_face, end = f + m["mesh_facenum"].integer(mesh); f < end; ++f)
        surface.triangles.push_back({faces.integer(f, 0), faces.integer(f, 1), faces.integer(f, 2)});
    if (!std::isnormal(surface.area())) throw input_error("{} has no surface", m.describe("mesh", mesh));
    return cleaned(surface);
}

SurfaceMesh surface_of_hull(const HullMesh& hull, const Asset& asset) {
    SurfaceMesh surface{.triangles = hull.triangles};
    Eigen::Vector3f inside = Eigen::Vector3f::Zero();
    for (const Eigen::Vector3d& vertex : hull.vertices) {
        inside +=
            surface.vertices.emplace_back((vertex - to_eigen(asset.hull_centre)).cast<float>()) / hull.vertices.size();
    }
    for (auto& triangle : surface.triangles) {
        if (surface.area_vector(triangle).dot(surface.vertices[triangle[0]] - inside) < 0)
            std::swap(triangle[1], triangle[2]);
    }
    return surface;
}

/// The farthest from a surface that any contact begins.
float greatest_reach(const Model& model) { return 2 * std::ranges::max(model.geoms, {}, &Geom::slack).slack; }

float finest_voxel(const Model& model) {
    float finest = UNBOUNDED;
    for (const Shape& shape : model.shapes) {
        if (shape.kind == SHAPE_SDF)
            finest = std::min(finest, model.sampled_shapes[model.geoms[shape.geom].sampled].voxel);
    }
    return finest;
}

int add_row(const SampledShape& sampled, Model& model) {
    model.sampled_shapes.push_back(sampled);
    return size_of(model.sampled_shapes) - 1;
}

int add_sdf(const SurfaceMesh& surface, const Shape& shape, Model& model) {
    constexpr float voxels_between_points = 2.5f;
    SampledShape sampled{.extent = shape.size};
    add_sparse_sdf(surface, greatest_reach(model), sampled, model);
    sampled.spacing = voxels_between_points * sampled.voxel;
    add_point_shell(surface, 0, sampled, model);
    return add_row(sampled, model);
}

/// Its shell is as fine as the finest SDF, within a budget of points.
int add_convex(const SurfaceMesh& surface, const Shape& shape, Model& model) {
    constexpr float max_points = 2000;
    const float voxel = finest_voxel(model);
    const bool is_curved = shape.kind < SHAPE_BOX;
    SampledShape sampled{.extent = shape.size + vec3(shape.radius), .spacing = voxel};
    if (is_curved) sampled.spacing = std::min(voxel, sampled.extent.x / (shape.kind == SHAPE_CYLINDER ? 3.0f : 1.0f));
    sampled.spacing = std::max(sampled.spacing, std::sqrt(surface.area() / max_points));
    add_point_shell(surface, is_curved ? sampled.spacing / 2 : 0, sampled, model);
    if (shape.kind == SHAPE_HULL && sampled.spacing > voxel)
        add_sparse_sdf(surface, greatest_reach(model), sampled, model);
    return add_row(sampled, model);
}

}  // namespace

void add_sampled_hull(const HullMesh& hull, Asset& asset, Model& model) {
    if (asset.sampled_hull == 0) asset.sampled_hull = add_convex(surface_of_hull(hull, asset), asset.hull, model);
}

void add_sampled_shapes(const ModelArrays& m, Model& model, const std::function<HullMesh(int mesh)>& hull_of) {
    if (std::ranges::count(model.shapes, SHAPE_SDF, &Shape::kind) == 0) return;
    add_row({.extent = vec3(1.0f)}, model);  // row 0 has no shell, and serves planes and unsampled shapes
    const auto moves = [&](const Geom& geom) { return model.bodies[geom.body].tree != NONE; };
    bool some_sdf_moves = false;
    std::map<int, int> of_meshes;
    for (const Shape& shape : model.shapes) {
        if (shape.kind != SHAPE_SDF) continue;
        Geom& geom = model.geoms[shape.geom];
        if (!of_meshes.contains(geom.asset))
            of_meshes[geom.asset] = add_sdf(surface_of_mesh(m, geom.asset, model.assets[geom.asset]), shape, model);
        geom.sampled = of_meshes[geom.asset];
        some_sdf_moves = some_sdf_moves || moves(geom);
    }

    std::map<std::array<float, 5>, int> of_primitives;
    for (const Shape& shape : model.shapes) {
        Geom& geom = model.geoms[shape.geom];
        if (shape.kind == SHAPE_PLANE || shape.kind == SHAPE_SDF || !(some_sdf_moves || moves(geom))) continue;
        if (shape.kind == SHAPE_HFIELD) {
            throw input_error(
                "the model needs what Trine does not support:\n  a height field that may touch an sdf geom: {}",
                m.describe("geom", shape.geom));
        }
        if (shape.kind == SHAPE_HULL) {
            add_sampled_hull(hull_of(geom.asset), model.assets[geom.asset], model);
            continue;
        }
        const std::array key{float(shape.kind), shape.radius, shape.size.x, shape.size.y, shape.size.z};
        if (!of_primitives.contains(key)) of_primitives[key] = add_convex(mesh_of_primitive(shape), shape, model);
        geom.sampled = of_primitives[key];
    }
}

}  // namespace trine::physics

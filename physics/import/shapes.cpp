// The shapes of the geoms that collide, or that a distance sensor reads, with their bounds.
#include <fmt/ranges.h>

#include <set>

#include "physics/bounds.h"
#include "physics/import/hull.h"
#include "physics/import/parts.h"
#include "physics/import/sampled_shapes.h"

namespace trine::physics {
namespace {

using Eigen::Vector3d;
using namespace kernel;

/// `in_hull` gives the index in the hull of each of the mesh's vertices that is on it.
void add_polygons(const ModelArrays& m, int mesh, const std::map<int, int>& in_hull, HullMesh& hull) {
    hull.polygons_at.resize(in_hull.size());
    if (!m.arrays.contains("mesh_polymap")) return;  // a stored run of a mode that needs none may lack them
    const auto slice = [&](const std::string& list, int row) {
        const int first = m[list + "adr"].integer(row);
        std::vector<int> items(m[list + "num"].integer(row));
        for (int i = 0; i < size_of(items); ++i) items[i] = m[list].integer(first + i);
        return items;
    };
    const int first = m["mesh_polyadr"].integer(mesh);
    for (int p = first; p < first + m["mesh_polynum"].integer(mesh); ++p) {
        Polygon& polygon = hull.polygons.emplace_back(Polygon{to_eigen(m["mesh_polynormal"].vector(p))});
        for (const int v : slice("mesh_polyvert", p)) polygon.vertices.push_back(in_hull.at(v));
    }
    for (const auto& [v, own] : in_hull)
        hull.polygons_at.at(own) = slice("mesh_polymap", m["mesh_vertadr"].integer(mesh) + v);
}

/// MuJoCo's mesh_graph holds two counts, then each vertex's first edge, each vertex's index in the
/// mesh, the edges, and the triangles.
HullMesh hull_of(const ModelArrays& m, int mesh) {
    const Array& graph = m["mesh_graph"];
    const Array& vertices = m["mesh_vert"];
    const int start = m["mesh_graphadr"].integer(mesh);
    if (start < 0) throw input_error("{} collides, and has no convex hull", m.describe("mesh", mesh));
    const int vertex_count = graph.integer(start);
    const int triangle_count = graph.integer(start + 1);
    const int first_index = start + 2 + vertex_count;
    const int first_corner = first_index + 2 * vertex_count + 3 * triangle_count;

    HullMesh hull;
    std::map<int, int> in_hull;
    for (int v = 0; v < vertex_count; ++v) {
        const int index = graph.integer(first_index + v);
        in_hull[index] = v;
        hull.vertices.push_back(to_eigen(vertices.vector(m["mesh_vertadr"].integer(mesh) + index)));
    }
    for (int at = first_corner; at < first_corner + 3 * triangle_count; at += 3) {
        hull.triangles.push_back(
            {in_hull.at(graph.integer(at)), in_hull.at(graph.integer(at + 1)), in_hull.at(graph.integer(at + 2))});
    }
    add_polygons(m, mesh, in_hull, hull);
    return hull;
}

/// MuJoCo makes hulls only for the meshes that need them in its model. So this compiles the mesh's vertices alone, and
/// undoes the compiler's move to their principal axes.
HullMesh compile_hull(const ModelArrays& m, int mesh) {
    const auto vertices = std::span(m["mesh_vert"].values)
                              .subspan(3 * std::size_t(m["mesh_vertadr"].integer(mesh)),
                                       3 * std::size_t(m["mesh_vertnum"].integer(mesh)));
    const ModelArrays alone = compile_text(fmt::format(
        R"(<mujoco><asset><mesh name="m" vertex="{:.9g}"/></asset><worldbody><geom type="mesh" mesh="m"/></worldbody></mujoco>)",
        fmt::join(vertices, " ")));
    const Eigen::Quaterniond turn = to_eigen(alone["geom_quat"].quaternion(0));
    HullMesh hull = hull_of(alone, 0);
    for (Vector3d& vertex : hull.vertices) vertex = to_eigen(alone["geom_pos"].vector()) + turn * vertex;
    for (Polygon& polygon : hull.polygons) polygon.normal = turn * polygon.normal;
    return hull;
}

void add_centred_hull(HullMesh hull, Asset& asset, Model& model) {
    Eigen::AlignedBox3d box;
    for (const Vector3d& vertex : hull.vertices) box.extend(vertex);
    for (Vector3d& vertex : hull.vertices) vertex -= box.center();
    asset.hull = add_hull(hull, model);
    asset.hull_centre = to_vec3(box.center());
}

/// hfield_size holds two half widths, the greatest height, and the depth of the base.
Shape add_height_field(const ModelArrays& m, int field, Model& model) {
    const Array& size = m["hfield_size"];
    const int columns = m["hfield_ncol"].integer(field), rows = m["hfield_nrow"].integer(field);
    if (columns < 2 || rows < 2) throw input_error("a height field needs at least 2 rows and 2 columns");
    Shape height_field{.size = {size.real(field, 0), size.real(field, 1), size.real(field, 3)},
                       .kind = SHAPE_HFIELD,
                       .first_cell = size_of(model.heights),
                       .columns = columns - 1,
                       .rows = rows - 1};
    for (const double share :
         std::span(m["hfield_data"].values).subspan(m["hfield_adr"].integer(field), columns * rows)) {
        model.heights.push_back(float(share * size(field, 2)));
    }
    return height_field;
}

void add_shape(const ModelArrays& m, int g, bool is_in_tree, Model& model) {
    Geom& geom = model.geoms[g];
    Frame frame = frame_of(m, source_of(m, mjOBJ_GEOM, g));
    if (is_in_tree) frame = static_pose(model, frame);
    Shape shape = primitive(geom.kind, m["geom_size"].vector(g)), envelope = shape;
    if (geom.kind == SHAPE_HFIELD) {
        shape = add_height_field(m, geom.asset - model.mesh_count, model);
        envelope = primitive(SHAPE_BOX, model.assets.at(geom.asset).size);
    } else if (geom.kind == SHAPE_HULL) {
        Asset& asset = model.assets.at(geom.asset);
        if (asset.hull.kind != SHAPE_HULL) add_centred_hull(hull_of(m, geom.asset), asset, model);
        shape = envelope = asset.hull;
        frame.pos += to_vec3(to_eigen(frame.quat) * to_eigen(asset.hull_centre));
    } else if (geom.kind == SHAPE_SDF) {
        if (geom.asset < 0) throw input_error("{} is an sdf, and has no mesh", m.describe("geom", g));
        const Asset& asset = model.assets.at(geom.asset);
        shape = envelope = primitive(SHAPE_SDF, asset.size);
        frame.pos += to_vec3(to_eigen(frame.quat) * to_eigen(asset.centre));
    }
    shape.geom = g;
    geom.shape = size_of(model.shapes);
    model.shapes.push_back(shape);
    model.bounds.push_back(fitted({.quat = frame.quat, .pos = frame.pos, .body = frame.body}, envelope, geom.slack));
    model.surfaces.push_back(
        {g, m["geom_priority"].integer(g), m["geom_contype"].integer(g), m["geom_conaffinity"].integer(g)});
}

/// Whether each geom collides, by its masks or in an explicit pair.
std::vector<bool> colliding_geoms(const ModelArrays& m) {
    std::vector<bool> collides(m.count("ngeom"));
    if (is_disabled(m, mjDSBL_CONTACT | mjDSBL_CONSTRAINT)) return collides;
    for (int g = 0; g < m.count("ngeom"); ++g) collides[g] = m["geom_contype"].flag(g) || m["geom_conaffinity"].flag(g);
    for (const char* side : {"pair_geom1", "pair_geom2"}) {
        for (const double g : m[side].values) collides.at(std::size_t(g)) = true;
    }
    return collides;
}

/// The geoms whose pairs the static tree gives: its own, but for those with an exclusion or an explicit pair.
std::vector<bool> paired_by_tree(const ModelArrays& m, const Model& model) {
    std::set<int> excluded;
    for (const double signature : m["exclude_signature"].values)
        excluded.insert({int(std::uint32_t(std::int64_t(signature)) >> 16), int(std::int64_t(signature) & 0xffff)});
    std::vector<bool> paired(model.geoms.size());
    for (const int g : std::span(model.geom_order).first(model.static_tree.geom_count))
        paired[g] = !excluded.contains(model.geoms[g].body);
    for (const char* side : {"pair_geom1", "pair_geom2"}) {
        for (const double g : m[side].values) paired.at(std::size_t(g)) = false;
    }
    return paired;
}

/// Groups each body's shapes under one bound. The world's geoms lie far apart, and no box can hold a plane, so those
/// stay alone.
void group_shapes(Model& model) {
    const auto stands_alone = [&](int s) { return model.bounds[s].body == 0 || model.shapes[s].kind <= SHAPE_HFIELD; };
    for (int s = model.static_tree.shape_count; s < size_of(model.shapes); ++s) {
        const bool joins = !model.groups.empty() && model.bounds[s].body == model.bounds[s - 1].body &&
                           !stands_alone(s) && !stands_alone(s - 1);
        if (!joins) model.groups.push_back({s, s, s});
        ++model.groups.back().end;
    }
    for (ShapeGroup& group : model.groups) {
        if (group.end - group.first == 1) continue;
        group.bound = size_of(model.bounds);
        model.bounds.push_back(bound_around(std::span(model.bounds).subspan(group.first, group.end - group.first)));
    }
}

}  // namespace

void import_shapes(const ModelArrays& m, Model& model) {
    std::vector<bool> wanted = colliding_geoms(m);
    std::vector<bool> in_tree = paired_by_tree(m, model);
    for (int g = 0; g < size_of(wanted); ++g) {
        in_tree[g] = in_tree[g] && wanted[g];
        if (in_tree[g]) add_shape(m, g, true, model);
    }
    model.static_tree.shape_count = size_of(model.shapes);

    for (int s = 0; s < m.count("nsensor"); ++s) {
        for (const std::vector<int>& side : sensed_geoms(m, s)) {
            for (const int g : side) wanted.at(g) = true;
        }
    }
    for (int g = 0; g < size_of(wanted); ++g) {
        if (wanted[g] && !in_tree[g]) add_shape(m, g, false, model);
    }
    group_shapes(model);
    add_sampled_shapes(m, model, [&](int mesh) { return hull_of(m, mesh); });
}

void add_all_hulls(Model& model) {
    const ModelArrays& m = *model.asset_arrays;
    for (int mesh = 0; mesh < model.mesh_count; ++mesh) {
        if (model.assets[mesh].hull.kind == SHAPE_HULL && model.sampled_shapes.empty()) continue;
        try {
            const HullMesh hull = m["mesh_graphadr"](mesh) >= 0 ? hull_of(m, mesh) : compile_hull(m, mesh);
            if (model.assets[mesh].hull.kind != SHAPE_HULL) add_centred_hull(hull, model.assets[mesh], model);
            if (!model.sampled_shapes.empty()) add_sampled_hull(hull, model.assets[mesh], model);
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a flat mesh has no hull, and can only be drawn
        }
    }
}

}  // namespace trine::physics

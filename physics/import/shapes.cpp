// The geoms that collide, with their bounds.
#include "physics/bounds.h"
#include "physics/import/hull.h"
#include "physics/import/parts.h"
#include "physics/layout.h"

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

struct CentredHull {
    Shape shape;
    Vector3d centre;
};

CentredHull add_centred_hull(const ModelArrays& m, int mesh, Model& model) {
    HullMesh hull = hull_of(m, mesh);
    Eigen::AlignedBox3d box;
    for (const Vector3d& vertex : hull.vertices) box.extend(vertex);
    for (Vector3d& vertex : hull.vertices) vertex -= box.center();
    return {add_hull(hull, model), box.center()};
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

/// How far beyond each geom's surface its bound must reach; nothing if it never collides.
std::vector<std::optional<float>> slacks_of(const ModelArrays& m, bool gaps_matter) {
    std::vector<std::optional<float>> slacks(m.count("ngeom"));
    const auto reach = [&](int g, float margin, float gap) {
        if (is_flag_enabled(m, mjENBL_OVERRIDE)) margin = m["opt.o_margin"].real();
        slacks.at(g) = std::max(slacks.at(g).value_or(0), margin + (gaps_matter ? gap : 0) + SPECULATIVE_DISTANCE / 2);
    };
    for (int g = 0; g < m.count("ngeom"); ++g) {
        if (m["geom_contype"].flag(g) || m["geom_conaffinity"].flag(g))
            reach(g, m["geom_margin"].real(g), m["geom_gap"].real(g));
    }
    for (int p = 0; p < m.count("npair"); ++p) {
        for (const char* side : {"pair_geom1", "pair_geom2"})
            reach(m[side].integer(p), m["pair_margin"].real(p), m["pair_gap"].real(p));
    }
    return slacks;
}

void add_geom(const ModelArrays& m, int g, float slack, std::map<int, CentredHull>& hulls, Model& model) {
    const int kind = shape_kind(m["geom_type"].integer(g)), asset = m["geom_dataid"].integer(g);
    const Frame frame = frame_of(m, mjOBJ_GEOM, g);
    Bound bound{.quat = frame.quat, .pos = frame.pos, .body = frame.body};
    Shape shape = kind == SHAPE_HFIELD ? add_height_field(m, asset, model) : primitive(kind, m["geom_size"].vector(g));
    if (kind == SHAPE_HULL) {
        if (!hulls.contains(asset)) hulls[asset] = add_centred_hull(m, asset, model);
        shape = hulls[asset].shape;
        bound.pos += to_vec3(to_eigen(bound.quat) * hulls[asset].centre);
    }
    Shape envelope = shape;
    if (kind == SHAPE_HFIELD) {
        envelope =
            primitive(SHAPE_BOX, {shape.size.x, shape.size.y, std::max(shape.size.z, m["hfield_size"].real(asset, 2))});
    }
    fit_bound(envelope, slack, bound);

    shape.geom = g;
    model.shapes.push_back(shape);
    model.bounds.push_back(bound);
    model.surfaces.push_back({to_vec3(to_eigen(m["geom_friction"].vector(g)).cwiseMax(0)),
                              m["geom_priority"].integer(g), m["geom_contype"].integer(g),
                              m["geom_conaffinity"].integer(g)});
}

/// Groups each body's shapes under one bound. The world's geoms lie far apart, and no box can hold a plane, so those
/// stay alone.
void group_shapes(Model& model) {
    const auto stands_alone = [&](int s) { return model.bounds[s].body == 0 || model.shapes[s].kind <= SHAPE_HFIELD; };
    for (int s = 0; s < size_of(model.shapes); ++s) {
        const bool joins =
            s > 0 && model.bounds[s].body == model.bounds[s - 1].body && !stands_alone(s) && !stands_alone(s - 1);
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

int shape_kind(int type) {
    switch (type) {
        case mjGEOM_PLANE: return SHAPE_PLANE;
        case mjGEOM_HFIELD: return SHAPE_HFIELD;
        case mjGEOM_SPHERE: return SHAPE_SPHERE;
        case mjGEOM_CAPSULE: return SHAPE_CAPSULE;
        case mjGEOM_ELLIPSOID: return SHAPE_ELLIPSOID;
        case mjGEOM_CYLINDER: return SHAPE_CYLINDER;
        case mjGEOM_BOX: return SHAPE_BOX;
        default: return SHAPE_HULL;
    }
}

void import_shapes(const ModelArrays& m, Model& model) {
    if (is_disabled(m, mjDSBL_CONTACT | mjDSBL_CONSTRAINT)) return;
    const std::vector<std::optional<float>> slacks = slacks_of(m, has_adhesion(model));
    std::map<int, CentredHull> hulls;
    for (int g = 0; g < size_of(slacks); ++g) {
        if (slacks[g]) add_geom(m, g, *slacks[g], hulls, model);
    }
    group_shapes(model);
}

}  // namespace trine::physics

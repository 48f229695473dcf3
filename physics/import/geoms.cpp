// All geoms, whether or not they collide: their meshes' boxes, and the BVH over those that never move.
#include "compute/bvh.h"
#include "physics/eigen.h"
#include "physics/import/parts.h"
#include "physics/layout.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr int fewest_geoms_in_tree = 32;  // fewer are tested faster one by one

std::shared_ptr<const ModelArrays> asset_arrays_of(const ModelArrays& m) {
    auto assets = std::make_shared<ModelArrays>();
    for (const auto& [key, array] : m.arrays) {
        const bool is_only_drawn =
            key.starts_with("mesh_normal") || key.find("texcoord") != std::string::npos || key == "mesh_facenormal";
        if ((key.starts_with("mesh_") || key.starts_with("hfield_")) && !is_only_drawn)
            assets->arrays.emplace(key, array);
    }
    if (m.names.contains("mesh")) assets->names["mesh"] = m.names.at("mesh");
    return assets;
}

/// hfield_size holds two half widths, the greatest height, and the depth of the base.
void import_assets(const ModelArrays& m, Model& model) {
    model.mesh_count = m.count("nmesh");
    const Array &vertices = m["mesh_vert"], &sizes = m["hfield_size"];
    for (int mesh = 0; mesh < model.mesh_count; ++mesh) {
        const int first = m["mesh_vertadr"].integer(mesh), end = first + m["mesh_vertnum"].integer(mesh);
        Aabb box{vec3(0.0f), vec3(0.0f)};
        for (int v = first; v < end; ++v) box.extend(vertices.vector(v));
        model.assets.push_back({.root_node = BVH_END, .centre = box.centre(), .size = 0.5f * box.sides()});
    }
    for (int field = 0; field < m.count("nhfield"); ++field) {
        const vec3 size(sizes.real(field, 0), sizes.real(field, 1),
                        std::max(sizes.real(field, 2), sizes.real(field, 3)));
        model.assets.push_back({.root_node = BVH_END, .size = size});
    }
    model.asset_arrays = asset_arrays_of(m);
}

/// Widens the geoms' bounds by their margins, and by their gaps if adhesion acts across those.
void set_slacks(const ModelArrays& m, Model& model) {
    const bool gaps_matter = has_adhesion(model);
    const auto reach = [&](int g, float margin, float gap) {
        if (is_flag_enabled(m, mjENBL_OVERRIDE)) margin = m["opt.o_margin"].real();
        float& slack = model.geoms.at(g).slack;
        slack = std::max(slack, margin + (gaps_matter ? gap : 0) + SPECULATIVE_DISTANCE / 2);
    };
    for (int g = 0; g < m.count("ngeom"); ++g) reach(g, m["geom_margin"].real(g), m["geom_gap"].real(g));
    for (int p = 0; p < m.count("npair"); ++p) {
        for (const char* side : {"pair_geom1", "pair_geom2"})
            reach(m[side].integer(p), m["pair_margin"].real(p), m["pair_gap"].real(p));
    }
}

bool never_moves(const Model& model, int b) {
    for (; b != 0; b = model.bodies[b].parent) {
        if (model.bodies.at(b).tree != NONE || model.bodies[b].mocap != NONE) return false;
    }
    return true;
}

Aabb world_box(const ModelArrays& m, int g, const Model& model) {
    const Geom& geom = model.geoms[g];
    const Shape shape = primitive(geom.kind, m["geom_size"].vector(g));
    Asset box{.size = shape.size + vec3(shape.radius)};
    if (geom.asset != NONE) box = model.assets.at(geom.asset);
    const Frame pose = static_pose(model, frame_of(m, source_of(m, mjOBJ_GEOM, g)));
    const Eigen::Matrix3d axes = to_eigen(pose.quat).toRotationMatrix();
    const vec3 centre = pose.pos + to_vec3(axes * to_eigen(box.centre));
    const vec3 reach = to_vec3(axes.cwiseAbs() * to_eigen(box.size)) + vec3(geom.slack);
    return {centre - reach, centre + reach};
}

void build_static_tree(const ModelArrays& m, Model& model) {
    std::vector<int> fixed, others;
    for (int g = 0; g < size_of(model.geoms); ++g)
        (model.geoms[g].kind != SHAPE_PLANE && never_moves(model, model.geoms[g].body) ? fixed : others).push_back(g);
    if (size_of(fixed) < fewest_geoms_in_tree) {
        std::ranges::merge(fixed, others, std::back_inserter(model.geom_order));
        return;
    }

    std::vector<Aabb> boxes;
    for (const int g : fixed) boxes.push_back(world_box(m, g, model));
    const Bvh bvh = build_bvh(boxes, {.first_node = 1});
    model.static_nodes = {bvh.root};
    std::ranges::copy(bvh.nodes, std::back_inserter(model.static_nodes));
    model.static_levels = {0};
    for (const int start : bvh.level_starts) model.static_levels.push_back(start + 1);
    for (const int i : bvh.order) model.geom_order.push_back(fixed[i]);
    std::ranges::copy(others, std::back_inserter(model.geom_order));
    model.static_tree = {.geom_count = size_of(fixed), .level_count = size_of(model.static_levels) - 1};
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
        case mjGEOM_SDF: return SHAPE_SDF;
        default: return SHAPE_HULL;
    }
}

Frame static_pose(const Model& model, Frame frame) {
    Eigen::Quaterniond quat = to_eigen(frame.quat);
    Eigen::Vector3d pos = to_eigen(frame.pos);
    for (int b = frame.body; b != 0; b = model.bodies[b].parent) {
        const Frame& outer = model.body_frames.at(b);
        pos = to_eigen(outer.pos) + to_eigen(outer.quat) * pos;
        quat = to_eigen(outer.quat) * quat;
    }
    return {vec4(to_vec3(quat.vec()), float(quat.w())), to_vec3(pos), frame.body};
}

void import_geoms(const ModelArrays& m, Model& model) {
    constexpr int last_group = 5;
    import_assets(m, model);
    for (int g = 0; g < m.count("ngeom"); ++g) {
        const int body = m["geom_bodyid"].integer(g), kind = shape_kind(m["geom_type"].integer(g));
        const int data = m["geom_dataid"].integer(g);
        model.geoms.push_back({.body = body,
                               .kind = kind,
                               .group = std::clamp(m["geom_group"].integer(g), 0, last_group),
                               .is_static = int(m["body_weldid"].integer(body) == 0),
                               .shape = NONE,
                               .asset = kind == SHAPE_HFIELD ? model.mesh_count + data
                                        : kind >= SHAPE_HULL ? data
                                                             : NONE});
    }
    set_slacks(m, model);
    build_static_tree(m, model);
}

}  // namespace trine::physics

// The geoms that collide: their shapes and bounds, which pairs MuJoCo's rules allow, and with what material.
#include <Eigen/Geometry>
#include <set>

#include "physics/import/hull.h"
#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using Eigen::AlignedBox3d;
using Eigen::Quaterniond;
using Eigen::Vector3d;
using namespace kernel;

Vector3d to_eigen(vec3 v) { return {v.x, v.y, v.z}; }
Quaterniond to_eigen(vec4 q) { return {q.w, q.x, q.y, q.z}; }

/// One geom's contact parameters.
struct Surface {
    int priority, rows;
    std::array<double, 3> friction;
    Solref solref;
    Solimp solimp;
    double solmix, margin;

    bool operator==(const Surface&) const = default;
};

Surface surface_of(const ModelArrays& m, int g) {
    return {m["geom_priority"].integer(g),
            m["geom_condim"].integer(g),
            row_of<3>(m["geom_friction"], g),
            row_of<mjNREF>(m["geom_solref"], g),
            row_of<mjNIMP>(m["geom_solimp"], g),
            m["geom_solmix"](g),
            m["geom_margin"](g)};
}

/// The higher priority decides. Equals take the larger friction and blend their softness.
Material combine(const Surface& a, const Surface& b, double timestep) {
    Surface mixed = a.priority > b.priority ? a : b;
    if (a.priority == b.priority) {
        const double share = a.solmix + b.solmix < mjMINVAL ? 0.5 : a.solmix / (a.solmix + b.solmix);
        const bool direct = a.solref[0] <= 0 || b.solref[0] <= 0;
        mixed.rows = std::max(a.rows, b.rows);
        for (int i = 0; i < 3; ++i) mixed.friction[i] = std::max(a.friction[i], b.friction[i]);
        for (int i = 0; i < mjNIMP; ++i) mixed.solimp[i] = std::lerp(b.solimp[i], a.solimp[i], share);
        for (int i = 0; i < mjNREF; ++i) {
            mixed.solref[i] = direct ? std::min(a.solref[i], b.solref[i]) : std::lerp(b.solref[i], a.solref[i], share);
        }
    }
    return {.friction = to_vec3(Vector3d(mixed.friction.data()).cwiseMax(0)),
            .rows = mixed.rows,
            .softness = softness_of(mixed.solref, mixed.solimp, timestep),
            .margin = float(a.margin + b.margin)};
}

/// MuJoCo's mesh_graph holds two counts, then each vertex's first edge, each vertex's index in the
/// mesh, the edges, and the triangles.
HullMesh hull_of(const ModelArrays& m, int mesh) {
    const Array& graph = m["mesh_graph"];
    const Array& vertices = m["mesh_vert"];
    const int start = m["mesh_graphadr"].integer(mesh);
    if (start < 0) throw InputError("{} collides, and has no convex hull", m.describe("mesh", mesh));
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
    return hull;
}

Shape primitive(int type, vec3 size) {
    const auto radius_of = [](vec3 v) { return float(to_eigen(v).norm()); };
    switch (type) {
        case mjGEOM_PLANE: return {.size = vec3(0.0f), .kind = SHAPE_PLANE, .scale = 1};
        case mjGEOM_SPHERE: return {.size = vec3(0.0f), .radius = size.x, .kind = SHAPE_SPHERE, .scale = size.x};
        case mjGEOM_CAPSULE:
            return {.size = {0, 0, size.y}, .radius = size.x, .kind = SHAPE_CAPSULE, .scale = size.x + size.y};
        case mjGEOM_ELLIPSOID:
            return {.size = size, .kind = SHAPE_ELLIPSOID, .scale = std::max({size.x, size.y, size.z})};
        case mjGEOM_CYLINDER:
            return {.size = {size.x, size.x, size.y}, .kind = SHAPE_CYLINDER, .scale = std::hypot(size.x, size.y)};
        default: return {.size = size, .kind = SHAPE_BOX, .scale = radius_of(size)};
    }
}

class ColliderBuilder {
public:
    ColliderBuilder(const ModelArrays& m, Model& model) : m_(m), model_(model) {
        const Array& signatures = m["exclude_signature"];
        for (int e = 0; e < signatures.rows(); ++e) {
            const auto signature = std::uint32_t(signatures.integer(e));
            excluded_.insert(std::minmax<int>({int(signature >> 16), int(signature & 0xffff)}));
        }
    }

    void build() {
        for (int g = 0; g < m_.count("ngeom"); ++g) {
            if (m_["geom_contype"].flag(g) || m_["geom_conaffinity"].flag(g)) add_geom(g);
        }
        for (Group& group : groups_) bound_group(group);
        for (std::size_t a = 0; a < groups_.size(); ++a) {
            for (std::size_t b = a + 1; b < groups_.size(); ++b) {
                const bool plane_second = model_.shapes[groups_[b].first].kind == SHAPE_PLANE;
                pair_up(groups_[plane_second ? b : a], groups_[plane_second ? a : b]);
            }
        }
    }

private:
    struct Collider {
        int type, affinity, surface;
    };

    /// Consecutive shapes of one body that share a bound.
    struct Group {
        int first, end;
        int body, weld, parent_weld;
        int bound = first;
    };

    struct CentredHull {
        Shape shape;
        Vector3d centre;
    };

    const CentredHull& hull(int mesh) {
        if (!hulls_.contains(mesh)) {
            HullMesh hull = hull_of(m_, mesh);
            AlignedBox3d box;
            for (const Vector3d& vertex : hull.vertices) box.extend(vertex);
            for (Vector3d& vertex : hull.vertices) vertex -= box.center();
            hulls_[mesh] = {add_hull(hull, model_), box.center()};
        }
        return hulls_[mesh];
    }

    int surface_index(const Surface& surface) {
        const auto index = std::size_t(std::ranges::find(surfaces_, surface) - surfaces_.begin());
        if (index == surfaces_.size()) surfaces_.push_back(surface);
        return int(index);
    }

    void add_geom(int g) {
        const int type = m_["geom_type"].integer(g);
        const int body = m_["geom_bodyid"].integer(g);
        const Surface surface = surface_of(m_, g);
        Bound bound{.quat = m_["geom_quat"].quaternion(g), .pos = m_["geom_pos"].vector(g), .body = body};
        Shape shape = primitive(type, m_["geom_size"].vector(g));
        if (type == mjGEOM_MESH) {
            const CentredHull& centred = hull(m_["geom_dataid"].integer(g));
            shape = centred.shape;
            bound.pos += to_vec3(to_eigen(bound.quat) * centred.centre);
        }
        const float slack = float(surface.margin) + LOOK_AHEAD / 2;
        bound.size = shape.size + vec3(shape.radius + slack);
        bound.radius = shape.kind == SHAPE_PLANE ? UNBOUNDED : shape.scale + slack;

        // The world's geoms lie far apart, and nothing can hold a plane.
        const int index = int(model_.shapes.size());
        const bool joins = body != 0 && !groups_.empty() && groups_.back().body == body && shape.kind != SHAPE_PLANE &&
                           model_.shapes.back().kind != SHAPE_PLANE;
        if (joins) {
            groups_.back().end = index + 1;
        } else {
            const Array& welds = m_["body_weldid"];
            const int weld = welds.integer(body);
            groups_.push_back({index, index + 1, body, weld, welds.integer(model_.bodies.at(weld).parent)});
        }
        model_.shapes.push_back(shape);
        model_.bounds.push_back(bound);
        colliders_.push_back(
            {m_["geom_contype"].integer(g), m_["geom_conaffinity"].integer(g), surface_index(surface)});
    }

    /// The group's extent along the axes `frame`.
    [[nodiscard]] AlignedBox3d extent_of(const Group& group, const Quaterniond& frame) const {
        AlignedBox3d box;
        for (int s = group.first; s < group.end; ++s) {
            const Bound& bound = model_.bounds[s];
            const Vector3d centre = frame.conjugate() * to_eigen(bound.pos);
            const Vector3d reach =
                ((frame.conjugate() * to_eigen(bound.quat)).toRotationMatrix().cwiseAbs() * to_eigen(bound.size))
                    .cwiseMin(bound.radius);
            box.extend(AlignedBox3d(centre - reach, centre + reach));
        }
        return box;
    }

    /// The smallest of the boxes along the body's own axes and along each shape's.
    void bound_group(Group& group) {
        if (group.end - group.first == 1) return;
        vec4 axes{0, 0, 0, 1};
        AlignedBox3d best = extent_of(group, to_eigen(axes));
        for (int s = group.first; s < group.end; ++s) {
            const AlignedBox3d box = extent_of(group, to_eigen(model_.bounds[s].quat));
            if (box.volume() < best.volume()) std::tie(best, axes) = std::pair(box, model_.bounds[s].quat);
        }
        group.bound = int(model_.bounds.size());
        model_.bounds.push_back({axes, to_vec3(to_eigen(axes) * best.center()), group.body, to_vec3(best.sizes() / 2),
                                 float(best.diagonal().norm() / 2)});
    }

    /// Not bodies that cannot move apart, nor a parent and its child unless the parent is fixed, nor an excluded pair.
    [[nodiscard]] bool may_touch(const Group& a, const Group& b) const {
        if (a.weld == b.weld || (model_.bodies[a.body].tree == NONE && model_.bodies[b.body].tree == NONE))
            return false;
        const bool related = a.weld != 0 && b.weld != 0 && (a.weld == b.parent_weld || b.weld == a.parent_weld);
        return !(related && filter_parents_) && !excluded_.contains(std::minmax(a.body, b.body));
    }

    int material_index(int a, int b) {
        const auto [found, added] = materials_.try_emplace(std::minmax(a, b), int(model_.materials.size()));
        if (added) model_.materials.push_back(combine(surfaces_[a], surfaces_[b], model_.timestep));
        return found->second;
    }

    void pair_up(const Group& first, const Group& second) {
        if (!may_touch(first, second)) return;
        const int first_pair = int(model_.pairs.size());
        for (int a = first.first; a < first.end; ++a) {
            for (int b = second.first; b < second.end; ++b) {
                const Collider& one = colliders_[a];
                const Collider& other = colliders_[b];
                if ((one.type & other.affinity) == 0 && (other.type & one.affinity) == 0) continue;
                if (model_.shapes[b].kind == SHAPE_PLANE) continue;
                const bool ordered = model_.shapes[a].kind <= model_.shapes[b].kind;
                model_.pairs.push_back({ordered ? a : b, ordered ? b : a, material_index(one.surface, other.surface)});
            }
        }
        const int count = int(model_.pairs.size()) - first_pair;
        if (count > 0) model_.bound_pairs.push_back({first.bound, second.bound, first_pair, count});
    }

    const ModelArrays& m_;
    Model& model_;
    bool filter_parents_ = !is_disabled(m_, mjDSBL_FILTERPARENT);
    std::set<std::pair<int, int>> excluded_;
    std::vector<Collider> colliders_;  // one for each shape
    std::vector<Group> groups_;
    std::vector<Surface> surfaces_;
    std::map<int, CentredHull> hulls_;
    std::map<std::pair<int, int>, int> materials_;
};

}  // namespace

void import_colliders(const ModelArrays& m, Model& model) {
    if (!is_disabled(m, mjDSBL_CONTACT | mjDSBL_CONSTRAINT)) ColliderBuilder(m, model).build();
}

}  // namespace trine::physics

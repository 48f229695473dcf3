// The kinematic trees: bodies, joints and dofs, and the schedules in which kernels walk them.
#include <algorithm>

#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(JOINT_FREE == mjJNT_FREE && JOINT_BALL == mjJNT_BALL && JOINT_SLIDE == mjJNT_SLIDE &&
              JOINT_HINGE == mjJNT_HINGE);
static_assert(CAMLIGHT_TRACK == mjCAMLIGHT_TRACK && CAMLIGHT_TARGET_COM == mjCAMLIGHT_TARGETBODYCOM &&
              EQUALITY_FLOATS == mjNEQDATA);

/// Joins the levels into one list. Returns where each starts, and where the last ends.
template <class T>
std::vector<int> flatten(const std::vector<std::vector<T>>& levels, std::vector<T>& list) {
    std::vector<int> starts{0};
    for (const auto& level : levels) {
        list.insert(list.end(), level.begin(), level.end());
        starts.push_back(int(list.size()));
    }
    return starts;
}

void import_joints(const ModelArrays& m, Model& model) {
    for (int j = 0; j < m.count("njnt"); ++j) {
        const int kind = m["jnt_type"].integer(j);
        const int qpos = m["jnt_qposadr"].integer(j);
        model.joints.push_back({.anchor = kind == JOINT_FREE ? vec3(0.0f) : m["jnt_pos"].vector(j),
                                .kind = kind,
                                .axis = m["jnt_axis"].vector(j),
                                .reference = m["qpos0"].real(qpos),
                                .qpos = qpos,
                                .dof = m["jnt_dofadr"].integer(j),
                                .stiffness = is_disabled(m, mjDSBL_SPRING) ? 0 : m["jnt_stiffness"].real(j),
                                .actuator_gravcomp = m["jnt_actgravcomp"].integer(j)});
    }
}

void import_dofs(const ModelArrays& m, Model& model) {
    for (int k = 0; k < m.count("nv"); ++k) {
        const int j = m["dof_jntid"].integer(k);
        const Joint& joint = model.joints.at(j);
        model.dofs.push_back(
            {.end = k + 1,
             .body = m["dof_bodyid"].integer(k),
             .tree = m["dof_treeid"].integer(k),
             .joint = j,
             .slides = int(joint.kind == JOINT_SLIDE || (joint.kind == JOINT_FREE && k < joint.dof + 3)),
             .qpos = joint.qpos});
    }
}

/// The sparsity of the inertia: each dof's descendants, its ancestors, and the order of elimination.
void import_inertia_sparsity(const Array& parents, Model& model) {
    std::vector<Dof>& dofs = model.dofs;
    const int count = int(dofs.size());
    for (int k = count - 1; k >= 0; --k) {
        const int parent = parents.integer(k);
        if (parent != NONE) dofs.at(parent).end = std::max(dofs.at(parent).end, dofs[k].end);
    }

    std::vector<std::vector<InertiaEntry>> levels;
    model.padded_entry_count = QUAD;
    for (int k = 0; k < count; ++k) {
        dofs[k].column = model.padded_entry_count + k % QUAD;
        model.padded_entry_count = round_up(dofs[k].column + dofs[k].end - k, QUAD);
        TRINE_ASSERT(parents.integer(k) < k);
        dofs[k].first_ancestor = int(model.ancestors.size());
        for (int j = k; j != NONE; j = parents.integer(j)) {
            model.ancestors.insert(model.ancestors.begin() + dofs[k].first_ancestor, {j, dofs[j].column + k - j});
        }
        dofs[k].ancestor_count = int(model.ancestors.size()) - dofs[k].first_ancestor;

        levels.resize(std::max<std::size_t>(levels.size(), dofs[k].ancestor_count));
        for (const Ancestor ancestor : std::span(model.ancestors).subspan(dofs[k].first_ancestor)) {
            levels[dofs[k].ancestor_count - 1].push_back({k, ancestor.dof, ancestor.entry, dofs[k].column});
        }
        model.ancestors.resize(round_up(size_of(model.ancestors), QUAD), {k, NO_ENTRY});
    }
    std::ranges::reverse(levels);
    model.entry_levels = flatten(levels, model.entries);
}

void import_bodies(const ModelArrays& m, Model& model) {
    for (int b = 0; b < m.count("nbody"); ++b) {
        Body body{.parent = m["body_parentid"].integer(b),
                  .first_joint = m["body_jntadr"].integer(b),
                  .joint_count = m["body_jntnum"].integer(b),
                  .mocap = m["body_mocapid"].integer(b),
                  .tree = m["body_treeid"].integer(b),
                  .end = b + 1,
                  .root = m["body_rootid"].integer(b),
                  .only_slides = int(m["body_simple"].integer(b) == 2 && m["body_dofnum"].flag(b))};
        if (const int own = m["body_dofnum"].integer(b); own > 0) {
            const Dof& last = model.dofs.at(m["body_dofadr"].integer(b) + own - 1);
            std::tie(body.first_ancestor, body.ancestor_count) = std::pair(last.first_ancestor, last.ancestor_count);
        } else if (b > 0) {
            const Body& parent = model.bodies.at(body.parent);
            std::tie(body.first_ancestor, body.ancestor_count) =
                std::pair(parent.first_ancestor, parent.ancestor_count);
        }
        model.bodies.push_back(body);
        model.body_frames.push_back({m["body_quat"].quaternion(b), m["body_pos"].vector(b), body.parent});
        model.inertials.push_back({m["body_iquat"].quaternion(b), m["body_ipos"].vector(b), m["body_mass"].real(b),
                                   m["body_inertia"].vector(b), body.tree});
    }
    for (int b = size_of(model.bodies) - 1; b > 0; --b) {
        Body& parent = model.bodies[model.bodies[b].parent];
        parent.end = std::max(parent.end, model.bodies[b].end);
    }
}

void import_attachments(const ModelArrays& m, Model& model) {
    for (int s = 0; s < m.count("nsite"); ++s) {
        model.sites.push_back(
            {m["site_size"].vector(s), shape_kind(m["site_type"].integer(s)), m["site_bodyid"].integer(s)});
    }
    const auto tracker = [&](const std::string& prefix, int id) {
        return Tracker{m[prefix + "bodyid"].integer(id), m[prefix + "mode"].integer(id),
                       m[prefix + "targetbodyid"].integer(id)};
    };
    for (int c = 0; c < m.count("ncam"); ++c) {
        Tracker& camera = model.cameras.emplace_back(tracker("cam_", c));
        camera.resolution = {m["cam_resolution"].real(c, 0), m["cam_resolution"].real(c, 1)};
        camera.sensor_size = {m["cam_sensorsize"].real(c, 0), m["cam_sensorsize"].real(c, 1)};
    }
    for (int l = 0; l < m.count("nlight"); ++l) model.lights.push_back(tracker("light_", l));
}

/// geom_fluid holds a switch, five coefficients, and the added mass and moments.
void import_fluid_ellipsoids(const ModelArrays& m, Model& model) {
    const Array& fluid = m["geom_fluid"];
    for (int g = 0; g < m.count("ngeom"); ++g) {
        if (!fluid.flag(g)) continue;
        Body& body = model.bodies.at(m["geom_bodyid"].integer(g));
        if (body.ellipsoid_count++ == 0) body.first_ellipsoid = size_of(model.fluid_ellipsoids);
        model.fluid_ellipsoids.push_back({.added_mass = fluid.vector(g, 6),
                                          .blunt_drag = fluid.real(g, 1),
                                          .added_moments = fluid.vector(g, 9),
                                          .slender_drag = fluid.real(g, 2),
                                          .angular_drag = fluid.real(g, 3),
                                          .kutta_lift = fluid.real(g, 4),
                                          .magnus_lift = fluid.real(g, 5),
                                          .geom = g});
    }
}

void import_trees(Model& model) {
    for (int b = 0; b < int(model.bodies.size()); ++b) {
        const Body& body = model.bodies[b];
        if (body.tree == NONE) continue;
        if (body.tree == int(model.trees.size())) {
            const Joint& joint = model.joints.at(body.first_joint);
            model.trees.push_back({.root = b,
                                   .free_dof = joint.kind == JOINT_FREE ? joint.dof + 3 : NONE,
                                   .first_dof = joint.dof,
                                   .end_of_dofs = model.dofs.at(joint.dof).end});
        } else {
            model.trees.at(body.tree).free_dof = NONE;
        }
        model.trees[body.tree].end = b + 1;
    }
}

/// The envelope of the inertia, with each tree padded to whole blocks.
void lay_out_inertia_blocks(Model& model) {
    Envelope& envelope = model.inertia_envelope;
    for (Tree& tree : model.trees) {
        const int first = envelope.blocks, count = divide_up(tree.end_of_dofs - tree.first_dof, QUAD);
        tree.index_offset = QUAD * first - tree.first_dof;
        for (int k = tree.first_dof; k < tree.end_of_dofs; k += QUAD) {
            const auto dofs = std::span(model.dofs).subspan(k, std::min(QUAD, tree.end_of_dofs - k));
            const int end = divide_up(std::ranges::max(dofs, {}, &Dof::end).end + tree.index_offset, QUAD);
            model.inertia_columns.push_back(
                {envelope.floats - BLOCK_FLOATS * envelope.blocks, end, first, first + count});
            envelope.floats += BLOCK_FLOATS * (end - envelope.blocks++);
        }
        envelope.largest_component = std::max(envelope.largest_component, count);
    }
}

void group_dofs(Body& body, const Model& model) {
    if (body.joint_count == 0) return;
    body.first_dof = model.joints.at(body.first_joint).dof;
    for (const Joint& joint : std::span(model.joints).subspan(body.first_joint, body.joint_count)) {
        const int first = joint.dof - body.first_dof;
        body.group_ends |= 1 << (first + dof_count(joint.kind) - 1);
        if (joint.kind == JOINT_FREE) body.group_ends |= 1 << (first + 2);
    }
}

/// The serial scan combines each body with its parent, one level of depth at a time. The parallel one is Sklansky's
/// (1960): in round r, a body whose depth has bit r takes the ancestor just above its block of 2^r levels.
void schedule_tree_scans(Model& model) {
    std::vector<std::vector<ScanStep>> serial, parallel;
    const auto add = [](auto& rounds, std::size_t round, ScanStep step) {
        rounds.resize(std::max(rounds.size(), round + 1));
        rounds[round].push_back(step);
    };
    std::vector<int> path;  // the ancestors of body b, without the world
    for (int b = 1; b < size_of(model.bodies); path.push_back(b++)) {
        while (!path.empty() && path.back() != model.bodies[b].parent) path.pop_back();
        const std::size_t depth = path.size();
        if (depth > 0) add(serial, depth - 1, {b, path.back()});
        for (std::size_t round = 0; depth >> round != 0; ++round) {
            if ((depth >> round & 1) != 0) add(parallel, round, {b, path[(depth >> round << round) - 1]});
        }
    }
    model.serial_scan.rounds = flatten(serial, model.serial_scan.steps);
    model.parallel_scan.rounds = flatten(parallel, model.parallel_scan.steps);
}

}  // namespace

FrameSource source_of(const ModelArrays& m, int object_type, int id) {
    switch (object_type) {
        case mjOBJ_BODY: return {FRAME_INERTIAL, id, id};
        case mjOBJ_GEOM: return {FRAME_GEOM, id, m["geom_bodyid"].integer(id)};
        case mjOBJ_SITE: return {FRAME_SITE, id, m["site_bodyid"].integer(id)};
        case mjOBJ_CAMERA: return {FRAME_CAMERA, id, m["cam_bodyid"].integer(id)};
        default: return {FRAME_BODY, id, id};
    }
}

Frame frame_of(const ModelArrays& arrays, FrameSource source) {
    const auto from = [&](const std::string& prefix) {
        return Frame{arrays[prefix + "quat"].quaternion(source.id), arrays[prefix + "pos"].vector(source.id),
                     source.body};
    };
    const vec4 identity{0, 0, 0, 1};
    const auto [row, column] = std::div(source.id, EQUALITY_FLOATS);
    switch (source.kind) {
        case FRAME_INERTIAL: return from("body_i");
        case FRAME_GEOM: return from("geom_");
        case FRAME_SITE: return from("site_");
        case FRAME_CAMERA: return from("cam_");
        case FRAME_ANCHOR: return {identity, arrays["eq_data"].vector(row, column), source.body};
        case FRAME_WELD:
            return {arrays["eq_data"].quaternion(row, column + 3), arrays["eq_data"].vector(row, column), source.body};
        default: return {identity, vec3(0.0f), source.body};
    }
}

void import_articulation(const ModelArrays& m, Model& model) {
    import_joints(m, model);
    import_dofs(m, model);
    import_inertia_sparsity(m["dof_parentid"], model);
    import_bodies(m, model);
    import_attachments(m, model);
    import_fluid_ellipsoids(m, model);
    import_trees(model);
    lay_out_inertia_blocks(model);
    for (Body& body : model.bodies) group_dofs(body, model);
    schedule_tree_scans(model);
}

}  // namespace trine::physics

// The kinematic trees: bodies, joints, dofs and actuators, and the schedules in which kernels walk them.
#include <algorithm>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(JOINT_FREE == mjJNT_FREE && JOINT_BALL == mjJNT_BALL && JOINT_SLIDE == mjJNT_SLIDE &&
              JOINT_HINGE == mjJNT_HINGE);

struct Range {
    float low = -UNBOUNDED, high = UNBOUNDED;
};

Range range_of(bool limited, const Array& ranges, int row) {
    return limited ? Range{ranges.real(row, 0), ranges.real(row, 1)} : Range{};
}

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

Actuator import_actuator(const ModelArrays& m, int a) {
    const bool clamps = m["actuator_ctrllimited"].flag(a) && !is_disabled(m, mjDSBL_CLAMPCTRL);
    const Range control = range_of(clamps, m["actuator_ctrlrange"], a);
    const Range force = range_of(m["actuator_forcelimited"].flag(a), m["actuator_forcerange"], a);
    const vec3 gain = m["actuator_gainprm"].vector(a);
    Actuator actuator{
        .gain = m["actuator_gaintype"].integer(a) == mjGAIN_AFFINE ? gain : vec3(gain.x, 0, 0),
        .control = a,
        .bias = m["actuator_biastype"].integer(a) == mjBIAS_AFFINE ? m["actuator_biasprm"].vector(a) : vec3(0.0f),
        .min_control = control.low,
        .max_control = control.high,
        .min_force = force.low,
        .max_force = force.high};
    std::ranges::copy(m["actuator_gear"].reals(a), actuator.gear);
    return actuator;
}

void import_joints(const ModelArrays& m, Model& model) {
    std::vector<std::vector<int>> driven_by(m.count("njnt"));
    for (int a = 0; a < m.count("nu") && !is_disabled(m, mjDSBL_ACTUATION); ++a) {
        driven_by.at(m["actuator_trnid"].integer(a)).push_back(a);
    }

    for (int j = 0; j < m.count("njnt"); ++j) {
        const int kind = m["jnt_type"].integer(j);
        const int qpos = m["jnt_qposadr"].integer(j);
        const int dof = m["jnt_dofadr"].integer(j);
        const bool limited = m["jnt_limited"].flag(j) && !is_disabled(m, mjDSBL_LIMIT | mjDSBL_CONSTRAINT);
        const bool force_limited = m["jnt_actfrclimited"].flag(j) && !driven_by[j].empty();
        const Range limits = range_of(limited, m["jnt_range"], j);
        const Range force = range_of(force_limited, m["jnt_actfrcrange"], j);
        const float margin = m["jnt_margin"].real(j);
        model.joints.push_back({.anchor = kind == JOINT_FREE ? vec3(0.0f) : m["jnt_pos"].vector(j),
                                .kind = kind,
                                .axis = m["jnt_axis"].vector(j),
                                .reference = m["qpos0"].real(qpos),
                                .qpos = qpos,
                                .dof = dof,
                                .first_actuator = int(model.actuators.size()),
                                .actuator_count = int(driven_by[j].size()),
                                .stiffness = is_disabled(m, mjDSBL_SPRING) ? 0 : m["jnt_stiffness"].real(j),
                                .min_force = force.low,
                                .max_force = force.high,
                                .inverse_weight = m["dof_invweight0"].real(dof),
                                .low = limits.low + margin,
                                .high = limits.high - margin,
                                .limit = softness_of(row_of<mjNREF>(m["jnt_solref"], j),
                                                     row_of<mjNIMP>(m["jnt_solimp"], j), model.timestep)});
        if (limited && kind == JOINT_BALL) model.limited_balls.push_back(j);
        for (const int a : driven_by[j]) model.actuators.push_back(import_actuator(m, a));
    }
    model.qpos_spring.assign(m["qpos_spring"].values.begin(), m["qpos_spring"].values.end());
}

void import_dofs(const ModelArrays& m, Model& model) {
    const bool implicit = model.integrator == Integrator::implicit_fast || !is_disabled(m, mjDSBL_EULERDAMP);
    const bool rubs = !is_disabled(m, mjDSBL_FRICTIONLOSS | mjDSBL_CONSTRAINT);
    for (int k = 0; k < m.count("nv"); ++k) {
        const int j = m["dof_jntid"].integer(k);
        const Joint& joint = model.joints.at(j);
        const float damping = is_disabled(m, mjDSBL_DAMPER) ? 0 : m["dof_damping"].real(k);
        model.dofs.push_back(
            {.end = k + 1,
             .body = m["dof_bodyid"].integer(k),
             .tree = m["dof_treeid"].integer(k),
             .joint = j,
             .slides = int(joint.kind == JOINT_SLIDE || (joint.kind == JOINT_FREE && k < joint.dof + 3)),
             .armature = m["dof_armature"].real(k),
             .damping = damping,
             .implicit_damping = implicit ? float(model.timestep) * damping : 0,
             .friction_loss = rubs ? m["dof_frictionloss"].real(k) : 0});
    }
}

/// The sparsity of the inertia: each dof's descendants, its ancestors, and the order of elimination.
void link_dofs(const Array& parents, Model& model) {
    std::vector<Dof>& dofs = model.dofs;
    const int count = int(dofs.size());
    for (int k = count - 1; k >= 0; --k) {
        const int parent = parents.integer(k);
        if (parent != NONE) dofs.at(parent).end = std::max(dofs.at(parent).end, dofs[k].end);
    }

    std::vector<std::vector<InertiaEntry>> levels;
    int entries = 0;
    for (int k = 0; k < count; ++k) {
        dofs[k].column = entries;
        entries += dofs[k].end - k;
        dofs[k].first_link = int(model.links.size());
        for (int j = k; j != NONE; j = parents.integer(j)) {
            model.links.insert(model.links.begin() + dofs[k].first_link, {j, dofs[j].column + k - j});
        }
        dofs[k].link_count = int(model.links.size()) - dofs[k].first_link;

        levels.resize(std::max<std::size_t>(levels.size(), dofs[k].link_count));
        for (const Link link : std::span(model.links).subspan(dofs[k].first_link)) {
            levels[dofs[k].link_count - 1].push_back({k, link.dof, link.entry});
        }
    }
    std::ranges::reverse(levels);
    model.entry_levels = flatten(levels, model.entries);
}

void import_bodies(const ModelArrays& m, Model& model) {
    for (int b = 0; b < m.count("nbody"); ++b) {
        Body body{.quat = m["body_quat"].quaternion(b),
                  .pos = m["body_pos"].vector(b),
                  .parent = m["body_parentid"].integer(b),
                  .first_joint = m["body_jntadr"].integer(b),
                  .joint_count = m["body_jntnum"].integer(b),
                  .mocap = m["body_mocapid"].integer(b),
                  .tree = m["body_treeid"].integer(b),
                  .inverse_weight = m["body_invweight0"].real(b)};
        if (const int own = m["body_dofnum"].integer(b); own > 0) {
            const Dof& last = model.dofs.at(m["body_dofadr"].integer(b) + own - 1);
            std::tie(body.first_link, body.link_count) = std::pair(last.first_link, last.link_count);
        } else if (b > 0) {
            const Body& parent = model.bodies.at(body.parent);
            std::tie(body.first_link, body.link_count) = std::pair(parent.first_link, parent.link_count);
        }
        model.bodies.push_back(body);
        model.inertials.push_back({m["body_iquat"].quaternion(b), m["body_ipos"].vector(b), m["body_mass"].real(b),
                                   m["body_inertia"].vector(b), body.tree});
    }
}

void import_trees(Model& model) {
    for (int b = 0; b < int(model.bodies.size()); ++b) {
        const Body& body = model.bodies[b];
        if (body.tree == NONE) continue;
        if (body.tree == int(model.trees.size())) {
            const Joint& joint = model.joints.at(body.first_joint);
            model.trees.push_back({b, b + 1, joint.kind == JOINT_FREE ? joint.dof + 3 : NONE});
        } else {
            model.trees.at(body.tree) = {model.trees[body.tree].root, b + 1, NONE};
        }
    }
}

void schedule_branches(Model& model) {
    std::vector<std::vector<Branch>> levels;
    std::vector<std::size_t> depths(model.bodies.size());
    for (int b = 1; b < int(model.bodies.size()); ++b) {
        const Body& body = model.bodies[b];
        Branch branch{b, body.parent, body.joint_count > 0 ? model.joints[body.first_joint].dof : 0, 0};
        for (int j = body.first_joint; j < body.first_joint + body.joint_count; ++j) {
            const Joint& joint = model.joints[j];
            const int first = joint.dof - branch.first_dof;
            branch.group_ends |= 1 << (first + dof_count(joint.kind) - 1);
            if (joint.kind == JOINT_FREE) branch.group_ends |= 1 << (first + 2);
        }
        depths[b] = depths[body.parent] + 1;
        levels.resize(std::max(levels.size(), depths[b]));
        levels[depths[b] - 1].push_back(branch);
    }
    model.branch_levels = flatten(levels, model.branches);
}

}  // namespace

void import_articulation(const ModelArrays& m, Model& model) {
    import_joints(m, model);
    import_dofs(m, model);
    link_dofs(m["dof_parentid"], model);
    import_bodies(m, model);
    import_trees(model);
    schedule_branches(model);
}

}  // namespace trine::physics

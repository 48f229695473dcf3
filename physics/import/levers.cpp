// The coordinates: every dof, then tendons, the limits of ball joints, and equalities.
#include <algorithm>
#include <numeric>
#include <set>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

void set_limit(const ModelArrays& m, bool limited, const Array& ranges, const Array& margins, int id,
               Coordinate& coordinate) {
    const Range range = range_of(limited && !is_disabled(m, mjDSBL_LIMIT | mjDSBL_CONSTRAINT), ranges, id);
    coordinate.margin = margins.real(id);
    coordinate.low = range.low + coordinate.margin;
    coordinate.high = range.high - coordinate.margin;
    // A coordinate has one row for both limits, so margins that overlap meet in the middle.
    if (coordinate.low > coordinate.high) coordinate.low = coordinate.high = (range.low + range.high) / 2;
}

void set_friction(const ModelArrays& m, const Array& losses, const Array& solimp, int id, Coordinate& coordinate) {
    coordinate.friction_loss = is_disabled(m, mjDSBL_FRICTIONLOSS | mjDSBL_CONSTRAINT) ? 0 : losses.real(id);
    coordinate.friction_impedance = float(std::clamp(solimp(id), mjMINIMP, mjMAXIMP));
}

Coordinate joint_limit(const ModelArrays& m, int j, bool limited, const Model& model) {
    Coordinate coordinate = free_coordinate();
    set_limit(m, limited, m["jnt_range"], m["jnt_margin"], j, coordinate);
    coordinate.inverse_weight = m["dof_invweight0"].real(model.joints[j].dof);
    coordinate.softness = softness_of(m["jnt_solref"], m["jnt_solimp"], j, model.timestep);
    return coordinate;
}

void add_dofs(const ModelArrays& m, Model& model) {
    for (int k = 0; k < size_of(model.dofs); ++k) {
        const int j = model.dofs[k].joint;
        const bool scalar = dof_count(model.joints[j].kind) == 1;
        Coordinate coordinate = joint_limit(m, j, scalar && m["jnt_limited"].flag(j), model);
        coordinate.inverse_weight = m["dof_invweight0"].real(k);
        set_friction(m, m["dof_frictionloss"], m["dof_solimp"], k, coordinate);
        Range force = range_of(scalar && m["jnt_actfrclimited"].flag(j), m["jnt_actfrcrange"], j);
        if (is_disabled(m, mjDSBL_ACTUATION) || m.count("nu") == 0) force = {0, 0};
        coordinate.min_force = force.low;
        coordinate.max_force = force.high;
        model.coordinates.push_back(coordinate);
    }
}

void add_ball_limits(const ModelArrays& m, Model& model) {
    for (int j = 0; j < size_of(model.joints); ++j) {
        if (model.joints[j].kind != JOINT_BALL || !m["jnt_limited"].flag(j)) continue;
        Coordinate coordinate = joint_limit(m, j, true, model);
        coordinate.low = -UNBOUNDED;
        add_lever(model, {.kind = LEVER_BALL_ANGLE, .a = j}, coordinate, {model.joints[j].dof + 2});
    }
}

// Both of these add a tendon's spans, and return the ends of the chains that move it.

std::vector<int> add_fixed_spans(const ModelArrays& m, int first, int end, Model& model) {
    std::vector<int> dofs;
    for (int w = first; w < end; ++w) {
        dofs.push_back(model.joints.at(m["wrap_objid"].integer(w)).dof);
        model.spans.push_back({.from = dofs.back(), .scale = m["wrap_prm"].real(w)});
    }
    return dofs;
}

/// A path is sites, with at most one obstacle between two. A pulley starts a new branch, and divides its length.
std::vector<int> add_spatial_spans(const ModelArrays& m, int first, int end, Model& model) {
    std::vector<int> frames;
    Span span{.from = NONE, .scale = 1, .obstacle = NONE, .side = NONE};
    for (int w = first; w < end; ++w) {
        const int type = m["wrap_type"].integer(w), id = m["wrap_objid"].integer(w);
        if (type == mjWRAP_PULLEY) {
            span.from = NONE;
            span.scale = 1 / m["wrap_prm"].real(w);
        } else if (type == mjWRAP_SITE) {
            span.to = frames.emplace_back(add_frame(model, frame_of(m, mjOBJ_SITE, id)));
            if (span.from != NONE) model.spans.push_back(span);
            span = {.from = span.to, .scale = span.scale, .obstacle = NONE, .side = NONE};
        } else {
            const int side = m["wrap_prm"].integer(w);
            span.obstacle = frames.emplace_back(add_frame(model, frame_of(m, mjOBJ_GEOM, id)));
            span.side = side >= 0 ? add_frame(model, frame_of(m, mjOBJ_SITE, side)) : NONE;
            span.radius = m["geom_size"].real(id);
            span.is_cylinder = int(type == mjWRAP_CYLINDER);
        }
    }
    return ends_of_frames(model, frames);
}

void add_tendon(const ModelArrays& m, int t, Model& model) {
    const int first = m["tendon_adr"].integer(t), end = first + m["tendon_num"].integer(t);
    const bool fixed = m["wrap_type"].integer(first) == mjWRAP_JOINT;
    Lever lever{.kind = fixed ? LEVER_FIXED_TENDON : LEVER_SPATIAL_TENDON,
                .a = size_of(model.spans),
                .stiffness = is_disabled(m, mjDSBL_SPRING) ? 0 : m["tendon_stiffness"].real(t),
                .damping = is_disabled(m, mjDSBL_DAMPER) ? 0 : m["tendon_damping"].real(t),
                .slack_low = m["tendon_lengthspring"].real(t, 0),
                .slack_high = m["tendon_lengthspring"].real(t, 1)};
    const std::vector<int> ends = (fixed ? add_fixed_spans : add_spatial_spans)(m, first, end, model);
    lever.b = size_of(model.spans);

    Coordinate coordinate = free_coordinate();
    set_limit(m, m["tendon_limited"].flag(t), m["tendon_range"], m["tendon_margin"], t, coordinate);
    set_friction(m, m["tendon_frictionloss"], m["tendon_solimp_fri"], t, coordinate);
    coordinate.inverse_weight = m["tendon_invweight0"].real(t);
    coordinate.softness = softness_of(m["tendon_solref_lim"], m["tendon_solimp_lim"], t, model.timestep);
    add_lever(model, lever, coordinate, ends);
}

Coordinate equality(const ModelArrays& m, int e, int rows, const Model& model) {
    Coordinate coordinate = free_coordinate();
    coordinate.first_sibling = size_of(model.coordinates);
    coordinate.sibling_count = rows;
    coordinate.softness = softness_of(m["eq_solref"], m["eq_solimp"], e, model.timestep);
    return coordinate;
}

/// Of two joints or two tendons.
void add_coupling(const ModelArrays& m, int e, bool of_tendons, Model& model) {
    Coordinate coordinate = equality(m, e, 1, model);
    std::vector<int> ends;
    const auto side = [&](int id) -> std::pair<int, float> {
        if (id < 0) return {NONE, 0};
        const int index = of_tendons ? size_of(model.dofs) + id : model.joints.at(id).dof;
        coordinate.inverse_weight += model.coordinates.at(index).inverse_weight;
        if (!of_tendons) return {ends.emplace_back(index), model.joints[id].reference};
        const Lever& tendon = model.levers[id];
        for (const Arm& arm : std::span(model.arms).subspan(tendon.first_arm, tendon.arm_count))
            ends.push_back(arm.dof);
        return {index, m["tendon_length0"].real(id)};
    };

    Coupling coupling{};
    std::tie(coupling.a, coupling.reference_a) = side(m["eq_obj1id"].integer(e));
    std::tie(coupling.b, coupling.reference_b) = side(m["eq_obj2id"].integer(e));
    std::copy_n(m["eq_data"].reals(e).begin(), std::size(coupling.coefficients), coupling.coefficients);
    add_lever(model, {.kind = LEVER_COUPLING, .a = size_of(model.couplings)}, coordinate, ends);
    model.couplings.push_back(coupling);
}

/// Between bodies, eq_data holds a connect's anchor in the first and then in the second. For a weld it holds
/// the anchor in the second, the same frame in the first, and a scale for the rotation's error.
void add_gap(const ModelArrays& m, int e, bool weld, Model& model) {
    const Array& data = m["eq_data"];
    const int first = m["eq_obj1id"].integer(e), second = m["eq_obj2id"].integer(e);
    const vec4 unturned{0, 0, 0, 1};
    Frame a{weld ? data.quaternion(e, 6) : unturned, data.vector(e, weld ? 3 : 0), first};
    Frame b{unturned, data.vector(e, weld ? 0 : 3), second};
    if (m["eq_objtype"].integer(e) == mjOBJ_SITE)
        std::tie(a, b) = std::pair(frame_of(m, mjOBJ_SITE, first), frame_of(m, mjOBJ_SITE, second));

    const std::vector<int> frames{add_frame(model, a), add_frame(model, b)};
    Coordinate coordinate = equality(m, e, weld ? 6 : 3, model);
    for (int row = 0; row < coordinate.sibling_count; ++row) {
        const vec3 axis(float(row % 3 == 0), float(row % 3 == 1), float(row % 3 == 2));
        Lever lever{.kind = LEVER_GAP, .a = frames[0], .b = frames[1]};
        (row < 3 ? lever.linear : lever.angular) = row < 3 ? axis : data.real(e, 10) * axis;
        coordinate.inverse_weight =
            m["body_invweight0"].real(a.body, row / 3) + m["body_invweight0"].real(b.body, row / 3);
        add_lever(model, lever, coordinate, ends_of_frames(model, frames));
    }
}

}  // namespace

Coordinate free_coordinate() {
    return {.low = -UNBOUNDED, .high = UNBOUNDED, .min_force = -UNBOUNDED, .max_force = UNBOUNDED};
}

std::vector<int> ends_of_frames(const Model& model, const std::vector<int>& frames) {
    std::vector<int> ends;
    for (const int frame : frames) {
        const Body& body = model.bodies.at(model.frames[frame].body);
        if (body.link_count > 0) ends.push_back(model.links[body.first_link + body.link_count - 1].dof);
    }
    return ends;
}

int add_lever(Model& model, Lever lever, const Coordinate& coordinate, const std::vector<int>& ends) {
    std::set<int> dofs;
    for (const int end : ends) {
        const Dof& dof = model.dofs.at(end);
        for (const Link& link : std::span(model.links).subspan(dof.first_link, dof.link_count)) dofs.insert(link.dof);
    }
    lever.first_arm = size_of(model.arms);
    lever.arm_count = int(dofs.size());
    for (const int dof : dofs) model.arms.push_back({size_of(model.levers), dof});
    model.levers.push_back(lever);
    model.coordinates.push_back(coordinate);
    return size_of(model.coordinates) - 1;
}

void import_levers(const ModelArrays& m, Model& model) {
    add_dofs(m, model);
    model.tendon_count = m.count("ntendon");
    for (int t = 0; t < model.tendon_count; ++t) add_tendon(m, t, model);
    add_ball_limits(m, model);
    for (int e = 0; e < m.count("neq") && !is_disabled(m, mjDSBL_EQUALITY | mjDSBL_CONSTRAINT); ++e) {
        const int type = m["eq_type"].integer(e);
        if (!m["eq_active0"].flag(e)) continue;
        if (type == mjEQ_CONNECT || type == mjEQ_WELD) add_gap(m, e, type == mjEQ_WELD, model);
        if (type == mjEQ_JOINT || type == mjEQ_TENDON) add_coupling(m, e, type == mjEQ_TENDON, model);
    }
}

void index_arms_by_dof(Model& model) {
    std::vector<int> order(model.arms.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int arm) { return model.arms[arm].dof; });
    for (const int arm : order) {
        Dof& dof = model.dofs[model.arms[arm].dof];
        if (dof.arm_count++ == 0) dof.first_arm = size_of(model.arms_by_dof);
        model.arms_by_dof.push_back({model.arms[arm].lever, arm});
    }
}

}  // namespace trine::physics

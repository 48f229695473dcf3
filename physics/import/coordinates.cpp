// The scalar coordinates: every dof, then tendons, the limits of ball joints, and equalities.
#include <algorithm>
#include <numeric>
#include <set>

#include "foundation/assert.h"
#include "physics/import/parts.h"

namespace trine::physics {
namespace {

using namespace kernel;

void set_limit(const ModelArrays& m, bool limited, Range range, float margin, Coordinate& coordinate) {
    coordinate.margin = margin;
    coordinate.is_limited = int(limited && !is_disabled(m, mjDSBL_LIMIT | mjDSBL_CONSTRAINT));
    if (coordinate.is_limited != 0) coordinate = with_range(coordinate, range.low, range.high);
}

void set_force_range(bool limited, const Array& ranges, int id, Coordinate& coordinate) {
    const Range range = range_of(limited, ranges, id);
    coordinate.limits_force = int(limited);
    coordinate.min_force = range.low;
    coordinate.max_force = range.high;
}

/// Call it after setting the limit's sol_params.
void set_friction(const ModelArrays& m, float loss, const SolParams& sol_params, Coordinate& coordinate) {
    coordinate.friction_loss = is_disabled(m, mjDSBL_FRICTIONLOSS | mjDSBL_CONSTRAINT) ? 0 : loss;
    coordinate.friction_impedance = sol_params.dmin;
    coordinate.sol_params.friction_damping = sol_params.damping;
}

/// A ball joint has only an upper limit, on its angle.
Coordinate joint_limit(const ModelArrays& m, int j, bool limited) {
    Coordinate coordinate = unconstrained_coordinate();
    Range range = range_of(true, m["jnt_range"], j);
    if (m["jnt_type"].integer(j) == JOINT_BALL) range.low = -UNBOUNDED;
    set_limit(m, limited, range, m["jnt_margin"].real(j), coordinate);
    coordinate.sol_params = sol_params_of(m, "jnt_solref", "jnt_solimp", j);
    return coordinate;
}

void add_dofs(const ModelArrays& m, Model& model) {
    const bool is_actuated = !is_disabled(m, mjDSBL_ACTUATION) && m.count("nactuator") > 0;
    for (int k = 0; k < size_of(model.dofs); ++k) {
        const int j = model.dofs[k].joint;
        const bool scalar = dof_count(model.joints[j].kind) == 1;
        Coordinate coordinate = joint_limit(m, j, scalar && m["jnt_limited"].flag(j));
        set_friction(m, m["dof_frictionloss"].real(k), sol_params_of(m, "dof_solref", "dof_solimp", k), coordinate);
        set_force_range(is_actuated && scalar && m["jnt_actfrclimited"].flag(j), m["jnt_actfrcrange"], j, coordinate);
        if (!is_actuated) coordinate.min_force = coordinate.max_force = 0;
        model.coordinates.push_back(coordinate);
        model.inverse_weights.push_back(m["dof_invweight0"].real(k));
    }
}

void add_ball_limits(const ModelArrays& m, Model& model) {
    for (int j = 0; j < size_of(model.joints); ++j) {
        if (model.joints[j].kind != JOINT_BALL || !m["jnt_limited"].flag(j)) continue;
        const int dof = model.joints[j].dof;
        add_derived_coordinate(model, {.kind = DERIVED_BALL_ANGLE, .a = j}, joint_limit(m, j, true),
                               model.inverse_weights.at(dof), {dof + 2});
    }
}

// Both of these add a tendon's segments, and return the deepest dofs that move it.

std::vector<int> add_fixed_segments(const ModelArrays& m, int first, int end, Model& model) {
    std::vector<int> dofs;
    for (int w = first; w < end; ++w) {
        dofs.push_back(model.joints.at(m["wrap_objid"].integer(w)).dof);
        model.tendon_segments.push_back({.from = dofs.back(), .scale = m["wrap_prm"].real(w)});
    }
    return dofs;
}

/// A path is a list of sites, with at most one wrapping geom between two. A pulley starts a new branch, and divides its
/// length.
std::vector<int> add_spatial_segments(const ModelArrays& m, int first, int end, Model& model) {
    std::vector<int> frames;
    TendonSegment segment{.from = NONE, .scale = 1, .wrap_geom = NONE, .side = NONE};
    for (int w = first; w < end; ++w) {
        const int type = m["wrap_type"].integer(w), id = m["wrap_objid"].integer(w);
        if (type == mjWRAP_PULLEY) {
            segment.from = NONE;
            segment.scale = 1 / m["wrap_prm"].real(w);
        } else if (type == mjWRAP_SITE) {
            segment.to = frames.emplace_back(add_frame(m, mjOBJ_SITE, id, model));
            if (segment.from != NONE) model.tendon_segments.push_back(segment);
            segment = {.from = segment.to, .scale = segment.scale, .wrap_geom = NONE, .side = NONE};
        } else {
            const int side = m["wrap_prm"].integer(w);
            segment.wrap_geom = frames.emplace_back(add_frame(m, mjOBJ_GEOM, id, model));
            segment.side = side >= 0 ? add_frame(m, mjOBJ_SITE, side, model) : NONE;
            segment.is_cylinder = int(type == mjWRAP_CYLINDER);
        }
    }
    return last_dofs_of_frames(model, frames);
}

void add_tendon(const ModelArrays& m, int t, Model& model) {
    const int first = m["tendon_adr"].integer(t), end = first + m["tendon_num"].integer(t);
    const bool fixed = m["wrap_type"].integer(first) == mjWRAP_JOINT;
    DerivedCoordinate derived{.kind = fixed ? DERIVED_FIXED_TENDON : DERIVED_SPATIAL_TENDON,
                              .a = size_of(model.tendon_segments),
                              .stiffness = is_disabled(m, mjDSBL_SPRING) ? 0 : m["tendon_stiffness"].real(t),
                              .damping = is_disabled(m, mjDSBL_DAMPER) ? 0 : m["tendon_damping"].real(t),
                              .springlength_low = m["tendon_lengthspring"].real(t, 0),
                              .springlength_high = m["tendon_lengthspring"].real(t, 1)};
    const std::vector<int> last_dofs = (fixed ? add_fixed_segments : add_spatial_segments)(m, first, end, model);
    derived.b = size_of(model.tendon_segments);

    Coordinate coordinate = unconstrained_coordinate();
    set_limit(m, m["tendon_limited"].flag(t), range_of(true, m["tendon_range"], t), m["tendon_margin"].real(t),
              coordinate);
    set_force_range(m["tendon_actfrclimited"].flag(t), m["tendon_actfrcrange"], t, coordinate);
    coordinate.sol_params = sol_params_of(m, "tendon_solref_lim", "tendon_solimp_lim", t);
    set_friction(m, m["tendon_frictionloss"].real(t), sol_params_of(m, "tendon_solref_fri", "tendon_solimp_fri", t),
                 coordinate);
    add_derived_coordinate(model, derived, coordinate, m["tendon_invweight0"].real(t), last_dofs);
}

Coordinate equality(const ModelArrays& m, int e, int rows, const Model& model) {
    Coordinate coordinate = unconstrained_coordinate();
    coordinate.first_equality_row = size_of(model.coordinates);
    coordinate.equality_rows = rows;
    coordinate.sol_params = sol_params_of(m, "eq_solref", "eq_solimp", e);
    coordinate.equality = e;
    return coordinate;
}

/// A joint equality or a tendon equality.
void add_coupling(const ModelArrays& m, int e, bool of_tendons, Model& model) {
    std::vector<int> last_dofs;
    float inverse_weight = 0;
    const auto coordinate_of = [&](int id) {
        if (id < 0) return NONE;
        const int index = of_tendons ? size_of(model.dofs) + id : model.joints.at(id).dof;
        inverse_weight += model.inverse_weights.at(index);
        if (!of_tendons) return last_dofs.emplace_back(index);
        const DerivedCoordinate& tendon = model.derived_coordinates[id];
        for (const JacobianEntry& entry :
             std::span(model.jacobian_entries).subspan(tendon.first_nonzero, tendon.nonzero_count))
            last_dofs.push_back(entry.dof);
        return index;
    };
    const DerivedCoordinate derived{.kind = DERIVED_COUPLING,
                                    .a = coordinate_of(m["eq_obj1id"].integer(e)),
                                    .b = coordinate_of(m["eq_obj2id"].integer(e))};
    add_derived_coordinate(model, derived, equality(m, e, 1, model), inverse_weight, last_dofs);
}

/// Between bodies, eq_data holds a connect's anchor in the first and then in the second. For a weld it holds
/// the anchor in the second, the same frame in the first, and a scale for the rotation's error.
void add_connect_or_weld(const ModelArrays& m, int e, bool weld, Model& model) {
    const Array& data = m["eq_data"];
    const int first = m["eq_obj1id"].integer(e), second = m["eq_obj2id"].integer(e);
    FrameSource a{weld ? FRAME_WELD : FRAME_ANCHOR, EQUALITY_FLOATS * e + (weld ? 3 : 0), first};
    FrameSource b{FRAME_ANCHOR, EQUALITY_FLOATS * e + (weld ? 0 : 3), second};
    if (m["eq_objtype"].integer(e) == mjOBJ_SITE)
        std::tie(a, b) = std::pair(source_of(m, mjOBJ_SITE, first), source_of(m, mjOBJ_SITE, second));

    const std::vector<int> frames{add_frame(m, a, model), add_frame(m, b, model)};
    const Coordinate coordinate = equality(m, e, weld ? 6 : 3, model);
    for (int row = 0; row < coordinate.equality_rows; ++row) {
        const vec3 axis(float(row % 3 == 0), float(row % 3 == 1), float(row % 3 == 2));
        DerivedCoordinate derived{.kind = DERIVED_CONNECT_OR_WELD, .a = frames[0], .b = frames[1]};
        (row < 3 ? derived.linear : derived.angular) = row < 3 ? axis : data.real(e, TORQUE_SCALE) * axis;
        const float inverse_weight =
            m["body_invweight0"].real(a.body, row / 3) + m["body_invweight0"].real(b.body, row / 3);
        add_derived_coordinate(model, derived, coordinate, inverse_weight, last_dofs_of_frames(model, frames));
    }
}

}  // namespace

Coordinate unconstrained_coordinate() {
    return {.low = -UNBOUNDED, .high = UNBOUNDED, .min_force = -UNBOUNDED, .max_force = UNBOUNDED};
}

std::vector<int> last_dofs_of_frames(const Model& model, const std::vector<int>& frames) {
    std::vector<int> last_dofs;
    for (const int frame : frames) {
        const Body& body = model.bodies.at(model.frames[frame].body);
        if (body.ancestor_count > 0)
            last_dofs.push_back(model.ancestors[body.first_ancestor + body.ancestor_count - 1].dof);
    }
    return last_dofs;
}

int add_derived_coordinate(Model& model, DerivedCoordinate derived, const Coordinate& coordinate, float inverse_weight,
                           const std::vector<int>& last_dofs) {
    TRINE_ASSERT(model.coordinates.size() == model.dofs.size() + model.derived_coordinates.size());
    std::set<int> dofs;
    for (const int end : last_dofs) {
        const Dof& dof = model.dofs.at(end);
        for (const Ancestor& ancestor : std::span(model.ancestors).subspan(dof.first_ancestor, dof.ancestor_count))
            dofs.insert(ancestor.dof);
    }
    derived.first_nonzero = size_of(model.jacobian_entries);
    derived.nonzero_count = int(dofs.size());
    for (const int dof : dofs) model.jacobian_entries.push_back({size_of(model.derived_coordinates), dof});
    model.derived_coordinates.push_back(derived);
    model.coordinates.push_back(coordinate);
    model.inverse_weights.push_back(inverse_weight);
    return size_of(model.coordinates) - 1;
}

void import_coordinates(const ModelArrays& m, Model& model) {
    add_dofs(m, model);
    model.tendon_count = m.count("ntendon");
    for (int t = 0; t < model.tendon_count; ++t) add_tendon(m, t, model);
    add_ball_limits(m, model);
    import_equalities(m, true, model);
}

void import_equalities(const ModelArrays& m, bool active, Model& model) {
    for (int e = 0; e < m.count("neq") && !is_disabled(m, mjDSBL_EQUALITY | mjDSBL_CONSTRAINT); ++e) {
        const int type = m["eq_type"].integer(e);
        if (m["eq_active0"].flag(e) != active) continue;
        if (type == mjEQ_CONNECT || type == mjEQ_WELD) add_connect_or_weld(m, e, type == mjEQ_WELD, model);
        if (type == mjEQ_JOINT || type == mjEQ_TENDON) add_coupling(m, e, type == mjEQ_TENDON, model);
    }
}

void index_jacobian_by_dof(Model& model) {
    std::vector<int> order(model.jacobian_entries.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int entry) { return model.jacobian_entries[entry].dof; });
    for (const int entry : order) {
        Dof& dof = model.dofs[model.jacobian_entries[entry].dof];
        if (dof.nonzero_count++ == 0) dof.first_nonzero = size_of(model.jacobian_by_dof);
        model.jacobian_by_dof.push_back({model.jacobian_entries[entry].derived, entry});
    }
}

}  // namespace trine::physics

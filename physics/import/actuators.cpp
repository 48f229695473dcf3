// Actuators: each one's transmission, as a coordinate, and its gain, bias and dynamics.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "physics/import/parts.h"
#include "physics/layout.h"

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(DYNAMICS_INTEGRATOR == mjDYN_INTEGRATOR && DYNAMICS_FILTER == mjDYN_FILTER &&
              DYNAMICS_EXACT_FILTER == mjDYN_FILTEREXACT && DYNAMICS_MUSCLE == mjDYN_MUSCLE);

/// A hinge, a slide or a tendon is a coordinate already. Other transmissions get a derived one, which holds their gear.
int coordinate_of(const ModelArrays& m, int a, Model& model) {
    const int type = m["actuator_trntype"].integer(a), id = m["actuator_trnid"].integer(a);
    if (type == mjTRN_BODY) return NONE;
    if (type == mjTRN_TENDON) return size_of(model.dofs) + id;

    DerivedCoordinate derived{.linear = m["actuator_gear"].vector(a), .angular = m["actuator_gear"].vector(a, 3)};
    if (type != mjTRN_SITE) {
        const Joint& joint = model.joints.at(id);
        if (dof_count(joint.kind) == 1) return joint.dof;
        if (joint.kind == JOINT_BALL) derived.angular = derived.linear;
        derived.kind = type == mjTRN_JOINT ? DERIVED_JOINT : DERIVED_JOINT_IN_PARENT;
        derived.a = id;
        return add_derived_coordinate(model, derived, unconstrained_coordinate(),
                                      {joint.dof + dof_count(joint.kind) - 1});
    }

    const int reference = m["actuator_trnid"].integer(a, 1);
    derived.kind = reference < 0 ? DERIVED_SITE : DERIVED_SITE_TO_REFSITE;
    derived.a = derived.b = add_frame(model, frame_of(m, mjOBJ_SITE, id));
    if (reference >= 0) {
        derived.b = add_frame(model, frame_of(m, mjOBJ_SITE, reference));
        derived.common_ancestors =
            count_common_ancestors(model, model.frames[derived.a].body, model.frames[derived.b].body);
    }
    return add_derived_coordinate(model, derived, unconstrained_coordinate(),
                                  last_dofs_of_frames(model, {derived.a, derived.b}));
}

/// The parameters are range (two), force, scale, lmin, lmax, vmax, fpmax and fvmax.
int add_muscle(const ModelArrays& m, const Array& parameters, int a, Model& model) {
    const auto at_least_tiny = [](double x) { return std::max(x, mjMINVAL); };
    const Array& travel = m["actuator_lengthrange"];
    const double optimal_length =
        at_least_tiny((travel(a, 1) - travel(a, 0)) / at_least_tiny(parameters(a, 1) - parameters(a, 0)));
    const double force =
        parameters(a, 2) >= 0 ? parameters(a, 2) : parameters(a, 3) / at_least_tiny(m["actuator_acc0"](a));
    model.muscles.push_back({.length_offset = float(parameters(a, 0) - travel(a, 0) / optimal_length),
                             .length_scale = float(1 / optimal_length),
                             .speed_scale = float(1 / at_least_tiny(optimal_length * parameters(a, 6))),
                             .peak_force = float(force),
                             .min_length = parameters.real(a, 4),
                             .max_length = parameters.real(a, 5),
                             .fpmax = parameters.real(a, 7),
                             .fvmax = parameters.real(a, 8)});
    return size_of(model.muscles) - 1;
}

bool is_enabled(const ModelArrays& m, int a) {
    constexpr int groups = 31;
    const int group = m["actuator_group"].integer(a);
    const bool switched_off = group >= 0 && group < groups && (m.count("opt.disableactuator") >> group & 1) != 0;
    return !switched_off && !is_disabled(m, mjDSBL_ACTUATION);
}

/// The period of the actuator's length, or zero. As in MuJoCo, only a plain or integrating position servo has one, on a
/// ball joint or on the rotation between two sites.
float period_of(const Actuator& actuator, const Model& model) {
    const bool servo = actuator.gain.x == -actuator.bias.y && actuator.gain.y == 0 && actuator.gain.z == 0 &&
                       actuator.gain_muscle == NONE;
    if (!servo || actuator.dynamics > DYNAMICS_INTEGRATOR || actuator.coordinate < size_of(model.dofs)) return 0;
    const DerivedCoordinate& derived = model.derived_coordinates[actuator.coordinate - size_of(model.dofs)];
    const bool geared = derived.kind == DERIVED_JOINT || derived.kind == DERIVED_JOINT_IN_PARENT;
    const bool turns = geared ? model.joints[derived.a].kind == JOINT_BALL
                              : derived.kind == DERIVED_SITE_TO_REFSITE && dot(derived.linear, derived.linear) == 0;
    return turns ? 2 * std::numbers::pi_v<float> * std::sqrt(dot(derived.angular, derived.angular)) : 0;
}

Actuator import_actuator(const ModelArrays& m, int a, Model& model) {
    const int gain_type = m["actuator_gaintype"].integer(a), bias_type = m["actuator_biastype"].integer(a);
    const ActuatorTerms terms{gain_type == mjGAIN_AFFINE ? vec3(1.0f) : vec3(1, 0, 0),
                              vec3(float(bias_type == mjBIAS_AFFINE))};
    model.actuator_terms.push_back(terms);

    const bool clamps = m["actuator_ctrllimited"].flag(a) && !is_disabled(m, mjDSBL_CLAMPCTRL);
    const Range control = range_of(clamps, m["actuator_ctrlrange"], a);
    const Range force = range_of(m["actuator_forcelimited"].flag(a), m["actuator_forcerange"], a);
    const Range activation = range_of(m["actuator_actlimited"].flag(a), m["actuator_actrange"], a);
    const int coordinate = coordinate_of(m, a, model);
    const bool has_own_coordinate = coordinate >= size_of(model.dofs) + model.tendon_count;
    vec3 times = m["actuator_dynprm"].vector(a);
    times.x = std::max(times.x, float(mjMINVAL));
    return {.gain = terms.gain * m["actuator_gainprm"].vector(a),
            .gear = has_own_coordinate ? 1 : m["actuator_gear"].real(a),
            .bias = terms.bias * m["actuator_biasprm"].vector(a),
            .coordinate = coordinate,
            .min_control = control.low,
            .max_control = control.high,
            .min_force = force.low,
            .max_force = force.high,
            .gain_muscle = gain_type == mjGAIN_MUSCLE ? add_muscle(m, m["actuator_gainprm"], a, model) : NONE,
            .bias_muscle = bias_type == mjBIAS_MUSCLE ? add_muscle(m, m["actuator_biasprm"], a, model) : NONE,
            .dynamics = m["actuator_dyntype"].integer(a),
            .activation = m["actuator_actadr"].integer(a),
            .times = times,
            .actearly = m["actuator_actearly"].integer(a),
            .min_activation = activation.low,
            .max_activation = activation.high,
            .adhesive_body = coordinate == NONE ? m["actuator_trnid"].integer(a) : NONE,
            .enabled = int(is_enabled(m, a))};
}

/// The input has a unit if it is a joint's target position, its target speed, or the force itself.
const char* input_unit(const Actuator& actuator, const Model& model) {
    const float gain = actuator.gain.x;
    const bool on_joint = actuator.coordinate != NONE && actuator.coordinate < size_of(model.dofs);
    if (!on_joint || actuator.gear != 1 || gain == 0 || actuator.gain_muscle != NONE) return "1";
    const bool slides = model.dofs[actuator.coordinate].slides != 0;
    if (actuator.bias.y == -gain) return slides ? "m" : "rad";
    if (actuator.bias.y == 0 && actuator.bias.z == -gain) return slides ? "m/s" : "rad/s";
    if (gain == 1 && dot(actuator.bias, actuator.bias) == 0) return slides ? "N" : "N m";
    return "1";
}

}  // namespace

void import_actuators(const ModelArrays& m, Model& model) {
    for (int a = 0; a < m.count("nu"); ++a) {
        Actuator& actuator = model.actuators.emplace_back(import_actuator(m, a, model));
        actuator.period = period_of(actuator, model);
        const std::string unit = input_unit(actuator, model);
        model.ctrl.add(m.label("actuator", a), actuator.dynamics == DYNAMICS_INTEGRATOR ? unit + "/s" : unit);
        if (actuator.activation != NONE) model.act.add(m.label("actuator", a), unit);
        if (actuator.coordinate != NONE) model.actuators_by_coordinate.push_back(a);
    }

    std::ranges::stable_sort(model.actuators_by_coordinate, {}, [&](int a) { return model.actuators[a].coordinate; });
    for (int i = 0; i < size_of(model.actuators_by_coordinate); ++i) {
        Coordinate& coordinate = model.coordinates.at(model.actuators[model.actuators_by_coordinate[i]].coordinate);
        if (coordinate.actuator_count++ == 0) coordinate.first_actuator = i;
    }
}

}  // namespace trine::physics

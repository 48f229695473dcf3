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
              DYNAMICS_EXACT_FILTER == mjDYN_FILTEREXACT && DYNAMICS_MUSCLE == mjDYN_MUSCLE &&
              ACTUATOR_PARAMETERS == mjNGAIN);

/// A hinge, a slide or a tendon is a coordinate already. Other transmissions get a derived one, which holds their gear.
int coordinate_of(const ModelArrays& m, int a, Model& model) {
    const int type = m["actuator_trntype"].integer(a), id = m["actuator_trnid"].integer(a);
    if (type == mjTRN_BODY) return NONE;
    if (type == mjTRN_TENDON) return size_of(model.dofs) + id;

    DerivedCoordinate derived{.linear = m["actuator_gear"].vector(a), .angular = m["actuator_gear"].vector(a, 3)};
    if (type != mjTRN_SITE && type != mjTRN_SLIDERCRANK) {
        const Joint& joint = model.joints.at(id);
        if (dof_count(joint.kind) == 1) return joint.dof;
        if (joint.kind == JOINT_BALL) derived.angular = derived.linear;
        derived.kind = type == mjTRN_JOINT ? DERIVED_JOINT : DERIVED_JOINT_IN_PARENT;
        derived.a = id;
        return add_derived_coordinate(model, derived, unconstrained_coordinate(), 0,
                                      {joint.dof + dof_count(joint.kind) - 1});
    }

    const int reference = m["actuator_trnid"].integer(a, 1);
    derived.kind = reference < 0 ? DERIVED_SITE : DERIVED_SITE_TO_REFSITE;
    if (type == mjTRN_SLIDERCRANK) {
        derived.kind = DERIVED_SLIDER_CRANK;
        derived.linear.y = m["actuator_cranklength"].real(a);
    }
    derived.a = derived.b = add_frame(m, mjOBJ_SITE, id, model);
    if (reference >= 0) {
        derived.b = add_frame(m, mjOBJ_SITE, reference, model);
        derived.common_ancestors =
            count_common_ancestors(model, model.frames[derived.a].body, model.frames[derived.b].body);
    }
    return add_derived_coordinate(model, derived, unconstrained_coordinate(), 0,
                                  last_dofs_of_frames(model, {derived.a, derived.b}));
}

int add_muscle(const ModelArrays& m, const Array& parameters, int a, Model& model) {
    const auto p = [&](int i) { return parameters.real(a, i); };
    const Array& travel = m["actuator_lengthrange"];
    model.muscles.push_back(make_muscle({p(0), p(1), p(2), p(3), p(4), p(5), p(6), p(7), p(8)},
                                        {travel.real(a, 0), travel.real(a, 1)}, m["actuator_acc0"].real(a)));
    return size_of(model.muscles) - 1;
}

/// A controller has only the inputs that ctrlspec names, and only the states that its parameters call for. Both come in
/// the order of Controller's members. Its labels in ctrl and act are the actuator's, with those members' names.
int add_controller(const ModelArrays& m, int a, const char* length_unit, Model& model) {
    const auto dynprm = [&](int i) { return m["actuator_dynprm"].real(a, i); };
    const std::string name = m.label("actuator", a), length = length_unit, force = length == "rad" ? "N m" : "N";
    const auto input = [&](int bit, const char* suffix, const std::string& unit) {
        if ((m["actuator_ctrlspec"].integer(a) & bit) == 0) return NONE;
        model.ctrl.add(m["actuator_ctrlnum"].integer(a) > 1 ? name + suffix : name, unit);
        return model.ctrl.size() - 1;
    };
    const auto state = [&](float parameter, const char* suffix, const std::string& unit) {
        if (!(parameter > 0) || m["actuator_actnum"].integer(a) == 0) return NONE;
        model.act.add(name + suffix, unit);
        return model.act.size() - 1;
    };

    const bool is_motor = m["actuator_gaintype"].integer(a) == mjGAIN_DCMOTOR;
    const auto of_motor = [&](int i) { return is_motor ? dynprm(i) : 0; };
    Controller c{.actuator = a,
                 .is_motor = int(is_motor),
                 .position = input(mjINPUT_POS, ".pos", length),
                 .velocity = input(mjINPUT_VEL, ".vel", length + "/s"),
                 .feedforward = input(mjINPUT_FF, ".ff", force),
                 .voltage = input(mjINPUT_VOLTAGE, ".voltage", "V"),
                 .first_state = model.act.size(),
                 .max_slew = dynprm(is_motor ? 7 : 1),
                 .max_integral = dynprm(is_motor ? 8 : 0),
                 .max_current_rate = of_motor(1),
                 .electrical_time = of_motor(0),
                 .thermal_resistance = of_motor(2),
                 .heat_capacity = of_motor(3),
                 .ambient_temperature = of_motor(4),
                 .bristle_stiffness = of_motor(5),
                 .bristle_damping = of_motor(6)};
    c.setpoint = state(c.max_slew, ".setpoint", length);
    c.integral = state(m["actuator_gainprm"].real(a, is_motor ? 5 : 0), ".integral", length + " s");
    c.temperature = state(c.thermal_resistance, ".temperature", "K");
    c.bristle = state(c.bristle_stiffness, ".bristle", length);
    c.current = state(c.electrical_time, ".current", "A");
    c.state_count = model.act.size() - c.first_state;
    model.controllers.push_back(c);
    return size_of(model.controllers) - 1;
}

bool is_enabled(const ModelArrays& m, int a) {
    constexpr int groups = 31;
    const int group = m["actuator_group"].integer(a);
    const bool switched_off = group >= 0 && group < groups && (m.count("opt.disableactuator") >> group & 1) != 0;
    return !switched_off && !is_disabled(m, mjDSBL_ACTUATION);
}

/// The period of the actuator's length, or zero. As in MuJoCo, only a plain or integrating position servo or a PID
/// controller has one, on a ball joint or on the rotation between two sites.
float period_of(const Actuator& actuator, const Model& model) {
    const bool servo = actuator.gain.x == -actuator.bias.y && actuator.gain.y == 0 && actuator.gain.z == 0 &&
                       actuator.gain_muscle == NONE;
    const bool wraps = actuator.controller != NONE ? model.controllers[actuator.controller].is_motor == 0
                                                   : servo && actuator.dynamics <= DYNAMICS_INTEGRATOR;
    if (!wraps || actuator.coordinate < size_of(model.dofs)) return 0;
    const DerivedCoordinate& derived = model.derived_coordinates[actuator.coordinate - size_of(model.dofs)];
    const bool geared = derived.kind == DERIVED_JOINT || derived.kind == DERIVED_JOINT_IN_PARENT;
    const bool turns = geared ? model.joints[derived.a].kind == JOINT_BALL
                              : derived.kind == DERIVED_SITE_TO_REFSITE && dot(derived.linear, derived.linear) == 0;
    return turns ? 2 * std::numbers::pi_v<float> * std::sqrt(dot(derived.angular, derived.angular)) : 0;
}

const char* length_unit(const ModelArrays& m, int a) {
    const bool on_joint = m["actuator_trntype"].integer(a) <= mjTRN_JOINTINPARENT;
    return on_joint && m["jnt_type"].integer(m["actuator_trnid"].integer(a)) != mjJNT_SLIDE ? "rad" : "m";
}

Actuator import_actuator(const ModelArrays& m, int a, Model& model) {
    const int gain_type = m["actuator_gaintype"].integer(a), bias_type = m["actuator_biastype"].integer(a);
    const bool is_controller = gain_type == mjGAIN_PID || gain_type == mjGAIN_DCMOTOR;
    const bool affine_gain = gain_type == mjGAIN_AFFINE, affine_bias = bias_type == mjBIAS_AFFINE;
    const Range force = range_of(m["actuator_forcelimited"].flag(a), m["actuator_forcerange"], a);
    const Range activation = range_of(m["actuator_actlimited"].flag(a), m["actuator_actrange"], a);
    const int coordinate = coordinate_of(m, a, model);
    const bool has_own_coordinate = coordinate >= size_of(model.dofs) + model.tendon_count;
    vec3 times = m["actuator_dynprm"].vector(a);
    times.x = std::max(times.x, float(mjMINVAL));
    return {.gain = (affine_gain ? vec3(1.0f) : vec3(1, 0, 0)) * m["actuator_gainprm"].vector(a),
            .gear = has_own_coordinate ? 1 : m["actuator_gear"].real(a),
            .bias = float(affine_bias) * m["actuator_biasprm"].vector(a),
            .coordinate = coordinate,
            .control = model.ctrl.size(),
            .controller = is_controller ? add_controller(m, a, length_unit(m, a), model) : NONE,
            .min_force = force.low,
            .max_force = force.high,
            .gain_muscle = gain_type == mjGAIN_MUSCLE ? add_muscle(m, m["actuator_gainprm"], a, model) : NONE,
            .bias_muscle = bias_type == mjBIAS_MUSCLE ? add_muscle(m, m["actuator_biasprm"], a, model) : NONE,
            .dynamics = is_controller ? DYNAMICS_NONE : m["actuator_dyntype"].integer(a),
            .activation = is_controller ? NONE : m["actuator_actadr"].integer(a),
            .times = times,
            .actearly = m["actuator_actearly"].integer(a),
            .min_activation = activation.low,
            .max_activation = activation.high,
            .adhesive_body = coordinate == NONE ? m["actuator_trnid"].integer(a) : NONE,
            .enabled = int(is_enabled(m, a)),
            .has_affine_gain = int(affine_gain),
            .has_affine_bias = int(affine_bias),
            .limits_force = int(m["actuator_forcelimited"].flag(a))};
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
    for (int a = 0; a < m.count("nactuator"); ++a) {
        Actuator& actuator = model.actuators.emplace_back(import_actuator(m, a, model));
        actuator.period = period_of(actuator, model);
        model.actuator_lengths.add(m.label("actuator", a), length_unit(m, a));
        if (actuator.coordinate != NONE) model.actuators_by_coordinate.push_back(a);
        if (actuator.controller != NONE) continue;
        const std::string unit = input_unit(actuator, model);
        model.ctrl.add(m.label("actuator", a), actuator.dynamics == DYNAMICS_INTEGRATOR ? unit + "/s" : unit);
        if (actuator.activation != NONE) model.act.add(m.label("actuator", a), unit);
    }
    if (model.ctrl.size() != m.count("nu") || model.act.size() != m.count("na"))
        throw input_error("the actuators' parameters do not call for the model's numbers of controls and activations");
    for (int i = 0; i < m.count("nu"); ++i) {
        const Range range = range_of(m["actuator_ctrllimited"].flag(i) && !is_disabled(m, mjDSBL_CLAMPCTRL),
                                     m["actuator_ctrlrange"], i);
        model.control_ranges.push_back({range.low, range.high});
    }

    std::ranges::stable_sort(model.actuators_by_coordinate, {}, [&](int a) { return model.actuators[a].coordinate; });
    for (int i = 0; i < size_of(model.actuators_by_coordinate); ++i) {
        Coordinate& coordinate = model.coordinates.at(model.actuators[model.actuators_by_coordinate[i]].coordinate);
        if (coordinate.actuator_count++ == 0) coordinate.first_actuator = i;
    }
}

}  // namespace trine::physics

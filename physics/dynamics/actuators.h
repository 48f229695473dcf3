// The actuation stage (mj_fwdActuation): from controls to actuator forces, through each one's activation, gain and
// bias.
#ifndef TRINE_PHYSICS_DYNAMICS_ACTUATORS_H
#define TRINE_PHYSICS_DYNAMICS_ACTUATORS_H

#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/actuator_state.h"
#include "physics/dynamics/controllers.h"
#include "physics/dynamics/muscles.h"
#include "physics/step/arena.h"

// Whether the adhesion actuator of `body` pulls at this contact.
FN bool adheres(int body, Contact contact) {
    bool own = BOUND(contact.pair.a).body == body || BOUND(contact.pair.b).body == body;
    return own && contact.violation < PAIR_PARAMETERS(contact.pair).gap;
}

// The number of contacts at which a body's adhesion pulls, and the mean velocity at which they close.
FN vec2 adhesive_contacts(int body, int contacts) {
    float count = 0.0f, closing = 0.0f;
    FOR_RANGE(c, 0, contacts) {
        Contact contact = CONTACT(c);
        if (!adheres(body, contact)) continue;
        count += 1.0f;
        closing -= dot(relative_velocity(contact.pair, contact.position).linear, contact.normal);
    }
    return vec2(count, closing / max(count, 1.0f));
}

// (1, length, velocity), on which the affine gain and bias act.
FN vec3 transmission_state(Actuator actuator, int contacts) {
    if (unless_basic(actuator.coordinate == NONE))
        return vec3(1.0f, 0.0f, adhesive_contacts(actuator.adhesive_body, contacts).y);
    return vec3(1.0f, actuator.gear * length_of(actuator.coordinate), actuator.gear * velocity_of(actuator.coordinate));
}

FN float activation_rate(Actuator actuator, float control) {
    float activation = ACT(actuator.activation);
    if (actuator.dynamics == DYNAMICS_INTEGRATOR) return control;
    if (actuator.dynamics == DYNAMICS_MUSCLE) return muscle_rate(actuator.times, control, activation);
    return (control - activation) / actuator.times.x;
}

FN float next_activation(Actuator actuator) {
    float h = MODEL.timestep, time = actuator.times.x;
    if (actuator.dynamics == DYNAMICS_EXACT_FILTER) h = time * (1.0f - exp(-h / time));
    float next = ACT(actuator.activation) + h * ACT_DOT(actuator.activation);
    return clamp(next, actuator.min_activation, actuator.max_activation);
}

// Clamps the force that an actuator has stored, and adds one that the range does not limit. At its limit an actuator
// has no damping.
FN void limit_force(int a, Actuator actuator, float unlimited) {
    float force = clamp(ACTUATOR_FORCE(a), actuator.min_force, actuator.max_force) + unlimited;
    bool responds = actuator.enabled != 0 && force > actuator.min_force && force < actuator.max_force;
    ACTUATOR_FORCE(a) = actuator.enabled != 0 ? force : 0.0f;
    if (!responds) ACTUATOR_DAMPING(a) = 0.0f;
}

FN void run_actuator(int a, int contacts) {
    Actuator actuator = ACTUATOR(a);
    if (unless_basic(actuator.controller != NONE)) return;
    float control_or_act = clamped_control(actuator.control);
    vec3 state = transmission_state(actuator, contacts);
    if (unless_basic(actuator.activation != NONE)) {
        ACT(actuator.activation) = nearest_equivalent_angle(ACT(actuator.activation), state.y, actuator.period);
        ACT_DOT(actuator.activation) = actuator.enabled != 0 ? activation_rate(actuator, control_or_act) : 0.0f;
        control_or_act = actuator.actearly != 0 ? next_activation(actuator) : ACT(actuator.activation);
    }
    control_or_act = nearest_equivalent_angle(control_or_act, state.y, actuator.period);

    vec2 gain = vec2(dot(actuator.gain, state), actuator.gain.z);
    vec2 bias = vec2(dot(actuator.bias, state), actuator.bias.z);
    if (unless_basic(actuator.gain_muscle != NONE)) gain = muscle_gain(MUSCLE(actuator.gain_muscle), state.y, state.z);
    if (unless_basic(actuator.bias_muscle != NONE))
        bias = vec2(muscle_bias(MUSCLE(actuator.bias_muscle), state.y), 0.0f);

    float unclamped = actuator.activation == NONE ? CTRL(actuator.control) : control_or_act;  // for MuJoCo's derivative
    ACTUATOR_FORCE(a) = actuator.enabled != 0 ? gain.x * control_or_act + bias.x : 0.0f;
    ACTUATOR_DAMPING(a) = -(gain.y * unclamped + bias.y);
    if (unless_basic(MODEL.limits_forces_late) == 0) limit_force(a, actuator, 0.0f);
}

// Scales the forces of a tendon's actuators, so that their sum is within its actuatorfrcrange.
FN void limit_tendon_force(int t) {
    Coordinate tendon = COORDINATE(MODEL.nv + t);
    int end = tendon.first_actuator + tendon.actuator_count;
    float total = 0.0f;
    FOR_RANGE(i, tendon.first_actuator, end) total += ACTUATOR_FORCE(MODEL.actuators_by_coordinate.at[i]);
    float limited = clamp(total, tendon.min_force, tendon.max_force);
    if (limited == total || total == 0.0f) return;
    FOR_RANGE(i, tendon.first_actuator, end) ACTUATOR_FORCE(MODEL.actuators_by_coordinate.at[i]) *= limited / total;
}

struct Actuation {
    float force, damping;
};

// The total force and damping of the actuators whose transmission is this coordinate.
FN Actuation actuation_of(int coordinate) {
    Actuation total = {0.0f, 0.0f};
    int first = COORDINATE(coordinate).first_actuator;
    int end = first + COORDINATE(coordinate).actuator_count;
    FOR_RANGE(i, first, end) {
        int a = MODEL.actuators_by_coordinate.at[i];
        float gear = ACTUATOR(a).gear;
        total.force += gear * ACTUATOR_FORCE(a);
        total.damping += gear * gear * ACTUATOR_DAMPING(a);
    }
    return total;
}

// The adhesion's wrench on body b, about `point`. Each actuator shares its force evenly among its body's contacts.
FN Spatial adhesion_wrench(int b, vec3 point, int contacts) {
    Spatial total = zero_spatial();
    FOR_RANGE(c, 0, contacts) {
        Contact contact = CONTACT(c);
        float side = float(BOUND(contact.pair.a).body == b) - float(BOUND(contact.pair.b).body == b);
        for (int a = 0; a < MODEL.actuator_count && side != 0.0f; ++a) {
            int body = ACTUATOR(a).adhesive_body;
            if (body == NONE || !adheres(body, contact)) continue;
            vec3 pull = (side * ACTUATOR_FORCE(a) / adhesive_contacts(body, contacts).x) * contact.normal;
            total = add(total, shift_force(spatial(vec3(0.0f), pull), contact.position - point));
        }
    }
    return total;
}

// A tendon's limit comes before its actuators' own, and a motor's friction and cogging after both.
FN void limit_forces_in_turn() {
    FOR_EACH(t, 0, MODEL.tendon_count) limit_tendon_force(t);
    end_phase();
    FOR_EACH(a, 0, MODEL.actuator_count) {
        Actuator actuator = ACTUATOR(a);
        limit_force(a, actuator, actuator.controller != NONE ? mechanical_force(actuator.controller) : 0.0f);
    }
    end_phase();
}

STAGE void forward_actuation(int contacts) {
    if (MODEL.actuator_count == 0) return;
    FOR_EACH(a, 0, MODEL.actuator_count) run_actuator(a, contacts);
    FOR_EACH(c, 0, unless_basic(MODEL.controller_count)) run_controller(c);
    end_phase();
    if (unless_basic(MODEL.limits_forces_late) != 0) limit_forces_in_turn();
}

#endif

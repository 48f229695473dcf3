// From controls to forces, through each actuator's activation, gain and bias.
#ifndef TRINE_PHYSICS_DYNAMICS_ACTUATORS_H
#define TRINE_PHYSICS_DYNAMICS_ACTUATORS_H

#define ACTUATOR_FORCE(a) ARENA(args.arena.actuators + 2 * (a))
#define ACTUATOR_DAMPING(a) ARENA(args.arena.actuators + 2 * (a) + 1)  // minus the force's derivative by its speed
#define ACTIVATION_RATE(i) ARENA(args.arena.activation_rates + (i))
#define ACTUATION(coordinate) ARENA(args.arena.actuations + (coordinate))

// Whether an adhesive body pulls at a contact.
FN bool adheres(int body, Contact contact) {
    bool own = BOUND(contact.pair.a).body == body || BOUND(contact.pair.b).body == body;
    return own && contact.violation < MODEL.materials.at[contact.pair.material].gap;
}

// The number of contacts at which a body pulls, and the mean speed at which they close.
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

// (1, length, speed)
FN vec3 transmission_state(Actuator actuator, int contacts) {
    if (extra(actuator.coordinate == NONE))
        return vec3(1.0f, 0.0f, adhesive_contacts(actuator.adhesive_body, contacts).y);
    return vec3(1.0f, actuator.gear * length_of(actuator.coordinate), actuator.gear * speed_of(actuator.coordinate));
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
    float next = ACT(actuator.activation) + h * ACTIVATION_RATE(actuator.activation);
    return clamp(next, actuator.min_activation, actuator.max_activation);
}

FN float nearest_turn(float target, float position, float period) {
    return extra(period > 0.0f) ? target - period * floor((target - position) / period + 0.5f) : target;
}

FN void run_actuator(int a, int contacts) {
    Actuator actuator = ACTUATOR(a);
    float drive = clamp(CTRL(a), actuator.min_control, actuator.max_control);
    vec3 state = transmission_state(actuator, contacts);
    if (extra(actuator.activation != NONE)) {
        ACT(actuator.activation) = nearest_turn(ACT(actuator.activation), state.y, actuator.period);
        ACTIVATION_RATE(actuator.activation) = actuator.enabled != 0 ? activation_rate(actuator, drive) : 0.0f;
        drive = actuator.acts_early != 0 ? next_activation(actuator) : ACT(actuator.activation);
    }
    drive = nearest_turn(drive, state.y, actuator.period);

    vec2 gain = vec2(dot(actuator.gain, state), actuator.gain.z);
    vec2 bias = vec2(dot(actuator.bias, state), actuator.bias.z);
    if (extra(actuator.gain_muscle != NONE))
        gain = muscle_gain(MODEL.muscles.at[actuator.gain_muscle], state.y, state.z);
    if (extra(actuator.bias_muscle != NONE))
        bias = vec2(muscle_bias(MODEL.muscles.at[actuator.bias_muscle], state.y), 0.0f);

    float force = gain.x * drive + bias.x;
    bool responds = actuator.enabled != 0 && force > actuator.min_force && force < actuator.max_force;
    ACTUATOR_FORCE(a) = actuator.enabled != 0 ? clamp(force, actuator.min_force, actuator.max_force) : 0.0f;
    ACTUATOR_DAMPING(a) = responds ? -(gain.y * drive + bias.y) : 0.0f;
}

FN void actuate(int contacts) {
    FOR_EACH(a, 0, MODEL.nu) run_actuator(a, contacts);
    end_stage();
}

struct Actuation {
    float force, damping;
};

// Of the actuators that drive a coordinate directly.
FN Actuation actuation_of(int coordinate) {
    Actuation total = {0.0f, 0.0f};
    int first = MODEL.coordinates.at[coordinate].first_drive;
    int end = first + MODEL.coordinates.at[coordinate].drive_count;
    FOR_RANGE(i, first, end) {
        int a = MODEL.drives.at[i];
        float gear = ACTUATOR(a).gear;
        total.force += gear * ACTUATOR_FORCE(a);
        total.damping += gear * gear * ACTUATOR_DAMPING(a);
    }
    return total;
}

// On body b, about `point`. Each adhesion actuator shares its force evenly among its body's contacts.
FN Spatial adhesion_wrench(int b, vec3 point, int contacts) {
    Spatial total = no_motion();
    FOR_RANGE(c, 0, contacts) {
        Contact contact = CONTACT(c);
        float side = float(BOUND(contact.pair.a).body == b) - float(BOUND(contact.pair.b).body == b);
        for (int a = 0; a < MODEL.nu && side != 0.0f; ++a) {
            int body = ACTUATOR(a).adhesive_body;
            if (body == NONE || !adheres(body, contact)) continue;
            vec3 pull = (side * ACTUATOR_FORCE(a) / adhesive_contacts(body, contacts).x) * contact.normal;
            total = add(total, carried(spatial(vec3(0.0f), pull), contact.position - point));
        }
    }
    return total;
}

#endif

// MuJoCo's PID controller and DC motor. Both may limit their setpoint's slew rate, and integrate their position error.
// With the length l, the velocity v and that integral z:
//
//     PID       force = kp (setpoint - l) + kv (v_ref - v) + ki z + feedforward
//     motor     V = R0 / K (the same expression) + K v, clamped to the supply; plus any voltage input
//               di/dt = ((V - K v) / R - i) / te, or without inductance i = (V - K v) / R        force = K i
//
// The winding's resistance R grows from R0 with its temperature. A motor also has cogging, and LuGre friction (Canudas
// de Wit et al. 1995), whose bristles' deflection b follows  db/dt = v - sigma0 |v| b / g(v)  for the Stribeck curve g.
#ifndef TRINE_PHYSICS_DYNAMICS_CONTROLLERS_H
#define TRINE_PHYSICS_DYNAMICS_CONTROLLERS_H

#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/actuator_state.h"
#include "physics/step/arena.h"

// Places in a motor's gainprm, and in its biasprm.
CONST int RESISTANCE = 0, MOTOR_CONSTANT = 1, THERMAL_COEFFICIENT = 2, REFERENCE_TEMPERATURE = 3, MOTOR_GAINS = 4,
          SUPPLY_VOLTAGE = 7;
CONST int COGGING = 0, STRIBECK = 3;

#define GAINPRM(controller, i) FIELD(actuator_gainprm, ACTUATOR_PARAMETERS*(controller).actuator + (i))
#define BIASPRM_VEC3(controller, i) FIELD_VEC3(actuator_biasprm, ACTUATOR_PARAMETERS*(controller).actuator + (i))
#define MOTOR_VELOCITY(c) ARENA(args.arena.motor_velocities + (c))

FN float input_of(int control) { return control != NONE ? clamped_control(control) : 0.0f; }
FN float state_of(int activation) { return activation != NONE ? ACT(activation) : 0.0f; }
FN float limited_to(float x, float limit) { return limit > 0.0f ? clamp(x, -limit, limit) : x; }

// The rate at which the bristles' deflection decays.
FN float bristle_decay(Controller motor, float velocity) {
    vec3 stribeck = BIASPRM_VEC3(motor, STRIBECK);  // the Coulomb force, the static force, and the Stribeck velocity
    float ratio = velocity / at_least_tiny(stribeck.z);
    return motor.bristle_stiffness * abs(velocity) /
           at_least_tiny(stribeck.x + (stribeck.y - stribeck.x) * exp(-ratio * ratio));
}

// (1 - exp(-rate h)) / rate: how long a step is to a state that decays at that rate.
FN float decaying_step(float rate) {
    float x = rate * MODEL.timestep;
    return MODEL.timestep * (x < 0.03f ? 1.0f - x * (0.5f - x / 6.0f) : (1.0f - exp(-x)) / x);
}

// One of controller c's states after a step. The current and the bristles are integrated exactly.
FN float next_state(int c, int i) {
    Controller controller = MODEL.controllers.at[c];
    if (i == controller.current) return ACT(i) + decaying_step(1.0f / controller.electrical_time) * ACT_DOT(i);
    if (i == controller.bristle) {
        float decay = bristle_decay(controller, MOTOR_VELOCITY(c));
        return ACT(i) + decaying_step(decay) * (MOTOR_VELOCITY(c) - decay * ACT(i));
    }
    float next = ACT(i) + MODEL.timestep * ACT_DOT(i);
    return i == controller.integral && controller.is_motor != 0 ? limited_to(next, controller.max_integral) : next;
}

// Sets the rates of the setpoint and the integral, and returns the position error.
FN float follow_setpoint(Controller controller, float position, float period) {
    float setpoint = input_of(controller.position);
    if (controller.setpoint != NONE) {
        float before = ACT(controller.setpoint);
        float change = limited_to(nearest_equivalent_angle(setpoint, before, period) - before,
                                  controller.max_slew * MODEL.timestep);
        ACT_DOT(controller.setpoint) = change / MODEL.timestep;
        setpoint = before + change;
    }
    float error = nearest_equivalent_angle(setpoint, position, period) - position;
    if (controller.integral != NONE) {
        float integral = ACT(controller.integral);
        bool winds_up =
            controller.max_integral > 0.0f && abs(integral) >= controller.max_integral && error * integral > 0.0f;
        ACT_DOT(controller.integral) = winds_up ? 0.0f : error;
    }
    return error;
}

// The voltage on a motor's terminals, and its derivative by velocity.
FN vec2 drive_voltage(Controller motor, float error, float velocity) {
    if (motor.position == NONE && motor.velocity == NONE && motor.feedforward == NONE)
        return vec2(input_of(motor.voltage), 0.0f);
    float constant = GAINPRM(motor, MOTOR_CONSTANT), per_torque = GAINPRM(motor, RESISTANCE) / constant;
    float kp = GAINPRM(motor, MOTOR_GAINS), ki = GAINPRM(motor, MOTOR_GAINS + 1), kd = GAINPRM(motor, MOTOR_GAINS + 2);
    float torque = kp * error + ki * state_of(motor.integral) + kd * (input_of(motor.velocity) - velocity) +
                   input_of(motor.feedforward);
    return vec2(
        limited_to(per_torque * torque + constant * velocity, GAINPRM(motor, SUPPLY_VOLTAGE)) + input_of(motor.voltage),
        constant - per_torque * kd);
}

// Sets the rates of a motor's own states. Returns its electromagnetic force, and its damping.
FN vec2 run_motor(int c, vec2 voltage, float velocity, bool actearly) {
    Controller motor = MODEL.controllers.at[c];
    float constant = GAINPRM(motor, MOTOR_CONSTANT), cold = at_least_tiny(GAINPRM(motor, RESISTANCE)),
          resistance = cold;
    if (motor.temperature != NONE) {
        float heating = ACT(motor.temperature) + motor.ambient_temperature - GAINPRM(motor, REFERENCE_TEMPERATURE);
        resistance *= 1.0f + GAINPRM(motor, THERMAL_COEFFICIENT) * heating;
    }
    float steady = (voltage.x - constant * velocity) / resistance,
          current = motor.current != NONE ? ACT(motor.current) : steady;
    if (motor.temperature != NONE) {
        ACT_DOT(motor.temperature) =
            (resistance * current * current - ACT(motor.temperature) / motor.thermal_resistance) / motor.heat_capacity;
    }
    if (motor.bristle != NONE) ACT_DOT(motor.bristle) = velocity - bristle_decay(motor, velocity) * ACT(motor.bristle);

    float damping = constant * (constant - voltage.y) / resistance;
    if (motor.current != NONE) {
        float step = decaying_step(1.0f / motor.electrical_time);
        ACT_DOT(motor.current) = limited_to((steady - current) / motor.electrical_time, motor.max_current_rate);
        if (actearly) current += step * ACT_DOT(motor.current);
        damping *= step / motor.electrical_time;
    }
    return vec2(constant * current, damping + motor.bristle_damping);
}

// Stores the force before any limit, and the damping.
FN void run_controller(int c) {
    Controller controller = MODEL.controllers.at[c];
    Actuator actuator = ACTUATOR(controller.actuator);
    vec3 state =
        vec3(1.0f, actuator.gear * length_of(actuator.coordinate), actuator.gear * velocity_of(actuator.coordinate));
    float error = follow_setpoint(controller, state.y, actuator.period);
    MOTOR_VELOCITY(c) = state.z;

    vec2 response;
    if (controller.is_motor != 0) {
        response = run_motor(c, drive_voltage(controller, error, state.z), state.z, actuator.actearly != 0);
    } else {
        float integral = state_of(controller.integral);
        if (actuator.actearly != 0 && controller.integral != NONE)
            integral += MODEL.timestep * ACT_DOT(controller.integral);
        float feedback = dot(actuator.bias, vec3(1.0f, -error, state.z - input_of(controller.velocity)));
        response = vec2(feedback + actuator.gain.x * integral + input_of(controller.feedforward), -actuator.bias.z);
    }
    ACTUATOR_FORCE(controller.actuator) = actuator.enabled != 0 ? response.x : 0.0f;
    ACTUATOR_DAMPING(controller.actuator) = response.y;
}

// A motor's cogging and friction.
FN float mechanical_force(int c) {
    Controller motor = MODEL.controllers.at[c];
    if (motor.is_motor == 0) return 0.0f;
    vec3 cogging = BIASPRM_VEC3(motor, COGGING);  // the amplitude, the periods in a radian, and the phase
    float position = ACTUATOR(motor.actuator).gear * length_of(ACTUATOR(motor.actuator).coordinate);
    vec4 half_turn = rotation_about(unit_axis(0), cogging.y * position + cogging.z);
    float force = cogging.x * 2.0f * half_turn.x * half_turn.w;
    if (motor.bristle == NONE) return force;
    return force - motor.bristle_stiffness * ACT(motor.bristle) - motor.bristle_damping * ACT_DOT(motor.bristle);
}

#endif

// What all kinds of actuator read and write in the arena.
#ifndef TRINE_PHYSICS_DYNAMICS_ACTUATOR_STATE_H
#define TRINE_PHYSICS_DYNAMICS_ACTUATOR_STATE_H

#include "physics/step/arena.h"

#define ACTUATOR_FORCE(a) ARENA(args.arena.actuators + 2 * (a))
#define ACTUATOR_DAMPING(a) ARENA(args.arena.actuators + 2 * (a) + 1)  // minus the force's derivative by velocity
#define ACT_DOT(i) ARENA(args.arena.act_dot + (i))
#define QFRC_ACTUATOR(coordinate) ARENA(args.arena.qfrc_actuator + (coordinate))

FN float clamped_control(int i) {
    vec2 range = MODEL.control_ranges.at[i];
    return clamp(CTRL(i), range.x, range.y);
}

// With a period, moves the target by whole periods to where it is nearest the position.
FN float nearest_equivalent_angle(float target, float position, float period) {
    return unless_basic(period > 0.0f) ? target - period * floor((target - position) / period + 0.5f) : target;
}

#endif

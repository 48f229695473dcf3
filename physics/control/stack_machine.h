// Evaluates the programs of a cost's elements. formula.cpp compiles them.
#ifndef TRINE_PHYSICS_CONTROL_STACK_MACHINE_H
#define TRINE_PHYSICS_CONTROL_STACK_MACHINE_H

#include "physics/control/goals.h"
#include "physics/dynamics/actuators.h"
#include "physics/step/controls.h"

#define MEASUREMENT(i) COST.measurements.at[world() * 3 * COST.frame_count + (i)]

// The state that a cost is taken of.
struct CostedState {
    int step, contacts;
    float time;
};

FN float pushed_number(CostInstruction instruction, CostedState state) {
    int operation = instruction.operation, i = instruction.source;
    if (operation == PUSH_CONSTANT) return instruction.constant;
    if (operation == PUSH_TIME) return state.time;
    if (operation == PUSH_FRAME) return MEASUREMENT(i);
    if (operation == PUSH_GOAL) return goal_of_element(i, state.time);
    if (operation == PUSH_QPOS) return QPOS(i);
    if (operation == PUSH_QVEL) return QVEL(i);
    if (operation == PUSH_CTRL) return CTRL(i);
    if (operation == PUSH_CTRL_RATE) return (CTRL(i) - previous_control(state.step, i)) / MODEL.timestep;
    if (operation == PUSH_FORCE) return ACTUATOR_FORCE(i);
    if (operation == PUSH_POWER) return ACTUATOR_FORCE(i) * transmission_state(ACTUATOR(i), state.contacts).z;
    return DATA(sensordata, i);
}

// Outside a function's domain these two give UNBOUNDED, since GLSL leaves the result undefined.
FN float apply_unary(int operation, float x) {
    const float saturated = 10.0f;  // tanh is 1 in float32 from here on
    if (operation == APPLY_NEGATE) return -x;
    if (operation == APPLY_ABS) return abs(x);
    if (operation == APPLY_SQUARE) return x * x;
    if (operation == APPLY_SQRT) return x >= 0.0f ? sqrt(x) : UNBOUNDED;
    if (operation == APPLY_EXP) return exp(x);
    if (operation == APPLY_LOG) return x > 0.0f ? log(x) : UNBOUNDED;
    if (operation == APPLY_TANH) return 1.0f - 2.0f / (exp(2.0f * min(x, saturated)) + 1.0f);
    if (operation == APPLY_FLOOR) return floor(x);
    vec4 halved = rotation_about(unit_axis(0), x);
    return operation == APPLY_SIN ? 2.0f * halved.x * halved.w : 1.0f - 2.0f * halved.x * halved.x;
}

FN float apply_binary(int operation, float a, float b) {
    if (operation == APPLY_ADD) return a + b;
    if (operation == APPLY_SUBTRACT) return a - b;
    if (operation == APPLY_MULTIPLY) return a * b;
    if (operation == APPLY_DIVIDE) return b != 0.0f ? a / b : UNBOUNDED;
    if (operation == APPLY_POWER) return a > 0.0f ? exp(b * log(a)) : a == 0.0f && b > 0.0f ? 0.0f : UNBOUNDED;
    if (operation == APPLY_MIN) return min(a, b);
    if (operation == APPLY_MAX) return max(a, b);
    if (operation == APPLY_ATAN2) return a != 0.0f || b != 0.0f ? atan(a, b) : 0.0f;
    return float(a < b);
}

// The element's value; or UNBOUNDED, if any intermediate result is not finite.
FN float evaluate(CostElement element, CostedState state) {
    float below[COST_STACK_DEPTH];
    float top = 0.0f;
    int depth = 0;
    FOR_RANGE(i, element.first_instruction, element.end_instruction) {
        CostInstruction instruction = COST.instructions.at[i];
        if (instruction.operation < APPLY_NEGATE) {
            ASSERT(depth < COST_STACK_DEPTH);
            below[depth++] = top;
            top = pushed_number(instruction, state);
        } else if (instruction.operation < APPLY_ADD) {
            top = apply_unary(instruction.operation, top);
        } else {
            ASSERT(depth > 1);
            top = apply_binary(instruction.operation, below[--depth], top);
        }
        if (!is_smaller(top, UNBOUNDED)) return UNBOUNDED;
    }
    return top;
}

#endif

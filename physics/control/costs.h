// The cost of a rollout. At each state, each term adds
//
//     weight * loss(max(|error| - tolerance, 0)),   error = scale * side(value - goal).
//
// That takes three phases: over the frames that the terms measure, over the errors' elements, and over the terms.
#ifndef TRINE_PHYSICS_CONTROL_COSTS_H
#define TRINE_PHYSICS_CONTROL_COSTS_H

#include "physics/control/stack_machine.h"
#include "physics/sensors/sensors.h"
#include "physics/step/frames.h"

#define COST_ERROR(e) COST.errors.at[world() * COST.element_count + (e)]
#define TERM_COST(t) args.outputs.term_costs.at[world() * COST.term_count + (t)]

FN vec3 measure_frame(CostFrame wanted, float time) {
    Pose pose = frame_pose(named_frame(wanted.frame)), base = frame_pose(named_frame(wanted.reference));
    if (wanted.quantity == OF_VELOCITY || wanted.quantity == OF_ANGULAR_VELOCITY) {
        Spatial velocity = relative_motion(wanted.frame.body, pose.pos, wanted.reference.body, base.quat);
        return wanted.quantity == OF_ANGULAR_VELOCITY ? velocity.angular : velocity.linear;
    }
    Pose relative = relative_pose(base, pose);
    if (wanted.quantity == OF_POSITION) return relative.pos;
    if (wanted.quantity == OF_DISTANCE) return vec3(length(relative.pos));
    if (wanted.quantity != OF_ORIENTATION) return rotate(relative.quat, unit_axis(wanted.quantity - OF_X_AXIS));
    vec4 goal = wanted.term != NONE ? goal_rotation(COST.terms.at[wanted.term], time) : no_rotation();
    return rotation_vector(multiply(conjugate(goal), relative.quat));
}

FN float error_of(int e, CostedState state) {
    CostElement element = COST.elements.at[e];
    float value = evaluate(element, state), error = value - goal_of_element(e, state.time);
    int side = COST.terms.at[element.term].side;
    if (side == SIDE_ABOVE) error = max(error, 0.0f);
    if (side == SIDE_BELOW) error = min(error, 0.0f);
    return value < UNBOUNDED ? element.scale * error : UNBOUNDED;
}

FN float weighted_loss(CostTerm term, float weight) {
    float squares = 0.0f;
    FOR_RANGE(e, term.first_element, term.first_element + term.element_count) squares += COST_ERROR(e) * COST_ERROR(e);
    if (!is_smaller(squares, UNBOUNDED)) return UNBOUNDED;
    float excess = max(sqrt(squares) - term.tolerance, 0.0f);
    if (term.loss == LOSS_SQUARE) return weight * excess * excess;
    return weight * (term.loss == LOSS_LINEAR ? excess : float(excess > 0.0f));
}

// Adds the running cost of a state at which a step begins, or the terminal cost of the state after the last step.
FN void add_costs(CostedState state) {
    FOR_EACH(f, 0, COST.frame_count) {
        vec3 measured = measure_frame(COST.frames.at[f], state.time);
        UNROLL for (int i = 0; i < 3; ++i) MEASUREMENT(3 * f + i) = measured[i];
    }
    end_phase();

    FOR_EACH(e, 0, COST.element_count) COST_ERROR(e) = error_of(e, state);
    end_phase();

    int steps = args.outputs.rollout_steps;
    FOR_EACH(t, 0, COST.term_count) {
        CostTerm term = COST.terms.at[t];
        float weight = state.step < steps ? term.weight / float(steps) : term.final_weight;
        TERM_COST(t) = (state.step > 0 ? TERM_COST(t) : 0.0f) + (weight != 0.0f ? weighted_loss(term, weight) : 0.0f);
    }
    end_phase();
}

// A rollout that diverged has no finite term. One whose formula had no finite value keeps its other terms.
FN void total_costs(bool diverged) {
    FOR_EACH(once, 0, 1) {
        float sum = 0.0f;
        FOR_RANGE(t, 0, COST.term_count) {
            if (diverged || !is_smaller(TERM_COST(t), UNBOUNDED)) TERM_COST(t) = UNBOUNDED;
            sum += TERM_COST(t);
        }
        args.outputs.costs.at[world()] = min(sum, UNBOUNDED);
    }
    end_phase();
}

#endif

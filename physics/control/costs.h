// The cost of a rollout. At each state, each term adds  weight * loss(max(|scale * side(value - goal)| - tolerance,
// 0)).
#ifndef TRINE_PHYSICS_CONTROL_COSTS_H
#define TRINE_PHYSICS_CONTROL_COSTS_H

#include "physics/dynamics/actuators.h"
#include "physics/dynamics/integrate.h"
#include "physics/sensors/sensors.h"
#include "physics/step/arena.h"
#include "physics/step/frames.h"

#define TERM_COST(t) args.outputs.term_costs.at[world() * args.outputs.cost.term_count + (t)]

// The offsets of the two rows of a term's goal that bracket a time, and the interpolation weight of the second.
struct GoalRows {
    int before, after;
    float blend;
};

FN GoalRows goal_rows_at(CostTerm term, float time) {
    float rows = float(term.goal_rows), place = time * term.rows_per_second;
    place = term.repeats != 0 ? place - rows * floor(place / rows) : clamp(place, 0.0f, rows - 1.0f);
    int row = clamp(int(place), 0, term.goal_rows - 1);
    int width = term.quantity == OF_ORIENTATION ? 4 : term.element_count;
    GoalRows found = {term.first_goal + width * row, term.first_goal + width * ((row + 1) % term.goal_rows),
                      place - float(row)};
    return found;
}

FN float goal_at(int at) { return args.outputs.cost.goals.at[at]; }
FN vec4 goal_rotation(int at) { return vec4(goal_at(at + 1), goal_at(at + 2), goal_at(at + 3), goal_at(at)); }

// The value of a term of a frame. For an orientation, it is already the error from the goal.
FN vec3 measure_frame(CostTerm term, GoalRows rows) {
    Pose pose = frame_pose(named_frame(term.frame)), base = frame_pose(named_frame(term.reference));
    if (term.quantity == OF_VELOCITY || term.quantity == OF_ANGULAR_VELOCITY) {
        Spatial velocity = relative_motion(term.frame.body, pose.pos, term.reference.body, base.quat);
        return term.quantity == OF_ANGULAR_VELOCITY ? velocity.angular : velocity.linear;
    }
    Pose relative = relative_pose(base, pose);
    if (term.quantity == OF_POSITION) return relative.pos;
    if (term.quantity == OF_DISTANCE) return vec3(length(relative.pos));
    if (term.quantity == OF_Z_AXIS) return rotate(relative.quat, unit_axis(2));

    vec4 before = goal_rotation(rows.before), after = goal_rotation(rows.after);
    vec4 goal = (1.0f - rows.blend) * before + (rows.blend * sign_of(dot(before, after))) * after;
    return rotation_vector(multiply(conjugate(goal), relative.quat));
}

FN float measure_element(int quantity, int i) {
    if (quantity == OF_QPOS) return QPOS(i);
    if (quantity == OF_QVEL) return QVEL(i);
    if (quantity == OF_CTRL) return CTRL(i);
    return quantity == OF_FORCE ? ACTUATOR_FORCE(i) : DATA(sensordata, i);
}

FN float loss_of(CostTerm term, float time) {
    GoalRows rows = goal_rows_at(term, time);
    bool of_frame = term.quantity < OF_QPOS;
    vec3 measured = of_frame ? measure_frame(term, rows) : vec3(0.0f);

    float squares = 0.0f;
    FOR_RANGE(i, 0, term.element_count) {
        CostElement element = args.outputs.cost.elements.at[term.first_element + i];
        float error = of_frame ? measured[i] : measure_element(term.quantity, element.source);
        if (term.quantity != OF_ORIENTATION) {
            error -= (1.0f - rows.blend) * goal_at(rows.before + i) + rows.blend * goal_at(rows.after + i);
        }
        if (term.side == SIDE_ABOVE) error = max(error, 0.0f);
        if (term.side == SIDE_BELOW) error = min(error, 0.0f);
        squares += (element.scale * error) * (element.scale * error);
    }

    float excess = max(sqrt(squares) - term.tolerance, 0.0f);
    if (term.loss == LOSS_SQUARE) return excess * excess;
    return term.loss == LOSS_LINEAR ? excess : float(excess > 0.0f);
}

// Adds the running cost of the state at which `step` begins, or the terminal cost of the state after the last step.
FN void add_costs(int step, float time) {
    int steps = args.outputs.rollout_steps;
    FOR_EACH(t, 0, args.outputs.cost.term_count) {
        CostTerm term = args.outputs.cost.terms.at[t];
        float weight = step < steps ? term.weight / float(steps) : term.final_weight;
        TERM_COST(t) = (step > 0 ? TERM_COST(t) : 0.0f) + (weight != 0.0f ? weight * loss_of(term, time) : 0.0f);
    }
    end_phase();
}

FN void total_costs(bool diverged) {
    FOR_EACH(once, 0, 1) {
        float sum = 0.0f;
        FOR_RANGE(t, 0, args.outputs.cost.term_count) sum += TERM_COST(t);
        bool lost = diverged || !is_smaller(sum, UNBOUNDED);
        for (int t = 0; lost && t < args.outputs.cost.term_count; ++t) TERM_COST(t) = UNBOUNDED;
        args.outputs.costs.at[world()] = lost ? UNBOUNDED : sum;
    }
    end_phase();
}

#endif

// The goal of a cost's term at a time.
#ifndef TRINE_PHYSICS_CONTROL_GOALS_H
#define TRINE_PHYSICS_CONTROL_GOALS_H

#include "physics/step/arena.h"

#define COST args.outputs.cost

// The offsets of the two rows of a term's goal that bracket a time, and the interpolation weight of the second.
struct GoalRows {
    int before, after;
    float blend;
};

FN GoalRows goal_rows_at(CostTerm term, int width, float time) {
    float rows = float(term.goal_rows), place = (time - term.goal_start) * term.rows_per_second;
    place = term.repeats != 0 ? place - rows * floor(place / rows) : clamp(place, 0.0f, rows - 1.0f);
    int row = clamp(int(place), 0, term.goal_rows - 1);
    GoalRows found = {term.first_goal + width * row, term.first_goal + width * ((row + 1) % term.goal_rows),
                      place - float(row)};
    return found;
}

FN float goal_of_element(int e, float time) {
    CostTerm term = COST.terms.at[COST.elements.at[e].term];
    if (term.is_orientation != 0) return 0.0f;
    GoalRows rows = goal_rows_at(term, term.element_count, time);
    int i = e - term.first_element;
    return (1.0f - rows.blend) * COST.goals.at[rows.before + i] + rows.blend * COST.goals.at[rows.after + i];
}

// It is not normalised.
FN vec4 goal_rotation(CostTerm term, float time) {
    GoalRows rows = goal_rows_at(term, 4, time);
    vec4 before = quaternion_at(COST.goals, rows.before), after = quaternion_at(COST.goals, rows.after);
    return (1.0f - rows.blend) * before + (rows.blend * sign_of(dot(before, after))) * after;
}

#endif

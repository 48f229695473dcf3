// The terms of a cost. <trine/cost.h> says what they mean.
#ifndef TRINE_PHYSICS_TABLES_COSTS_H
#define TRINE_PHYSICS_TABLES_COSTS_H

#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// In the order of the public enumerations.
CONST int OF_POSITION = 0, OF_ORIENTATION = 1, OF_Z_AXIS = 2, OF_VELOCITY = 3, OF_ANGULAR_VELOCITY = 4, OF_DISTANCE = 5,
          OF_QPOS = 6, OF_QVEL = 7, OF_CTRL = 8, OF_FORCE = 9, OF_SENSOR = 10;
CONST int SIDE_ABOVE = 1, SIDE_BELOW = 2;
CONST int LOSS_SQUARE = 0, LOSS_LINEAR = 1;

struct ALIGNED CostTerm {
    FrameSource frame, reference;
    int quantity, side, loss;
    int first_element, element_count;  // in CostTables::elements: one for each number of its error
    int first_goal, goal_rows, repeats;
    float rows_per_second, tolerance;
    float weight, final_weight;
};

struct CostElement {
    int source;  // its index in the vector that the term reads, such as qpos
    float scale;
};

DECLARE_PTR(CostTerm, 16)
DECLARE_PTR(CostElement, 4)

struct CostTables {
    CONST_PTR(CostTerm) terms;
    CONST_PTR(CostElement) elements;
    CONST_PTR(float) goals;
    int term_count, unused;
};

END_KERNEL_TYPES
#endif

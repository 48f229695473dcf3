// The terms of a cost. <trine/cost.h> says what they mean.
#ifndef TRINE_PHYSICS_TABLES_COSTS_H
#define TRINE_PHYSICS_TABLES_COSTS_H

#include "physics/tables/articulation.h"

BEGIN_KERNEL_TYPES

// What is measured of a frame.
CONST int OF_POSITION = 0, OF_ORIENTATION = 1, OF_X_AXIS = 2, OF_Y_AXIS = 3, OF_Z_AXIS = 4, OF_VELOCITY = 5,
          OF_ANGULAR_VELOCITY = 6, OF_DISTANCE = 7;

// In the order of the public enumerations.
CONST int SIDE_ABOVE = 1, SIDE_BELOW = 2;
CONST int LOSS_SQUARE = 0, LOSS_LINEAR = 1;

// Three numbers that are measured of a frame, relative to another.
struct ALIGNED CostFrame {
    FrameSource frame, reference;
    int quantity;
    int term;  // whose goal an orientation is measured from; or NONE
    int unused[2];
};

// The operations of a stack machine. These push a number:
CONST int PUSH_CONSTANT = 0, PUSH_TIME = 1, PUSH_FRAME = 2, PUSH_GOAL = 3, PUSH_QPOS = 4, PUSH_QVEL = 5, PUSH_CTRL = 6,
          PUSH_CTRL_RATE = 7, PUSH_FORCE = 8, PUSH_POWER = 9, PUSH_SENSOR = 10;
// These replace the top one:
CONST int APPLY_NEGATE = 11, APPLY_ABS = 12, APPLY_SQUARE = 13, APPLY_SQRT = 14, APPLY_EXP = 15, APPLY_LOG = 16,
          APPLY_SIN = 17, APPLY_COS = 18, APPLY_TANH = 19, APPLY_FLOOR = 20;
// These replace the top two:
CONST int APPLY_ADD = 21, APPLY_SUBTRACT = 22, APPLY_MULTIPLY = 23, APPLY_DIVIDE = 24, APPLY_POWER = 25, APPLY_MIN = 26,
          APPLY_MAX = 27, APPLY_ATAN2 = 28, APPLY_LESS = 29;
CONST int COST_STACK_DEPTH = 16;

struct CostInstruction {
    int operation;
    int source;  // an index in the vector that it pushes from. That of a goal is an element
    float constant;
};

// One number of a term's error. Its value is a program in postfix order.
struct ALIGNED CostElement {
    int first_instruction, end_instruction;
    int term;
    float scale;
};

struct ALIGNED CostTerm {
    int side, loss;
    int first_element, element_count;
    int is_orientation;  // whether its goal is a quaternion, from which its frame is measured
    int first_goal, goal_rows, repeats;
    float goal_start, rows_per_second;  // the time of the first row, and their rate
    float tolerance;
    float weight, final_weight;
    int unused[3];
};

DECLARE_PTR(CostFrame, 16)
DECLARE_PTR(CostInstruction, 4)
DECLARE_PTR(CostElement, 16)
DECLARE_PTR(CostTerm, 16)

struct CostTables {
    CONST_PTR(CostFrame) frames;
    CONST_PTR(CostInstruction) instructions;
    CONST_PTR(CostElement) elements;
    CONST_PTR(CostTerm) terms;
    CONST_PTR(float) goals;
    PTR(float) measurements;  // [world, frame, 3], of the latest state
    PTR(float) errors;        // [world, element], likewise; UNBOUNDED where a formula has no finite value
    int frame_count, element_count, term_count, unused;
};

END_KERNEL_TYPES
#endif

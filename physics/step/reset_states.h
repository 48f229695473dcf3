// The states to which a launch resets worlds before its first step.
#ifndef TRINE_PHYSICS_STEP_RESET_STATES_H
#define TRINE_PHYSICS_STEP_RESET_STATES_H

#include "physics/step/data.h"

BEGIN_KERNEL_TYPES

// A packed state is this header, then the fields of TRINE_STATE_FIELDS, then solver_state, all as floats.
CONST int RESET_TIME = 0, RESET_FIRST_CONTACT = 1, RESET_CONTACT_COUNT = 2, RESET_HEADER_SIZE = 3;

struct ResetStates {
    CONST_PTR(float) values;            // [state, stride]
    CONST_PTR(CachedContact) contacts;  // the warm starts of all the states; each header gives its range
    CONST_PTR(int) mask;                // [world]: nonzero for the worlds to reset, if has_mask
    int count;                          // 0 for no reset, 1 for a state that all worlds share, or one for each world
    int stride, has_mask, unused;
};

END_KERNEL_TYPES
#endif

// Speculative contacts: shapes that are slightly apart already get a row, which pushes only if the gap would close
// within the step. This keeps a resting body's contact points, and their warm start, from flickering.
#ifndef TRINE_PHYSICS_COLLISION_SPECULATIVE_H
#define TRINE_PHYSICS_COLLISION_SPECULATIVE_H

#include "physics/step/arena.h"

CONST float IMPACT_SPEED = 0.05f;  // m/s or rad/s

// Whether a row with this velocity is closing fast.
FN bool is_impact(float velocity) { return velocity < -IMPACT_SPEED; }

// Whether a contact gets rows. A gap that closes fast does not, or a sliding box would trip on every seam of a floor.
FN bool can_push(float violation, float velocity) {
    return violation <= 0.0f ||
           (violation < SPECULATIVE_DISTANCE && !is_impact(velocity) && uses_speculative_contacts(solver_mode()));
}

#endif

// The warm start: the constraint forces that one step hands to the next. Static friction thus keeps converging
// over steps, so resting bodies do not creep.
//
// A contact starts from the force of a cached contact of the same pair of shapes, if each is the other's nearest.
// Both lists are sorted by pair key. A row without compliance, such as an impact's, starts from zero.
#ifndef TRINE_PHYSICS_CONSTRAINT_WARM_START_H
#define TRINE_PHYSICS_CONSTRAINT_WARM_START_H

#include "physics/constraint/contact_frame.h"
#include "physics/constraint/coordinate_rows.h"
#include "physics/coordinates/jacobian.h"
#include "physics/step/arena.h"

// Binary search for the first cached contact whose key is not less than `key`.
FN int first_cached_of(int key, int cached) {
    int low = 0, high = cached;
    while (low < high) {
        int middle = (low + high) / 2;
        if (CACHED(middle).key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// The cached contact that contact c continues, or NONE.
FN int match_cached_contact(int c, int contacts, int cached) {
    int key = CONTACT(c).pair.key;
    vec3 position = CONTACT(c).position;
    int nearest = NONE;
    float least = UNBOUNDED;
    for (int old = first_cached_of(key, cached); old < cached && CACHED(old).key == key; ++old) {
        float apart = squared(CACHED(old).position - position);
        if (apart >= least || CACHED(old).had_impact != 0) continue;
        least = apart;
        nearest = old;
    }
    if (nearest == NONE) return NONE;

    vec3 old_position = CACHED(nearest).position;
    int rival = c;
    while (rival > 0 && CONTACT(rival - 1).pair.key == key) --rival;
    for (; rival < contacts && CONTACT(rival).pair.key == key; ++rival) {
        float apart = squared(CONTACT(rival).position - old_position);
        if (rival != c && (apart < least || (apart == least && rival < c))) return NONE;
    }
    return nearest;
}

// The wrench that contact c starts from, in world axes.
FN Spatial warm_start_wrench(int c, int contacts, int cached) {
    int old = match_cached_contact(c, contacts, cached);
    return old == NONE ? zero_spatial() : spatial(CACHED(old).torque, CACHED(old).force);
}

FN void cache_contact_forces(int contacts) {
    FOR_EACH(c, 0, contacts) {
        Spatial wrench = contact_wrench(c);
        CachedContact kept = {CONTACT(c).position, CONTACT(c).pair.key,
                              wrench.linear,       int(ROWS(c).compliance == 0.0f),
                              wrench.angular,      0};
        CACHED(c) = kept;
    }
}

// Caches the contacts' forces. The coordinates' forces stay in the arena's solver_state. The caller ends the phase.
FN void save_warm_start(int contacts) {
    cache_contact_forces(contacts);
    FOR_EACH(i, 0, coordinate_count()) {
        if (load_coordinate_rows(i).limit_compliance == 0.0f) LIMIT_FORCE(i) = 0.0f;
    }
}

#endif

// The forces that one step hands to the next. They are what anchors a body against creep.
//
// A contact inherits from an old one of the same pair if each is the other's nearest. Both lists
// are in order of key.
#ifndef TRINE_PHYSICS_CONTACT_FORCE_CACHE_H
#define TRINE_PHYSICS_CONTACT_FORCE_CACHE_H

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

FN int predecessor_of(int c, int contacts, int cached) {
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

// In world axes.
FN Spatial inherited_wrench(int c, int contacts, int cached) {
    int old = predecessor_of(c, contacts, cached);
    return old == NONE ? no_motion() : spatial(CACHED(old).torque, CACHED(old).force);
}

// On the second body, in world axes and about the contact's position.
FN Spatial contact_wrench(int c) {
    mat3 frame = frame_around(CONTACT(c).normal);
    return spatial(frame * ROWS(c).torque, frame * ROWS(c).force);
}

FN void cache_forces(int contacts) {
    FOR_EACH(c, 0, contacts) {
        Spatial wrench = contact_wrench(c);
        CachedContact kept = {CONTACT(c).position, CONTACT(c).pair.key,
                              wrench.linear,       int(ROWS(c).compliance == 0.0f),
                              wrench.angular,      0};
        CACHED(c) = kept;
    }
}

#endif

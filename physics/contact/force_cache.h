// The forces that one step hands to the next. They are what anchors a body against creep.
//
// A contact inherits from an old one of the same pair if each is the other's nearest. Both lists
// are in order of pair, and a pair has at most MAX_MANIFOLD_POINTS contacts.

FN int first_cached_of(int pair, int cached) {
    int low = 0, high = cached;
    while (low < high) {
        int middle = (low + high) / 2;
        if (CACHED(middle).pair < pair) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

FN int predecessor_of(int c, int contacts, int cached) {
    int pair = CONTACT(c).pair;
    vec3 position = CONTACT(c).position;
    int nearest = NONE;
    float least = UNBOUNDED;
    for (int old = first_cached_of(pair, cached); old < cached && CACHED(old).pair == pair; ++old) {
        float apart = squared(CACHED(old).position - position);
        if (apart >= least || CACHED(old).had_impact != 0) continue;
        least = apart;
        nearest = old;
    }
    if (nearest == NONE) return NONE;

    vec3 old_position = CACHED(nearest).position;
    for (int rival = max(c - MAX_MANIFOLD_POINTS + 1, 0); rival < min(c + MAX_MANIFOLD_POINTS, contacts); ++rival) {
        if (rival == c || CONTACT(rival).pair != pair) continue;
        float apart = squared(CONTACT(rival).position - old_position);
        if (apart < least || (apart == least && rival < c)) return NONE;
    }
    return nearest;
}

FN void inherit_force(int old, vec3 normal, REF(ContactRows) rows) {
    mat3 frame = frame_around(normal);
    rows.force = old == NONE ? vec3(0.0f) : CACHED(old).force * frame;
    rows.torque = old == NONE ? vec3(0.0f) : CACHED(old).torque * frame;
}

FN void cache_forces(int contacts) {
    FOR_EACH(c, 0, contacts) {
        Contact contact = CONTACT(c);
        ContactRows rows = ROWS(c);
        mat3 frame = frame_around(contact.normal);
        CachedContact kept = {
            contact.position, contact.pair, frame * rows.force, int(rows.compliance == 0.0f), frame * rows.torque, 0};
        CACHED(c) = kept;
    }
}

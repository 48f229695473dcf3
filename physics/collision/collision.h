// The collision stage (mj_collision): the broad phase, and then the narrow phase.
#ifndef TRINE_PHYSICS_COLLISION_COLLISION_H
#define TRINE_PHYSICS_COLLISION_COLLISION_H

#include "physics/collision/broad_phase.h"
#include "physics/collision/grid.h"
#include "physics/collision/narrow_phase.h"
#include "physics/collision/static_tree.h"
#include "physics/step/arena.h"

// Fills CONTACT, in order of pair key, and returns the number of contacts. If a list overflows, `status` says so.
// If `senses`, it also measures the pairs of the distance sensors.
STAGE int forward_collision(int step, bool senses, REF(WorldStatus) status) {
    place_bounds();
    int candidates = list_pairs_of_near_shapes(list_pairs_of_near_bodies());
    int neighbours = 0;
    if (unless_basic(MODEL.grid.member_count > 0)) {
        neighbours = list_neighbours();
        candidates += list_shapes_of_neighbours(min(neighbours, args.workspace.max_neighbours), candidates);
    }
    if (static_shape_count() > 0) candidates += list_pairs_with_static_shapes(candidates);
    int sensed_pairs = senses ? unless_basic(MODEL.sensed_pair_count) : 0;
    int found = narrow_phase(min(candidates, args.workspace.max_candidates), sensed_pairs);
    int kept = min(found, args.workspace.max_contacts);

    // Raising max_contacts also lengthens the broad phase's lists, so their overflow is reported as its own.
    bool lost_pairs = candidates > args.workspace.max_candidates || neighbours > args.workspace.max_neighbours;
    if (lost_pairs) found = max(found, args.workspace.max_contacts + 1);
    status.most_contacts = max(status.most_contacts, found);
    if (found > kept && status.overflowed_at == 0) status.overflowed_at = step + 1;
    return kept;
}

#endif

// The velocity stage (mj_comVel): each body's spatial velocity, and its bias acceleration. This is the forward pass of
// the recursive Newton-Euler algorithm at qacc = 0, which gives the Coriolis and centrifugal terms.
#ifndef TRINE_PHYSICS_DYNAMICS_VELOCITY_H
#define TRINE_PHYSICS_DYNAMICS_VELOCITY_H

#include "physics/step/arena.h"

// From a parent to its child. Across a joint that adds the velocity s:  a += v x s,  v += s.
FN void propagate_velocity(TreeEdge edge) {
    Spatial velocity = load_spatial(args.arena.cvel, edge.parent);
    Spatial acceleration = load_spatial(args.arena.cacc_bias, edge.parent);
    Spatial added = zero_spatial();
    for (int k = edge.first_dof, ends = edge.group_ends; ends != 0; ++k, ends >>= 1) {
        added = add_scaled(added, QVEL(k), dof_motion(k));
        if ((ends & 1) == 0) continue;
        acceleration = add(acceleration, cross_motion(velocity, added));
        velocity = add(velocity, added);
        added = zero_spatial();
    }
    store_spatial(args.arena.cvel, edge.body, velocity);
    store_spatial(args.arena.cacc_bias, edge.body, acceleration);
}

FN void forward_velocity() {
    FOR_RANGE(level, 0, MODEL.edge_level_count) {
        FOR_EACH(i, MODEL.edge_levels.at[level], MODEL.edge_levels.at[level + 1]) {
            propagate_velocity(MODEL.tree_edges.at[i]);
        }
        end_phase();
    }
}

#endif

// The velocity stage (mj_comVel): each body's spatial velocity, and its bias acceleration. This is the forward pass of
// the recursive Newton-Euler algorithm at qacc = 0, which gives the Coriolis and centrifugal terms.
//
// A motion (v1, a1), and another (v2, a2) relative to it, compose to
//
//     v = v1 + v2        a = a1 + a2 + v1 x v2
//
// That is associative, so the pass is a prefix sum along each body's path from the world.
#ifndef TRINE_PHYSICS_DYNAMICS_VELOCITY_H
#define TRINE_PHYSICS_DYNAMICS_VELOCITY_H

#include "physics/step/arena.h"

// A body's motion relative to its parent. The world and its children also accelerate against gravity.
FN void find_relative_motion(int b) {
    Body body = MODEL.bodies.at[b];
    Spatial velocity = zero_spatial(), added = zero_spatial();
    Spatial acceleration = spatial(vec3(0.0f), body.parent == 0 ? -GRAVITY : vec3(0.0f));
    NO_UNROLL for (int k = body.first_dof, ends = body.group_ends; ends != 0; ++k, ends >>= 1) {
        added = add_scaled(added, QVEL(k), dof_motion(k));
        if ((ends & 1) == 0) continue;
        acceleration = add(acceleration, cross_motion(velocity, added));
        velocity = add(velocity, added);
        added = zero_spatial();
    }
    store_spatial(args.arena.cvel, b, velocity);
    store_spatial(args.arena.cacc_bias, b, acceleration);
}

FN void compose_motions(ScanStep scan) {
    Spatial outer = load_spatial(args.arena.cvel, scan.ancestor), own = load_spatial(args.arena.cvel, scan.body);
    Spatial acceleration =
        add(load_spatial(args.arena.cacc_bias, scan.ancestor), load_spatial(args.arena.cacc_bias, scan.body));
    store_spatial(args.arena.cvel, scan.body, add(outer, own));
    store_spatial(args.arena.cacc_bias, scan.body, add(acceleration, cross_motion(outer, own)));
}

FN void forward_velocity() {
    FOR_EACH(b, 0, MODEL.body_count) find_relative_motion(b);
    end_phase();
    FOR_RANGE(round, 0, MODEL.scan_round_count) {
        FOR_EACH(i, MODEL.scan_rounds.at[round], MODEL.scan_rounds.at[round + 1])
            compose_motions(MODEL.scan_steps.at[i]);
        end_phase();
    }
}

#endif

// The wrenches that act on single bodies from outside: xfrc_applied, the fluid and adhesion.
#ifndef TRINE_PHYSICS_DYNAMICS_EXTERNAL_WRENCHES_H
#define TRINE_PHYSICS_DYNAMICS_EXTERNAL_WRENCHES_H

#include "physics/dynamics/actuators.h"
#include "physics/dynamics/fluid.h"
#include "physics/step/arena.h"

// xfrc_applied, about the body's centre of mass.
FN Spatial applied_wrench(int b) {
    float given[6];
    UNROLL for (int i = 0; i < 6; ++i) given[i] = DATA(xfrc_applied, 6 * b + i);
    return spatial(vec3(given[3], given[4], given[5]), vec3(given[0], given[1], given[2]));
}

FN bool has_external_wrenches() {
    return (args.pushed | unless_basic(MODEL.has_fluid) | unless_basic(MODEL.has_adhesion)) != 0;
}

// Their sum, about the body's centre of mass. `frame` is the body's inertial frame.
FN Spatial external_wrench(int b, Pose frame, int contacts) {
    Spatial total = args.pushed != 0 ? applied_wrench(b) : zero_spatial();
    if (unless_basic(MODEL.has_fluid) != 0) total = add(total, fluid_wrench(b, frame));
    if (unless_basic(MODEL.has_adhesion) != 0) total = add(total, adhesion_wrench(b, frame.pos, contacts));
    return total;
}

#endif

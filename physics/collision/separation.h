// The separation of any two convex shapes: in closed form if there is one, and otherwise by GJK and EPA.
#ifndef TRINE_PHYSICS_COLLISION_SEPARATION_H
#define TRINE_PHYSICS_COLLISION_SEPARATION_H

#include "physics/collision/epa.h"
#include "physics/collision/primitives.h"
#include "physics/collision/support.h"
#include "physics/step/arena.h"

// The separation of the shapes' surfaces. Beyond `reach`, the distance may be only a lower bound. Unless
// `is_sensed`, two boxes get only what contact needs (see two_boxes).
FN Separation separate(ShapePair pair, float reach, bool is_sensed) {
    float radii = pair.a.radius + pair.b.radius;
    Separation cores;
    if (pair.a.kind == SHAPE_PLANE) {
        cores = plane_and_core(pair);
    } else if (pair.a.kind >= SHAPE_SPHERE && pair.b.kind <= SHAPE_CAPSULE) {
        cores = two_segments(pair);
    } else if (pair.a.kind == SHAPE_SPHERE && (pair.b.kind == SHAPE_BOX || pair.b.kind == SHAPE_CYLINDER)) {
        cores = point_and_box_or_cylinder(pair);
    } else if (pair.a.kind == SHAPE_BOX && pair.b.kind == SHAPE_BOX && !is_sensed) {
        cores = two_boxes(pair);
    } else {
        cores = two_convex_cores(pair, reach + radii);
    }
    return make_separation(cores.normal, cores.distance - radii, cores.point - pair.b.radius * cores.normal);
}

#endif

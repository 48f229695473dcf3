// How a geom, a light, a camera or a set of splats is attached to a body.
#ifndef TRINE_ENGINE_SCENE_MOUNT_H
#define TRINE_ENGINE_SCENE_MOUNT_H

#include "splatting/transform.h"

BEGIN_KERNEL_TYPES
CONST int NO_TARGET = -1;
CONST int MOUNTS_OTHER = 0, MOUNTS_GEOM = 1, MOUNTS_LIGHT = 2, MOUNTS_CAMERA = 3;

// A body's origin; or, if `end` is not 0, the centre of mass of the bodies from it up to `end`.
struct Anchor {
    int body, end;
};

struct ALIGNED Mount {
    RigidTransform local;  // relative to the anchor: in its body's axes if `turns`, and else in the world's
    Anchor anchor;
    Anchor target;  // to look at, with z up; unless its body is NO_TARGET
    int turns;
    int element, id;  // of the model, whose fields give `local`
    int unused;
};
DECLARE_PTR(Mount, 16)
END_KERNEL_TYPES

#endif

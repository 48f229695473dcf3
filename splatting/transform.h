// Rigid transforms. Every instance, light, camera and set of splats has one in each world.
#ifndef TRINE_SPLATTING_TRANSFORM_H
#define TRINE_SPLATTING_TRANSFORM_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
// From an object's frame to the world: its three axes, with its origin in their w components. Cameras and lights look
// along +z.
struct ALIGNED RigidTransform {
    vec4 x, y, z;
};
DECLARE_PTR(RigidTransform, 16)

struct TransformTable {
    CONST_PTR(RigidTransform) all;  // [world, per_world]
    int worlds, per_world;
};

HOST_FN vec3 origin_of(RigidTransform t) { return vec3(t.x.w, t.y.w, t.z.w); }
HOST_FN mat3 axes_of(RigidTransform t) { return mat3(vec3(t.x), vec3(t.y), vec3(t.z)); }

HOST_FN RigidTransform rigid_transform(vec3 origin, mat3 axes) {
    RigidTransform t = {vec4(axes[0], origin.x), vec4(axes[1], origin.y), vec4(axes[2], origin.z)};
    return t;
}
END_KERNEL_TYPES

#endif

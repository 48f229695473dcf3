// Where things are. Solids, lamps, cameras and sets of splats each have a stance in every world.
#ifndef TRINE_SPLATTING_STANCE_H
#define TRINE_SPLATTING_STANCE_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
// A rigid frame's axes in the world, with its origin in their fourth components. Cameras and lamps face along z.
struct ALIGNED Stance {
    vec4 x, y, z;
};
DECLARE_PTR(Stance, 16)

struct Stances {
    CONST_PTR(Stance) all;  // [world, per_world]
    int worlds, per_world;
};

HOST_FN vec3 origin_of(Stance s) { return vec3(s.x.w, s.y.w, s.z.w); }
HOST_FN mat3 axes_of(Stance s) { return mat3(vec3(s.x), vec3(s.y), vec3(s.z)); }

HOST_FN Stance stance_at(vec3 origin, mat3 axes) {
    Stance s = {vec4(axes[0], origin.x), vec4(axes[1], origin.y), vec4(axes[2], origin.z)};
    return s;
}
END_KERNEL_TYPES

#endif

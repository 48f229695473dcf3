// From the poses of bodies to the transforms of the geoms, lights, cameras and splats that are mounted on them.
#ifndef TRINE_ENGINE_SCENE_FIND_TRANSFORMS_H
#define TRINE_ENGINE_SCENE_FIND_TRANSFORMS_H

#include "engine/scene/mount.h"

BEGIN_KERNEL_TYPES
CONST int MOUNTS_PER_TEAM = 64;

struct MountArgs {
    CONST_PTR(Mount) mounts;         // [copy, mount]
    CONST_PTR(vec4) masses;          // [copy, body]: the centre of mass in the body's frame, and the mass
    CONST_PTR(vec3) xpos;            // [world, body]
    CONST_PTR(vec4) xquat;           // the scalar first
    PTR(RigidTransform) transforms;  // [world, mount]
    int worlds, bodies, mount_count;
    int copies;  // 1, or one for each world
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(MountArgs)

#include "compute/kernels/rotations.h"

FN mat3 body_axes(int index) {
    vec4 q = args.xquat.at[index];
    return rotation_matrix(unit_quaternion(vec4(q.y, q.z, q.w, q.x)));
}

FN vec3 point_of(Anchor anchor, int first_body) {
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int body = anchor.body; body < anchor.end; ++body) {
        vec4 mass = args.masses.at[args.copies > 1 ? first_body + body : body];
        sum = sum + mass.w * vec4(args.xpos.at[first_body + body] + body_axes(first_body + body) * vec3(mass), 1.0f);
    }
    return sum.w > 0.0f ? vec3(sum) / sum.w : args.xpos.at[first_body + anchor.body];
}

FN mat3 facing(vec3 way) {
    vec3 forward = direction_or(way, -unit_axis(0)), right = direction_or(cross(forward, unit_axis(2)), unit_axis(0));
    return mat3(right, cross(forward, right), forward);
}

FN RigidTransform transform_of(Mount mount, int first_body) {
    mat3 turn = mount.turns != 0 ? body_axes(first_body + mount.anchor.body) : rotation_matrix(no_rotation());
    vec3 origin = point_of(mount.anchor, first_body) + turn * origin_of(mount.local);
    if (mount.target.body != NO_TARGET)
        return rigid_transform(origin, facing(point_of(mount.target, first_body) - origin));
    return rigid_transform(origin,
                           mat3(turn * vec3(mount.local.x), turn * vec3(mount.local.y), turn * vec3(mount.local.z)));
}

FN void run() {
    FOR_LANES(i, team() * MOUNTS_PER_TEAM, min((team() + 1) * MOUNTS_PER_TEAM, args.worlds * args.mount_count)) {
        Mount mount = args.mounts.at[args.copies > 1 ? i : i % args.mount_count];
        ASSERT(mount.anchor.body < args.bodies);
        args.transforms.at[i] = transform_of(mount, i / args.mount_count * args.bodies);
    }
}
#endif
#endif

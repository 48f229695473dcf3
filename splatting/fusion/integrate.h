// Adds one view to the voxels' sums. A team has one brick.
//
// A voxel at x, in the camera's frame, is (1 - p.x) / |p| from its pixel's tangent plane. Unlike the distance along the
// ray, that is the same from every side. A view's weight is the cosine of incidence over the fourth power of the range,
// and fades behind the surface. A ray that meets nothing says nothing, since it may have passed through a hole.
#ifndef TRINE_SPLATTING_FUSION_INTEGRATE_H
#define TRINE_SPLATTING_FUSION_INTEGRATE_H

#include "splatting/fusion/voxel_sums.h"

BEGIN_KERNEL_TYPES
struct IntegrateArgs {
    CONST_PTR(vec4) corners;  // [brick]: the centre of its first voxel
    CONST_PTR(vec4) planes;   // of fit_planes.h
    PTR(VoxelSums) sums;      // [brick, voxel]
    vec3 eye, right, down, forward;
    int side;
    float focal, voxel, near, range, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(IntegrateArgs)

CONST float BEST_RANGE = 30.0f;  // voxels. Nearer views gain little more weight

FN vec3 in_camera(vec3 point) {
    vec3 offset = point - args.eye;
    return vec3(dot(offset, args.right), dot(offset, args.down), dot(offset, args.forward));
}

FN bool may_be_seen(vec3 corner) {
    vec3 centre = in_camera(corner + vec3(0.5f * float(BRICK_SIDE - 1) * args.voxel));
    float radius = float(BRICK_SIDE) * args.voxel, tangent = 0.5f * float(args.side) / args.focal;
    return length(centre) < args.range && max(abs(centre.x), abs(centre.y)) - radius < tangent * (centre.z + radius);
}

FN void add_observation(vec3 point, vec4 pixel, REF(VoxelSums) sums) {
    float range = length(point), relative = range / (BEST_RANGE * args.voxel);
    float weight = 1.0f / (1.0f + relative * relative * relative * relative);
    float clearance = (pixel.w / point.z - 1.0f) * range / args.voxel;  // along the ray
    if (abs(clearance) > 2.0f * TRUNCATION) {
        sums.free_weight += clearance > 0.0f ? weight : 0.0f;
        sums.hidden_weight += clearance > 0.0f ? 0.0f : weight;
        return;
    }
    float to_plane = inversesqrt(dot(vec3(pixel), vec3(pixel)));
    vec3 normal = -to_plane * vec3(pixel);
    float distance = min((to_plane + dot(normal, point)) / args.voxel, TRUNCATION);
    float fade = clamp((TRUNCATION + distance) / (TRUNCATION - 1.0f), 0.0f, 1.0f);
    sums.hidden_weight += (1.0f - fade) * weight;
    weight *= fade * max(-dot(normal, point) / range, 0.0f);
    sums.normal += weight * (normal.x * args.right + normal.y * args.down + normal.z * args.forward);
    sums.distance += weight * distance;
    sums.weight += weight;
    if (distance <= 0.0f) return;
    sums.front_distance += weight * distance;
    sums.front_weight += weight;
}

FN void integrate_voxel(int index, vec3 point) {
    if (point.z < args.near) return;
    float side = float(args.side);
    float x = args.focal * point.x / point.z + 0.5f * side, y = args.focal * point.y / point.z + 0.5f * side;
    if (min(x, y) < 0.0f || max(x, y) >= side) return;
    vec4 pixel = args.planes.at[int(y) * args.side + int(x)];
    if (pixel.w == 0.0f) return;
    VoxelSums sums = args.sums.at[index];
    add_observation(point, pixel, sums);
    args.sums.at[index] = sums;
}

FN void run() {
    vec3 corner = vec3(args.corners.at[team()]);
    if (!may_be_seen(corner)) return;
    FOR_LANES(i, 0, BRICK_VOXELS) {
        int x = i % BRICK_SIDE, y = i / BRICK_SIDE % BRICK_SIDE, z = i / (BRICK_SIDE * BRICK_SIDE);
        vec3 at = vec3(float(x), float(y), float(z));
        integrate_voxel(team() * BRICK_VOXELS + i, in_camera(corner + args.voxel * at));
    }
}
#endif

#endif

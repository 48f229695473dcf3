// Casts a caller's rays (mj_ray) at the geoms, where the outputs xpos and xquat put them. A lane takes a ray.
#ifndef TRINE_PHYSICS_QUERIES_RAYS_H
#define TRINE_PHYSICS_QUERIES_RAYS_H

#include "physics/sensors/rays.h"
#include "physics/step/arena.h"
#include "physics/step/store.h"

FN void load_body_poses() {
    FOR_EACH(b, 0, MODEL.body_count) {
        int row = world() * MODEL.body_count + b;
        vec4 quat = vec4(stored_vector(args.data.xquat, 4 * row + 1), args.data.xquat.at[4 * row]);
        store_pose(args.arena.body_poses, b, make_pose(stored_vector(args.data.xpos, 3 * row), quat));
    }
    end_phase();
}

// Outwards, and of any length, at a point of a primitive's surface in its own frame.
FN vec3 primitive_normal(int kind, vec3 size, vec3 point) {
    if (kind == SHAPE_PLANE) return unit_axis(2);
    if (kind == SHAPE_SPHERE) return point;
    if (kind == SHAPE_CAPSULE) return point - clamp(point.z, -size.y, size.y) * unit_axis(2);
    if (kind == SHAPE_CYLINDER) {
        vec3 radial = vec3(point.x, point.y, 0.0f);
        return length(radial) - size.x > abs(point.z) - size.y ? radial : point - radial;
    }
    if (kind == SHAPE_ELLIPSOID)
        return vec3(point.x / (size.x * size.x), point.y / (size.y * size.y), point.z / (size.z * size.z));
    return point * unit_axis(longest_axis(vec3(point.x / size.x, point.y / size.y, point.z / size.z)));
}

FN vec3 hit_normal(Ray ray, RayHit hit) {
    Pose pose = frame_pose(geom_frame(hit.geom));
    Ray local = into_frame_of(pose, ray);
    vec3 normal = primitive_normal(MODEL.geoms.at[hit.geom].kind, FIELD_VEC3(geom_size, 3 * hit.geom),
                                   local.origin + hit.t * local.direction);
    if (hit.triangle != NONE) {
        vec3 a = MODEL.ray_corners.at[3 * hit.triangle];
        normal = cross(MODEL.ray_corners.at[3 * hit.triangle + 1] - a, MODEL.ray_corners.at[3 * hit.triangle + 2] - a);
    }
    return rotate(pose.quat, direction_or(normal, unit_axis(2)));
}

FN void run() {
    load_body_poses();
    FOR_EACH(i, 0, args.queries.rays.count) {
        Ray ray = {args.queries.rays.origins.at[world() * args.queries.rays.origin_stride + i],
                   args.queries.rays.directions.at[world() * args.queries.rays.direction_stride + i]};
        RayFilter ray_filter = {args.queries.rays.has_exclusions != 0 ? args.queries.rays.excluded_bodies.at[i] : NONE,
                                args.queries.rays.groups, args.queries.rays.includes_static != 0};
        RayHit hit = nearest_hit(ray, ray_filter);
        int result = world() * args.queries.rays.count + i;
        args.queries.rays.distances.at[result] = hit.geom != NONE ? hit.t : MISSED;
        args.queries.rays.geoms.at[result] = hit.geom;
        args.queries.rays.normals.at[result] = hit.geom != NONE ? hit_normal(ray, hit) : vec3(0.0f);
    }
}

#endif

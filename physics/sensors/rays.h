// Rays against geoms and sites. A ray is origin + t direction, with t >= 0 and a direction of unit length.
#ifndef TRINE_PHYSICS_SENSORS_RAYS_H
#define TRINE_PHYSICS_SENSORS_RAYS_H

#include "compute/kernels/bvh_traversal.h"
#include "physics/step/arena.h"

CONST float MISSED = -1.0f;

FN vec2 within_solid(Ray ray, Target target) {
    vec3 size = target.size;
    if (target.kind == SHAPE_BOX) return box_interval(ray, -size, size);
    float r = 1.0f / size.x;
    if (target.kind == SHAPE_SPHERE) return ellipsoid_interval(ray, vec3(0.0f), vec3(r));
    if (target.kind == SHAPE_ELLIPSOID)
        return ellipsoid_interval(ray, vec3(0.0f), vec3(r, 1.0f / size.y, 1.0f / size.z));
    return cylinder_interval(ray, size.x, size.y, target.kind == SHAPE_CAPSULE);
}

// A plane is seen only from above, and only within its size if it has one.
FN float hit_plane(Ray ray, vec3 size) {
    if (ray.direction.z > -TINY || ray.origin.z < 0.0f) return MISSED;
    float t = -ray.origin.z / ray.direction.z;
    vec3 point = abs(ray.origin + t * ray.direction);
    return (size.x > 0.0f && point.x > size.x) || (size.y > 0.0f && point.y > size.y) ? MISSED : t;
}

// The ray passes inside if it turns the same way about all three edges. Triangles overlap a little, so none slips
// between.
FN float hit_triangle(Ray ray, int first_corner) {
    vec3 a = MODEL.ray_corners.at[first_corner] - ray.origin;
    vec3 b = MODEL.ray_corners.at[first_corner + 1] - ray.origin;
    vec3 c = MODEL.ray_corners.at[first_corner + 2] - ray.origin;
    vec3 normal = cross(b - a, c - a);
    float facing = dot(ray.direction, normal);
    if (abs(facing) < TINY) return MISSED;
    const float seam = 1e-5f;
    vec3 weights = vec3(dot(ray.direction, cross(b, c - b)), dot(ray.direction, cross(c, a - c)),
                        dot(ray.direction, cross(a, b - a))) /
                   facing;
    return largest(-weights) < seam ? dot(a, normal) / facing : MISSED;
}

FN float nearer_hit(float a, float b) { return b >= 0.0f && (a < 0.0f || b < a) ? b : a; }

FN float hit_triangles(Ray ray, Target target) {
    float nearest = MISSED;
    BvhRay slab_ray = bvh_ray(ray);
    for (int next = target.root_node; next != BVH_END;) {
        int leaf = bvh_next_leaf(MODEL.ray_nodes, next, slab_ray, 0.0f, nearest < 0.0f ? INFINITE_T : nearest);
        if (leaf != BVH_EMPTY_LEAF) nearest = nearer_hit(nearest, hit_triangle(ray, 3 * bvh_leaf_first(leaf)));
    }
    return nearest;
}

// The distance to the target's surface, from outside or inside; or a negative number.
FN float cast_ray(Target target, vec3 origin, vec3 direction) {
    Pose pose = frame_pose(target.frame);
    Ray ray = {unrotate(pose.quat, origin - pose.pos), unrotate(pose.quat, direction)};
    if (target.kind == SHAPE_PLANE) return hit_plane(ray, target.size);
    if (target.kind == SHAPE_HULL) return hit_triangles(ray, target);
    vec2 inside = within_solid(ray, target);
    return inside.x > inside.y ? MISSED : nearer_hit(inside.y, inside.x);
}

// Along a frame's z axis, to the nearest geom of another body.
FN float range_from(Frame frame) {
    Pose pose = frame_pose(frame);
    float nearest = MISSED;
    FOR_RANGE(i, 0, MODEL.target_count) {
        Target target = TARGET(i);
        if (target.geom == NONE || target.frame.body == frame.body) continue;
        nearest = nearer_hit(nearest, cast_ray(target, pose.pos, rotate(pose.quat, unit_axis(2))));
    }
    return nearest;
}

#endif

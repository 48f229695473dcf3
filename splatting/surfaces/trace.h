// Finds a ray's closest hit, through the two-level BVH. The ray's direction may have any length.
//
// Back faces are culled, so a camera may sit inside a shape, and a ray that leaves a shape cannot hit it again through
// rounding. But both faces of any other mesh stop a shadow ray, because meshes are often open.
#ifndef TRINE_SPLATTING_SURFACES_TRACE_H
#define TRINE_SPLATTING_SURFACES_TRACE_H

#include "compute/kernels/bvh_traversal.h"
#include "splatting/surfaces/cast_args.h"

CONST float MIN_SHADOW_OPACITY = 0.5f;  // a more transparent instance casts no shadow

struct Hit {
    float t;  // t_max until something is hit
    int instance, triangle;
};

FN Ray to_object_space(RigidTransform transform, Ray ray) {
    Ray object_ray = {(ray.origin - origin_of(transform)) * axes_of(transform), ray.direction * axes_of(transform)};
    return object_ray;
}

// Each of these three returns the t of the hit, or INFINITE_T.

// Moller and Trumbore (1997). Triangles are widened a little, so that no ray slips between two.
FN float intersect_triangle(Ray ray, PackedTriangle triangle, bool two_sided) {
    const float overlap = 1e-5f;  // in barycentric coordinates
    vec3 offset = ray.origin - vec3(triangle.vertex);
    vec3 p = cross(ray.direction, vec3(triangle.edge2)), q = cross(offset, vec3(triangle.edge1));
    float det = dot(vec3(triangle.edge1), p), u = dot(offset, p), v = dot(ray.direction, q);
    float side = two_sided ? sign_of(det) : 1.0f;
    bool inside = side * det > 0.0f && min(min(side * u, side * v), side * (det - u - v)) >= -overlap * side * det;
    return inside ? dot(vec3(triangle.edge2), q) / det : INFINITE_T;
}

FN float intersect_plane(Ray ray, vec3 size) {
    float t = ray.direction.z < 0.0f ? -ray.origin.z / ray.direction.z : INFINITE_T;
    vec3 point = abs(ray.origin + t * ray.direction);
    return (size.x > 0.0f && point.x > size.x) || (size.y > 0.0f && point.y > size.y) ? INFINITE_T : t;
}

FN float intersect_convex(Ray ray, Instance instance) {
    vec3 size = instance.size;
    bool capsule = instance.kind == INSTANCE_CAPSULE;
    vec2 inside = instance.kind == INSTANCE_BOX ? box_interval(ray, -size, size)
                  : instance.kind == INSTANCE_ELLIPSOID
                      ? ellipsoid_interval(ray, vec3(0.0f), vec3(1.0f / size.x, 1.0f / size.y, 1.0f / size.z))
                      : cylinder_interval(ray, size.x, capsule ? size.z - size.x : size.z, capsule);
    return inside.x <= inside.y ? inside.x : INFINITE_T;
}

FN void keep_closest(REF(Hit) hit, float t_min, float t, int instance, int triangle) {
    Hit found = {t, instance, triangle};
    if (t > t_min && t < hit.t) hit = found;
}

// `link` is the root of the mesh's BVH, and the ray is in object space.
FN void trace_mesh(Ray ray, int instance, int link, float t_min, bool two_sided, REF(Hit) hit) {
    BvhRay slab_ray = bvh_ray(ray);
    int stack[BVH_MAX_DEPTH], stack_size = 0;
    for (;; link = stack[--stack_size]) {
        BVH_DESCEND(args.scene.mesh_nodes, 0, slab_ray, t_min, hit.t, link, stack, stack_size)
        for (int i = bvh_leaf_first(link); i < bvh_leaf_first(link) + bvh_leaf_count(link); ++i) {
            keep_closest(hit, t_min, intersect_triangle(ray, args.scene.triangles.at[i], two_sided), instance, i);
        }
        if (stack_size == 0) break;
    }
}

// For a shadow ray, `shadow_origin` is the instance that it leaves, and any hit ends the search. Other rays give
// ABSENT.
FN Hit trace(Ray ray, float t_min, float t_max, int shadow_origin) {
    bool shadow = shadow_origin != ABSENT;
    Hit hit = {t_max, ABSENT, ABSENT};
    for (int i = 0; i < args.scene.plane_count; ++i) {
        int plane = args.scene.planes.at[i];
        if (instance_at(plane).kind == INSTANCE_HIDDEN) continue;
        keep_closest(hit, t_min, intersect_plane(to_object_space(transform_at(plane), ray), instance_at(plane).size),
                     plane, ABSENT);
    }

    BvhRay slab_ray = bvh_ray(ray);
    int stack[BVH_MAX_DEPTH], stack_size = 0;
    for (int link = args.scene.top_root;; link = stack[--stack_size]) {
        BVH_DESCEND(args.scene.top_nodes, world * args.scene.top_node_count, slab_ray, t_min, hit.t, link, stack,
                    stack_size)
        if (link != BVH_EMPTY_LEAF && !(shadow && material_at(bvh_leaf_first(link)).opacity < MIN_SHADOW_OPACITY)) {
            int i = bvh_leaf_first(link);
            Instance instance = instance_at(i);
            Ray object_ray = to_object_space(transform_at(i), ray);
            if (instance.kind == INSTANCE_MESH) {
                trace_mesh(object_ray, i, instance.mesh, t_min, shadow && i != shadow_origin, hit);
            } else if (instance.kind != INSTANCE_HIDDEN) {
                keep_closest(hit, t_min, intersect_convex(object_ray, instance), i, ABSENT);
            }
        }
        if (stack_size == 0 || (shadow && hit.instance != ABSENT)) break;
    }
    return hit;
}

#endif

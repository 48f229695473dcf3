// Rays against geoms and sites. A ray is origin + t direction, with t >= 0.
#ifndef TRINE_PHYSICS_SENSORS_RAYS_H
#define TRINE_PHYSICS_SENSORS_RAYS_H

#include "compute/kernels/bvh_traversal.h"
#include "physics/step/arena.h"
#include "physics/step/frames.h"

CONST float MISSED = -1.0f;

// For a primitive of that kind and MuJoCo's size, in its own frame.
FN vec2 within_solid(Ray ray, int kind, vec3 size) {
    if (kind == SHAPE_BOX) return box_interval(ray, -size, size);
    float r = 1.0f / size.x;
    if (kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER)
        return cylinder_interval(ray, size.x, size.y, kind == SHAPE_CAPSULE);
    return ellipsoid_interval(ray, vec3(0.0f), kind == SHAPE_SPHERE ? vec3(r) : vec3(r, 1.0f / size.y, 1.0f / size.z));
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

// The distance to a solid's surface, from outside or inside; or a negative number.
FN float hit_solid(Ray ray, int kind, vec3 size) {
    vec2 inside = within_solid(ray, kind, size);
    return inside.x > inside.y ? MISSED : nearer_hit(inside.y, inside.x);
}

FN Ray into_frame_of(Pose pose, Ray ray) {
    Ray local = {unrotate(pose.quat, ray.origin - pose.pos), unrotate(pose.quat, ray.direction)};
    return local;
}

struct RayHit {
    float t;       // INFINITE_T until something is hit
    int geom;      // or NONE
    int triangle;  // of a mesh or a height field
};

FN void keep_nearer(float t, int geom, int triangle, REF(RayHit) nearest) {
    RayHit hit = {t, geom, triangle};
    if (t >= 0.0f && t < nearest.t) nearest = hit;
}

FN void hit_geom(Ray ray, int g, REF(RayHit) nearest) {
    Ray local = into_frame_of(frame_pose(geom_frame(g)), ray);
    int kind = MODEL.geoms.at[g].kind;
    if (!has_asset(kind)) {
        vec3 size = FIELD_VEC3(geom_size, 3 * g);
        keep_nearer(kind == SHAPE_PLANE ? hit_plane(local, size) : hit_solid(local, kind, size), g, NONE, nearest);
        return;
    }
    int asset = asset_of(g);
    BvhRay slab_ray = bvh_ray(local);
    for (int next = asset != NONE ? MODEL.assets.at[asset].root_node : BVH_END; next != BVH_END;) {
        int leaf = bvh_next_leaf(MODEL.ray_nodes, 0, next, slab_ray, 0.0f, nearest.t);
        if (leaf != BVH_EMPTY_LEAF)
            keep_nearer(hit_triangle(local, 3 * bvh_leaf_first(leaf)), g, bvh_leaf_first(leaf), nearest);
    }
}

// The geoms that a ray may hit.
struct RayFilter {
    int excluded_body;
    int groups;  // a bit for each
    bool includes_static;
};

// As in MuJoCo, no ray hits a geom that is wholly transparent.
FN bool passes(RayFilter ray_filter, int g) {
    Geom geom = MODEL.geoms.at[g];
    if (geom.body == ray_filter.excluded_body || (ray_filter.groups >> geom.group & 1) == 0) return false;
    if (geom.is_static != 0 && !ray_filter.includes_static) return false;
    int material = FIELD(geom_matid, g);
    bool has_material = material >= 0 && material < MODEL.material_count;
    return (has_material ? FIELD(mat_rgba, 4 * material + 3) : FIELD(geom_rgba, 4 * g + 3)) != 0.0f;
}

// Tries the geoms that are not in the static tree, and then the leaves of the tree that the ray enters.
FN RayHit nearest_hit(Ray ray, RayFilter ray_filter) {
    RayHit nearest = {INFINITE_T, NONE, NONE};
    BvhRay slab_ray = bvh_ray(ray);
    int next_node = MODEL.static_tree.geom_count > 0 ? 0 : BVH_END;
    NO_UNROLL for (int i = MODEL.static_tree.geom_count;; ++i) {
        int place = i;
        if (i >= MODEL.geom_count) {
            int leaf = bvh_next_leaf(MODEL.static_nodes, world() * MODEL.strides.static_nodes, next_node, slab_ray,
                                     0.0f, nearest.t);
            if (leaf == BVH_EMPTY_LEAF) break;
            place = bvh_leaf_first(leaf);
        }
        int g = MODEL.geom_order.at[place];
        if (passes(ray_filter, g)) hit_geom(ray, g, nearest);
    }
    return nearest;
}

// Along a frame's z axis, to the nearest geom of another body.
FN float range_from(Frame frame) {
    Pose pose = frame_pose(frame);
    Ray ray = {pose.pos, rotate(pose.quat, unit_axis(2))};
    RayFilter other_bodies = {frame.body, ~0, true};
    RayHit hit = nearest_hit(ray, other_bodies);
    return hit.geom != NONE ? hit.t : MISSED;
}

// The site whose frame is FRAME(frame).
FN Site site_at(int frame) { return MODEL.sites.at[MODEL.frame_sources.at[frame].id]; }

// The interval of a ray that is within that site.
FN vec2 within_site(Ray ray, int frame) {
    return within_solid(into_frame_of(frame_pose(FRAME(frame)), ray), site_at(frame).kind, site_at(frame).size);
}

FN bool is_inside_site(vec3 point, int frame) {
    Ray ray = {point, unit_axis(2)};
    vec2 inside = within_site(ray, frame);
    return inside.x < 0.0f && inside.y > 0.0f;
}

#endif

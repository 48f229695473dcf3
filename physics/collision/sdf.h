// Collision with a signed distance field, by point shells (McNeely et al. 1999; Barbic and James 2008).
//
// The points of one shape's shell are tested against the other's signed distance. A subtree of the shell is skipped if
// the distance at its centre exceeds its radius. On a curved primitive a point then slides to where the surface faces
// the other shape, so that it rolls smoothly. If the shell is coarser than the SDF's voxels, a tip could pass between
// its points, so the two shapes then change roles.
//
// A sphere or a capsule that is thinner than the SDF's band needs no shell: its distance is its axis's, less its
// radius.
#ifndef TRINE_PHYSICS_COLLISION_SDF_H
#define TRINE_PHYSICS_COLLISION_SDF_H

#include "physics/collision/broad_phase.h"
#include "physics/collision/manifold.h"
#include "physics/collision/point_reduction.h"
#include "physics/collision/signed_distance.h"
#include "physics/step/frames.h"

CONST int SLIDES = 2;
CONST float MIN_OPPOSITION = 0.25f;  // the cosine between one surface's normal and the reverse of the other's
CONST float PARALLEL_COSINE = 0.95f;
CONST float REDUCTION_SLOPE = 0.6f;  // see add_extreme_point

FN int sampled_shape_of(Shape shape) {
    return shape.kind == SHAPE_HULL ? MODEL.assets.at[max(asset_of(shape.geom), 0)].sampled_hull
                                    : MODEL.geoms.at[shape.geom].sampled;
}

// How a primitive's geom_size has changed since its shell was made.
FN vec3 stretch_of(Shape shape, SampledShape shell) {
    vec3 extent = shape.size + vec3(shape.radius);
    return vec3(extent.x / shell.extent.x, extent.y / shell.extent.y, extent.z / shell.extent.z);
}

// A cylinder's point stays put where a cap faces the other shape.
FN bool can_slide(Shape shape, vec3 direction) {
    return shape.kind < SHAPE_CYLINDER || (shape.kind == SHAPE_CYLINDER && abs(direction.z) < PARALLEL_COSINE);
}

// The point of a curved primitive that faces along `direction`, at about the same height as `point`.
FN vec3 slide(Shape shape, vec3 point, vec3 direction) {
    if (shape.kind == SHAPE_ELLIPSOID) return shape.size * normalize(shape.size * direction);
    if (shape.kind == SHAPE_CYLINDER) return shape.size.x * radial_direction(direction) + point.z * unit_axis(2);
    return on_segment(shape, point) + shape.radius * direction;
}

// A point of a shell, in the frame of the other shape.
struct ShellPoint {
    vec3 position, outward;
    vec4 other;  // that shape's normal and signed distance there
};

// `pose` is the shell's in the frame of `solid`. A leaf that is within `reach` gives the deepest point that it slides
// to; or none, if it meets the normal `visited`, and so would slide to a point that has been found.
FN ShellPoint probe(ShellNode node, bool is_leaf, Shape shell, Pose pose, Shape solid, int sampled, float reach,
                    vec3 visited) {
    if (is_leaf && shell.kind == SHAPE_CAPSULE) node.point = slide(shell, node.point, node.normal);
    ShellPoint deepest = {vec3(0.0f), vec3(0.0f), vec4(vec3(0.0f), UNBOUNDED)};
    NO_UNROLL for (int slides = 0;; ++slides) {
        vec3 position = transform(pose, node.point);
        ShellPoint point = {position, rotate(pose.quat, node.normal), distance_to(solid, sampled, position)};
        if (is_leaf && slides == 0 && dot(vec3(point.other), visited) > PARALLEL_COSINE) break;
        if (point.other.w < deepest.other.w) deepest = point;
        node.normal = unrotate(pose.quat, -vec3(point.other));
        if (!is_leaf || slides == SLIDES || !(deepest.other.w < reach) || !can_slide(shell, node.normal)) break;
        node.point = slide(shell, node.point, node.normal);
    }
    return deepest;
}

// Adds the points of one shape's shell that are within reach of the other. A point must face the surface that it has
// passed: otherwise a sliding shape would catch on the other's edge.
FN void add_shell_points(Pair shapes, bool is_second, float reach) {
    int own = is_second ? shapes.b : shapes.a, other = is_second ? shapes.a : shapes.b;
    SampledShape shell = MODEL.sampled_shapes.at[sampled_shape_of(SHAPE(own))];
    vec3 stretch = stretch_of(SHAPE(own), shell);
    Pose pose = relative_pose(bound_pose(other), bound_pose(own));
    int sampled = sampled_shape_of(SHAPE(other));
    bool is_round = SHAPE(own).kind == SHAPE_SPHERE || SHAPE(own).kind == SHAPE_ELLIPSOID;
    vec3 visited = vec3(0.0f);
    NO_UNROLL for (int i = shell.first_node; i < shell.end_node;) {
        ShellNode node = MODEL.shell_nodes.at[i];
        bool is_leaf = node.next == i + 1;
        float node_reach = reach + largest(stretch) * node.radius;
        node.point = stretch * node.point;
        ShellPoint point = probe(node, is_leaf, SHAPE(own), pose, SHAPE(other), sampled, node_reach, visited);
        i = point.other.w < node_reach ? i + 1 : node.next;

        vec3 normal = vec3(point.other), middle = point.position - 0.5f * point.other.w * normal;
        if (is_leaf && is_round && point.other.w < node_reach) visited = normal;
        if (!is_leaf || !(point.other.w < reach) || dot(point.outward, normal) > -MIN_OPPOSITION) continue;
        add_extreme_point(vec4(is_second ? middle : unrotate(pose.quat, middle - pose.pos), point.other.w),
                          is_second ? normal : unrotate(pose.quat, -normal), REDUCTION_SLOPE);
    }
}

// Sphere tracing along the axis of the pair's first shape, in steps of at least half a voxel.
FN void add_axis_points(Pair shapes, float voxel, float reach) {
    float radius = SHAPE(shapes.a).radius, end = SHAPE(shapes.a).size.z;
    Pose pose = relative_pose(bound_pose(shapes.b), bound_pose(shapes.a));
    int sampled = sampled_shape_of(SHAPE(shapes.b));
    NO_UNROLL for (float z = -end;;) {
        vec4 solid = distance_to_mesh(sampled, transform(pose, z * unit_axis(2)));
        float distance = solid.w - radius;
        vec3 normal = unrotate(pose.quat, -vec3(solid));
        vec4 point = vec4(z * unit_axis(2) + (radius + 0.5f * distance) * normal, distance);
        if (distance < reach && end > 0.0f) {
            add_extreme_point(point, normal, REDUCTION_SLOPE);
        } else if (distance < reach) {
            CONTACT_POINTS.points[0] = point;
            CONTACT_POINTS.normals[CONTACT_POINTS.count++] = normal;
        }
        if (!(z < end)) break;
        z = min(z + max(distance - reach, 0.5f * voxel), end);
    }
}

// Fills CONTACT_POINTS, in the frame of the pair's first shape. The second is an SDF.
STAGE void collide_with_sdf(Pair shapes, float reach) {
    Shape a = SHAPE(shapes.a), b = SHAPE(shapes.b);
    SampledShape shell = MODEL.sampled_shapes.at[sampled_shape_of(a)];
    float voxel = MODEL.sampled_shapes.at[sampled_shape_of(b)].voxel;
    if ((a.kind == SHAPE_SPHERE || a.kind == SHAPE_CAPSULE) && a.radius < BAND_VOXELS * voxel) {
        add_axis_points(shapes, voxel, reach);
    } else {
        bool suffices = a.kind != SHAPE_PLANE && a.kind != SHAPE_SDF &&
                        largest(stretch_of(a, shell)) * shell.spacing <= MAX_SHELL_SPACING * voxel;
        FOR_RANGE(side, 0, suffices ? 1 : 2) add_shell_points(shapes, side == 1, reach);
    }

    // A round shape touches each surface at one point.
    float roundness = a.kind == SHAPE_ELLIPSOID ? -largest(-a.size) : a.radius, size = min(a.scale, b.scale);
    merge_near_points(max(SAME_POINT * size, roundness < b.scale ? ROOT_HALF * roundness : 0.0f), PARALLEL_COSINE);
}

#endif

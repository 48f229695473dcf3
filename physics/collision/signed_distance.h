// The signed distance from a point to a shape, in the shape's frame. Each function returns the outward normal, and the
// distance in w. Well outside a mesh or an ellipsoid, the distance is only a lower bound.
#ifndef TRINE_PHYSICS_COLLISION_SIGNED_DISTANCE_H
#define TRINE_PHYSICS_COLLISION_SIGNED_DISTANCE_H

#include "physics/collision/support.h"
#include "physics/step/arena.h"

// In steps.
FN vec4 unpack_sample(SdfSample bits) {
    return vec4(float(int(bits.gradient_xy << 16) >> 16), float(int(bits.gradient_xy) >> 16),
                float(int(bits.z_and_distance << 16) >> 16), float(int(bits.z_and_distance) >> 16));
}

// Trilinear, in the distance and in its gradient, so that normals are continuous. `at` is in voxels from the corner.
FN vec4 interpolate_brick(int first_sample, vec3 at) {
    int x = min(int(at.x), BRICK_CELLS - 1), y = min(int(at.y), BRICK_CELLS - 1), z = min(int(at.z), BRICK_CELLS - 1);
    vec3 upper = at - vec3(float(x), float(y), float(z)), lower = vec3(1.0f) - upper;
    int first = first_sample + (z * BRICK_NODES + y) * BRICK_NODES + x;
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    FOR_OWNED(k, 8) {
        int dx = k & 1, dy = k >> 1 & 1, dz = k >> 2;
        float weight = (dx != 0 ? upper.x : lower.x) * (dy != 0 ? upper.y : lower.y) * (dz != 0 ? upper.z : lower.z);
        sum = sum + weight * unpack_sample(MODEL.sdf_samples.at[first + (dz * BRICK_NODES + dy) * BRICK_NODES + dx]);
    }
    return (1.0f / SAMPLE_STEPS) * sum;
}

// A brick without samples is wholly outside the band, or wholly inside the mesh.
FN vec4 distance_to_mesh(int sampled, vec3 point) {
    SampledShape sdf = MODEL.sampled_shapes.at[sampled];
    float side = float(BRICK_CELLS);
    vec3 wanted = (point - sdf.low) / sdf.voxel;
    vec3 at = clamp(wanted, vec3(0.0f), side * vec3(float(sdf.columns), float(sdf.rows), float(sdf.layers)));
    if (squared(wanted - at) != 0.0f) return vec4(unit_axis(2), sdf.band + sdf.voxel * largest(abs(wanted - at)));

    int x = min(int(at.x / side), sdf.columns - 1), y = min(int(at.y / side), sdf.rows - 1),
        z = min(int(at.z / side), sdf.layers - 1);
    SdfBrick brick = MODEL.sdf_bricks.at[sdf.first_brick + (z * sdf.rows + y) * sdf.columns + x];
    at -= side * vec3(float(x), float(y), float(z));
    vec4 value = (1.0f / SAMPLE_STEPS) * unpack_sample(brick.centre);
    vec3 from_centre = at - vec3(0.5f * side);
    if (brick.first_sample >= 0) {
        value = interpolate_brick(brick.first_sample, at);
    } else {
        value.w = value.w > 0.0f ? max(value.w - length(from_centre), sdf.band / sdf.voxel)
                                 : value.w + dot(vec3(value), from_centre);
    }
    return vec4(direction_or(vec3(value), unit_axis(2)), sdf.voxel * value.w);
}

// A cylinder is a box in the coordinates (radius, z).
FN vec4 distance_to_box_or_cylinder(Shape shape, vec3 point) {
    bool is_box = shape.kind == SHAPE_BOX;
    vec3 radial = radial_direction(point);
    vec3 excess = is_box ? abs(point) - shape.size
                         : vec3(dot(point, radial) - shape.size.x, -UNBOUNDED, abs(point.z) - shape.size.z);
    float most = largest(excess);
    vec3 outside = max(excess, vec3(0.0f));
    vec3 normal = direction_or(outside, unit_axis(excess.x == most ? 0 : excess.y == most ? 1 : 2));
    return vec4(is_box ? signs_of(point) * normal : normal.x * radial + sign_of(point.z) * normal.z * unit_axis(2),
                most > 0.0f ? length(outside) : most);
}

FN vec4 distance_to_ellipsoid(vec3 size, vec3 point) {
    vec3 inverse_size = vec3(1.0f / size.x, 1.0f / size.y, 1.0f / size.z);
    float radius = length(inverse_size * point);
    vec3 gradient = inverse_size * direction_or(inverse_size * point, unit_axis(2));
    return vec4(normalize(gradient), (radius - 1.0f) / (radius > 1.0f ? largest(inverse_size) : length(gradient)));
}

// The nearest point of a sphere's or a capsule's core.
FN vec3 on_segment(Shape shape, vec3 point) { return clamp(point.z, -shape.size.z, shape.size.z) * unit_axis(2); }

FN vec4 distance_to(Shape shape, int sampled, vec3 point) {
    if (shape.kind >= SHAPE_HULL) return distance_to_mesh(sampled, point);
    if (shape.kind >= SHAPE_CYLINDER) return distance_to_box_or_cylinder(shape, point);
    if (shape.kind == SHAPE_ELLIPSOID) return distance_to_ellipsoid(shape.size, point);
    if (shape.kind == SHAPE_PLANE) return vec4(unit_axis(2), point.z);
    vec3 offset = point - on_segment(shape, point);
    return vec4(direction_or(offset, unit_axis(2)), length(offset) - shape.radius);
}

#endif

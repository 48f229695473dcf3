// The length, Jacobian and velocity of each derived coordinate: the counterpart of mj_tendon and mj_transmission, and
// of the equalities' part of mj_makeConstraint. Each measure_ function adds to the Jacobian's row, and returns the
// length.
#ifndef TRINE_PHYSICS_COORDINATES_DERIVED_H
#define TRINE_PHYSICS_COORDINATES_DERIVED_H

#include "physics/coordinates/jacobian.h"
#include "physics/coordinates/tendon_wrapping.h"
#include "physics/step/arena.h"

FN float measure_fixed_segment(DerivedCoordinate derived, TendonSegment segment) {
    add_coordinate_jacobian(derived, segment.from, segment.scale);
    return segment.scale * length_of(segment.from);
}

// The tendon is straight from point 0 to 1 and from 2 to 3, and wraps around the geom from 1 to 2.
FN float measure_spatial_segment(DerivedCoordinate derived, TendonSegment segment) {
    Frame from = MODEL.frames.at[segment.from], to = MODEL.frames.at[segment.to];
    vec3 start = frame_pose(from).pos, end = frame_pose(to).pos;
    vec3 points[4] = {start, end, end, end};
    int bodies[4] = {from.body, to.body, to.body, to.body};
    int count = 2;
    float total = 0.0f;

    if (segment.wrap_geom != NONE) {
        Frame wrap_geom = MODEL.frames.at[segment.wrap_geom];
        Pose pose = frame_pose(wrap_geom);
        vec3 side = segment.side != NONE ? frame_pose(MODEL.frames.at[segment.side]).pos - pose.pos : vec3(0.0f);
        Wrap wrap = wrap_around(segment, unrotate(pose.quat, start - pose.pos), unrotate(pose.quat, end - pose.pos),
                                unrotate(pose.quat, side));
        if (wrap.touches) {
            points[1] = transform(pose, wrap.entry);
            points[2] = transform(pose, wrap.exit);
            bodies[1] = wrap_geom.body;
            bodies[2] = wrap_geom.body;
            count = 4;
            total = wrap.arc;
        }
    }

    FOR_RANGE(i, 0, count) {
        vec3 outward = points[i] - points[i ^ 1];
        total += 0.5f * length(outward);
        if (bodies[i] == bodies[i ^ 1]) continue;
        add_wrench_to_jacobian(derived, bodies[i], 0, points[i],
                               spatial(vec3(0.0f), segment.scale * direction_or(outward, vec3(0.0f))));
    }
    return segment.scale * total;
}

FN float measure_tendon(DerivedCoordinate derived) {
    float total = 0.0f;
    FOR_RANGE(i, derived.a, derived.b) {
        TendonSegment segment = MODEL.tendon_segments.at[i];
        total += derived.kind == DERIVED_FIXED_TENDON ? measure_fixed_segment(derived, segment)
                                                      : measure_spatial_segment(derived, segment);
    }
    return total;
}

FN float measure_coupling(DerivedCoordinate derived) {
    Coupling coupling = MODEL.couplings.at[derived.a];
    float x = coupling.b != NONE ? length_of(coupling.b) - coupling.reference_b : 0.0f;
    float value = 0.0f, slope = 0.0f;
    UNROLL for (int power = 4; power >= 0; --power) {
        slope = slope * x + value;
        value = value * x + coupling.coefficients[power];
    }
    add_coordinate_jacobian(derived, coupling.a, 1.0f);
    if (coupling.b != NONE) add_coordinate_jacobian(derived, coupling.b, -slope);
    return length_of(coupling.a) - coupling.reference_a - value;
}

// For a ball joint's limit, and a transmission on a ball or free joint. The joint's own dofs are the row's last
// non-zeros. As in MuJoCo, a free joint has no length.
FN float measure_joint_rotation(DerivedCoordinate derived) {
    Joint joint = MODEL.joints.at[derived.a];
    bool is_free = joint.kind == JOINT_FREE;
    vec4 quat = load_quaternion(args.arena.qpos + joint.qpos + (is_free ? 3 : 0));
    vec3 rotation = rotation_vector(quat);
    vec3 axis = derived.kind == DERIVED_JOINT_IN_PARENT ? unrotate(quat, derived.angular) : derived.angular;
    if (derived.kind == DERIVED_BALL_ANGLE) axis = direction_or(rotation, unit_axis(0));

    int end = args.arena.jacobian + derived.first_nonzero + derived.nonzero_count;
    store3(end - 3, axis);
    if (is_free) store3(end - 6, derived.linear);
    return is_free ? 0.0f : dot(axis, rotation);
}

// For a coordinate between two frames: the wrench on frame a of a unit force along it. Frame b gets the opposite.
FN Spatial frame_wrench(DerivedCoordinate derived, Pose a, Pose b) {
    if (derived.kind != DERIVED_CONNECT_OR_WELD) return rotated(b.quat, spatial(derived.angular, derived.linear));
    return spatial(0.5f * vec3(multiply(multiply(b.quat, vec4(derived.angular, 0.0f)), conjugate(a.quat))),
                   derived.linear);
}

// For site transmissions, connects and welds. A site without a refsite is both frames, and has no reaction or length.
FN float measure_frames(DerivedCoordinate derived) {
    Frame first = MODEL.frames.at[derived.a], second = MODEL.frames.at[derived.b];
    Pose a = frame_pose(first), b = frame_pose(second);
    Spatial wrench = frame_wrench(derived, a, b);
    add_wrench_to_jacobian(derived, first.body, derived.common_ancestors, a.pos, wrench);
    if (derived.kind == DERIVED_SITE) return 0.0f;

    add_wrench_to_jacobian(derived, second.body, derived.common_ancestors, b.pos,
                           add_scaled(zero_spatial(), -1.0f, wrench));
    float translation = dot(wrench.linear, a.pos - b.pos);
    if (derived.kind == DERIVED_CONNECT_OR_WELD)
        return translation + dot(derived.angular, vec3(multiply(conjugate(b.quat), a.quat)));

    // With a refsite, MuJoCo composes each site's rotation after its body's, not before, and models rely on its
    // lengths.
    vec4 rotation = multiply(conjugate(multiply(second.quat, body_pose(second.body).quat)),
                             multiply(first.quat, body_pose(first.body).quat));
    return translation + dot(derived.angular, rotation_vector(rotation));
}

FN float measure(DerivedCoordinate derived) {
    if (derived.kind <= DERIVED_SPATIAL_TENDON) return measure_tendon(derived);
    if (derived.kind == DERIVED_COUPLING) return measure_coupling(derived);
    return derived.kind <= DERIVED_JOINT_IN_PARENT ? measure_joint_rotation(derived) : measure_frames(derived);
}

// Two phases: the tendons, and then the other coordinates, which may read them.
FN void update_derived_coordinates() {
    for (int first = 0; first < unless_basic(MODEL.derived_count);) {
        int end = first < MODEL.tendon_count ? MODEL.tendon_count : unless_basic(MODEL.derived_count);
        FOR_EACH(l, first, end) {
            DerivedCoordinate derived = MODEL.derived_coordinates.at[l];
            FOR_RANGE(i, 0, derived.nonzero_count) JACOBIAN(derived.first_nonzero + i) = 0.0f;
            float measured = measure(derived);
            DERIVED_LENGTH(l) = measured;
            DERIVED_VELOCITY(l) = jacobian_row_product(derived, args.arena.jacobian, args.arena.qvel, false);
        }
        end_phase();
        first = end;
    }
}

#endif

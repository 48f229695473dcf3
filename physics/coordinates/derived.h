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
    Frame from = FRAME(segment.from), to = FRAME(segment.to);
    vec3 start = frame_pose(from).pos, end = frame_pose(to).pos;
    vec3 points[4] = {start, end, end, end};
    int bodies[4] = {from.body, to.body, to.body, to.body};
    int count = 2;
    float total = 0.0f;

    if (segment.wrap_geom != NONE) {
        Frame wrap_geom = FRAME(segment.wrap_geom);
        Pose pose = frame_pose(wrap_geom);
        vec3 side = segment.side != NONE ? frame_pose(FRAME(segment.side)).pos - pose.pos : vec3(0.0f);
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

// The second derivative of a spatial tendon's length at qacc = 0. With the ends' relative velocity v and acceleration
// a, a segment of length s along u adds  u . a + (|v|^2 - (u . v)^2) / s.  A tendon with armature wraps no geom.
FN float tendon_bias_acceleration(DerivedCoordinate derived) {
    float total = 0.0f;
    FOR_RANGE(i, derived.a, derived.b) {
        TendonSegment segment = MODEL.tendon_segments.at[i];
        vec3 span = vec3(0.0f), v = vec3(0.0f), a = vec3(0.0f);
        FOR_RANGE(end, 0, 2) {
            Frame frame = FRAME(end == 0 ? segment.from : segment.to);
            vec3 point = frame_pose(frame).pos;
            span = point - span;
            v = velocity_at(frame.body, point).linear - v;
            a = point_bias_acceleration(frame.body, point).linear - a;
        }
        vec3 u = direction_or(span, vec3(0.0f));
        if (squared(span) > TINY) total += segment.scale * (dot(u, a) + squared(cross(u, v)) / length(span));
    }
    return total;
}

// A joint's or a tendon's displacement from its length in qpos0.
FN float displacement_of(int i) {
    return length_of(i) - (is_dof(i) ? FIELD(qpos0, MODEL.dofs.at[i].qpos) : FIELD(tendon_length0, i - MODEL.nv));
}

// A joint or tendon equality makes the displacement of a a polynomial in that of b.
FN float measure_coupling(DerivedCoordinate derived, int equality) {
    float x = derived.b != NONE ? displacement_of(derived.b) : 0.0f;
    float value = 0.0f, slope = 0.0f;
    UNROLL for (int power = 4; power >= 0; --power) {
        slope = slope * x + value;
        value = value * x + FIELD(eq_data, EQUALITY_FLOATS * equality + power);
    }
    add_coordinate_jacobian(derived, derived.a, 1.0f);
    if (derived.b != NONE) add_coordinate_jacobian(derived, derived.b, -slope);
    return displacement_of(derived.a) - value;
}

// For a ball joint's limit, and a transmission on a ball or free joint. The joint's own dofs are the row's last
// non-zeros. As in MuJoCo, a free joint has no length.
FN float measure_joint_rotation(DerivedCoordinate derived) {
    Joint joint = JOINT(derived.a);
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

// A slider moves along its z axis, and a rod of length r joins it to the crank, whose offset from it is v:
//     length = z . v - sqrt((z . v)^2 + r^2 - |v|^2)
// Returns the length's gradient by v, and the length in w. A rod that is too short to reach leaves out the root.
FN vec4 slider_crank(vec3 v, vec3 axis, float rod) {
    float along = dot(axis, v), discriminant = along * along + rod * rod - squared(v);
    if (discriminant <= 0.0f) return vec4(axis, along);
    float root = sqrt(discriminant);
    return vec4(axis + (v - along * axis) / root, along - root);
}

// For site transmissions, slider-cranks, connects and welds. A site without a refsite is both frames, and has no
// reaction or length.
FN float measure_frames(DerivedCoordinate derived) {
    Frame first = FRAME(derived.a), second = FRAME(derived.b);
    Pose a = frame_pose(first), b = frame_pose(second);
    bool is_crank = derived.kind == DERIVED_SLIDER_CRANK;
    Spatial wrench = frame_wrench(derived, a, b);
    vec4 crank = vec4(vec3(0.0f), 0.0f);
    if (is_crank) {
        crank = derived.linear.x * slider_crank(a.pos - b.pos, rotate(b.quat, unit_axis(2)), derived.linear.y);
        wrench = spatial(vec3(0.0f), vec3(crank));
    }
    add_wrench_to_jacobian(derived, first.body, derived.common_ancestors, a.pos, wrench);
    if (derived.kind == DERIVED_SITE) return 0.0f;

    add_wrench_to_jacobian(derived, second.body, derived.common_ancestors, is_crank ? a.pos : b.pos,
                           add_scaled(zero_spatial(), -1.0f, wrench));
    if (is_crank) return crank.w;
    float translation = dot(wrench.linear, a.pos - b.pos);
    if (derived.kind == DERIVED_CONNECT_OR_WELD)
        return translation + dot(derived.angular, vec3(multiply(conjugate(b.quat), a.quat)));

    // With a refsite, MuJoCo composes each site's rotation after its body's, not before, and models rely on its
    // lengths.
    vec4 rotation = multiply(conjugate(multiply(second.quat, body_pose(second.body).quat)),
                             multiply(first.quat, body_pose(first.body).quat));
    return translation + dot(derived.angular, rotation_vector(rotation));
}

FN float measure(DerivedCoordinate derived, int l) {
    if (derived.kind <= DERIVED_SPATIAL_TENDON) return measure_tendon(derived);
    if (derived.kind == DERIVED_COUPLING) return measure_coupling(derived, COORDINATE(MODEL.nv + l).equality);
    return derived.kind <= DERIVED_JOINT_IN_PARENT ? measure_joint_rotation(derived) : measure_frames(derived);
}

// Two phases: the tendons, and then the other coordinates, which may read them.
FN void update_derived_coordinates() {
    for (int first = 0; first < unless_basic(MODEL.derived_count);) {
        int end = first < MODEL.tendon_count ? MODEL.tendon_count : unless_basic(MODEL.derived_count);
        FOR_EACH(l, first, end) {
            DerivedCoordinate derived = DERIVED(l);
            FOR_RANGE(i, 0, derived.nonzero_count) JACOBIAN(derived.first_nonzero + i) = 0.0f;
            float measured = measure(derived, l);
            DERIVED_LENGTH(l) = measured;
            DERIVED_VELOCITY(l) = jacobian_row_product(derived, args.arena.jacobian, args.arena.qvel, false);
        }
        end_phase();
        first = end;
    }
}

#endif

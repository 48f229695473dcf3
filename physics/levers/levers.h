// The length and gradient of every lever. Each lane takes one, and each function returns its length.
#ifndef TRINE_PHYSICS_LEVERS_LEVERS_H
#define TRINE_PHYSICS_LEVERS_LEVERS_H

FN float measure_fixed_span(Lever lever, Span span) {
    add_gradient(lever, span.from, span.scale);
    return span.scale * length_of(span.from);
}

// The tendon is straight from point 0 to 1 and from 2 to 3, and lies on the obstacle between.
FN float measure_spatial_span(Lever lever, Span span) {
    Frame from = MODEL.frames.at[span.from], to = MODEL.frames.at[span.to];
    vec3 start = frame_pose(from).pos, end = frame_pose(to).pos;
    vec3 points[4] = {start, end, end, end};
    int bodies[4] = {from.body, to.body, to.body, to.body};
    int count = 2;
    float total = 0.0f;

    if (span.obstacle != NONE) {
        Frame obstacle = MODEL.frames.at[span.obstacle];
        Pose pose = frame_pose(obstacle);
        vec3 side = span.side != NONE ? frame_pose(MODEL.frames.at[span.side]).pos - pose.pos : vec3(0.0f);
        Wrap wrap = wrap_around(span, unrotate(pose.quat, start - pose.pos), unrotate(pose.quat, end - pose.pos),
                                unrotate(pose.quat, side));
        if (wrap.touches) {
            points[1] = transform(pose, wrap.entry);
            points[2] = transform(pose, wrap.exit);
            bodies[1] = obstacle.body;
            bodies[2] = obstacle.body;
            count = 4;
            total = wrap.arc;
        }
    }

    FOR_RANGE(i, 0, count) {
        vec3 outward = points[i] - points[i ^ 1];
        total += 0.5f * length(outward);
        if (bodies[i] == bodies[i ^ 1]) continue;
        add_wrench(lever, bodies[i], 0, points[i], spatial(vec3(0.0f), span.scale * direction_or(outward, vec3(0.0f))));
    }
    return span.scale * total;
}

FN float measure_tendon(Lever lever) {
    float total = 0.0f;
    FOR_RANGE(i, lever.a, lever.b) {
        Span span = MODEL.spans.at[i];
        total += lever.kind == LEVER_FIXED_TENDON ? measure_fixed_span(lever, span) : measure_spatial_span(lever, span);
    }
    return total;
}

FN float measure_coupling(Lever lever) {
    Coupling coupling = MODEL.couplings.at[lever.a];
    float x = coupling.b != NONE ? length_of(coupling.b) - coupling.reference_b : 0.0f;
    float value = 0.0f, slope = 0.0f;
    UNROLL for (int power = 4; power >= 0; --power) {
        slope = slope * x + value;
        value = value * x + coupling.coefficients[power];
    }
    add_gradient(lever, coupling.a, 1.0f);
    if (coupling.b != NONE) add_gradient(lever, coupling.b, -slope);
    return length_of(coupling.a) - coupling.reference_a - value;
}

// A joint's own dofs are its lever's last arms. As in MuJoCo, a free joint has no length.
FN float measure_turn(Lever lever) {
    Joint joint = MODEL.joints.at[lever.a];
    bool loose = joint.kind == JOINT_FREE;
    vec4 quat = load_quaternion(args.arena.qpos + joint.qpos + (loose ? 3 : 0));
    vec3 turn = rotation_vector(quat);
    vec3 axis = lever.kind == LEVER_PARENT_GEARS ? unrotate(quat, lever.angular) : lever.angular;
    if (lever.kind == LEVER_BALL_ANGLE) axis = direction_or(turn, unit_axis(0));

    int end = args.arena.arms + lever.first_arm + lever.arm_count;
    store3(end - 3, axis);
    if (loose) store3(end - 6, lever.linear);
    return loose ? 0.0f : dot(axis, turn);
}

// What unit force in a lever between frames does to frame a. Frame b gets the opposite.
FN Spatial frame_wrench(Lever lever, Pose a, Pose b) {
    if (lever.kind != LEVER_GAP) return rotated(b.quat, spatial(lever.angular, lever.linear));
    return spatial(0.5f * vec3(multiply(multiply(b.quat, vec4(lever.angular, 0.0f)), conjugate(a.quat))), lever.linear);
}

// A thruster's two frames are one, and nothing takes its reaction.
FN float measure_frames(Lever lever) {
    Frame first = MODEL.frames.at[lever.a], second = MODEL.frames.at[lever.b];
    Pose a = frame_pose(first), b = frame_pose(second);
    Spatial wrench = frame_wrench(lever, a, b);
    add_wrench(lever, first.body, lever.common_links, a.pos, wrench);
    if (lever.kind == LEVER_THRUSTER) return 0.0f;

    add_wrench(lever, second.body, lever.common_links, b.pos, add_scaled(no_motion(), -1.0f, wrench));
    float travel = dot(wrench.linear, a.pos - b.pos);
    if (lever.kind == LEVER_GAP) return travel + dot(lever.angular, vec3(multiply(conjugate(b.quat), a.quat)));

    // MuJoCo applies a servo's site rotations after their bodies', not before, and files rely on its lengths.
    vec4 turn = multiply(conjugate(multiply(second.quat, body_pose(second.body).quat)),
                         multiply(first.quat, body_pose(first.body).quat));
    return travel + dot(lever.angular, rotation_vector(turn));
}

FN float measure(Lever lever) {
    if (lever.kind <= LEVER_SPATIAL_TENDON) return measure_tendon(lever);
    if (lever.kind == LEVER_COUPLING) return measure_coupling(lever);
    return lever.kind <= LEVER_PARENT_GEARS ? measure_turn(lever) : measure_frames(lever);
}

// Tendons, and then the rest.
FN void measure_levers() {
    for (int first = 0; first < extra(MODEL.lever_count);) {
        int end = first < MODEL.tendon_count ? MODEL.tendon_count : extra(MODEL.lever_count);
        FOR_EACH(l, first, end) {
            Lever lever = MODEL.levers.at[l];
            FOR_RANGE(i, 0, lever.arm_count) ARM(lever.first_arm + i) = 0.0f;
            float measured = measure(lever);
            LEVER_LENGTH(l) = measured;
            LEVER_SPEED(l) = lever_product(lever, args.arena.arms, args.arena.qvel, false);
        }
        end_stage();
        first = end;
    }
}

#endif

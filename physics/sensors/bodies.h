// What sensors need to know of whole bodies and subtrees.
#ifndef TRINE_PHYSICS_SENSORS_BODIES_H
#define TRINE_PHYSICS_SENSORS_BODIES_H

// Angular acceleration, and proper acceleration: the spatial one at the point, plus w x v.
FN Spatial acceleration_at(int b, vec3 point) {
    Body body = MODEL.bodies.at[b];
    Spatial acceleration = add_chain(load_spatial(args.arena.bias_accelerations, b), body, args.arena.accelerations);
    Spatial velocity = velocity_at(b, point);
    return add(shifted(acceleration, point - tree_origin(body.tree)),
               spatial(vec3(0.0f), cross(velocity.angular, velocity.linear)));
}

// The body's rotational inertia times a vector, in world axes.
FN vec3 times_inertia(int b, Pose frame, vec3 v) {
    return rotate(frame.quat, INERTIAL(b).moments * unrotate(frame.quat, v));
}

struct Bulk {
    vec3 centre, velocity;
    vec3 angular_momentum;  // about the centre
};

FN Bulk bulk_of_subtree(int root) {
    vec3 origin = inertial_pose(root).pos, moment = vec3(0.0f);
    Spatial momentum = no_motion();
    float total = 0.0f;
    FOR_RANGE(b, root, MODEL.bodies.at[root].end) {
        Pose frame = inertial_pose(b);
        Spatial velocity = velocity_at(b, frame.pos);
        float mass = INERTIAL(b).mass;
        total += mass;
        moment += mass * (frame.pos - origin);
        momentum = add(momentum, carried(spatial(times_inertia(b, frame, velocity.angular), mass * velocity.linear),
                                         frame.pos - origin));
    }
    vec3 offset = moment / max(total, TINY);
    Bulk bulk = {origin + offset, momentum.linear / max(total, TINY), carried(momentum, -offset).angular};
    return bulk;
}

FN float share_in_subtree(int root, int body) { return float(body >= root && body < MODEL.bodies.at[root].end); }

// What contacts, connects and welds do to a subtree, about `point`.
FN Spatial constraint_wrench(int root, vec3 point, int contacts) {
    Spatial total = no_motion();
    FOR_RANGE(c, 0, contacts) {
        Pair pair = CONTACT(c).pair;
        float side = share_in_subtree(root, BOUND(pair.b).body) - share_in_subtree(root, BOUND(pair.a).body);
        total = add_scaled(total, side, carried(contact_wrench(c), CONTACT(c).position - point));
    }
    FOR_RANGE(l, 0, MODEL.lever_count) {
        Lever lever = MODEL.levers.at[l];
        if (lever.kind != LEVER_GAP) continue;
        Frame first = MODEL.frames.at[lever.a], second = MODEL.frames.at[lever.b];
        Pose a = frame_pose(first), b = frame_pose(second);
        Spatial wrench = add_scaled(no_motion(), STOP_FORCE(MODEL.nv + l), frame_wrench(lever, a, b));
        total = add_scaled(total, share_in_subtree(root, first.body), carried(wrench, a.pos - point));
        total = add_scaled(total, -share_in_subtree(root, second.body), carried(wrench, b.pos - point));
    }
    return total;
}

// What a body's parent must do to it, about `point`: Newton's and Euler's laws for its subtree, less outside wrenches.
// As in MuJoCo, the pull of tendons, actuators and the fluid counts as coming through the joint.
FN Spatial joint_wrench(int root, vec3 point, int contacts) {
    Spatial total = add_scaled(no_motion(), -1.0f, constraint_wrench(root, point, contacts));
    FOR_RANGE(b, root, MODEL.bodies.at[root].end) {
        Pose frame = inertial_pose(b);
        Spatial acceleration = acceleration_at(b, frame.pos);
        vec3 spin = velocity_at(b, frame.pos).angular;
        Spatial needed =
            spatial(times_inertia(b, frame, acceleration.angular) + cross(spin, times_inertia(b, frame, spin)),
                    INERTIAL(b).mass * acceleration.linear);
        total = add(total, carried(add_scaled(needed, -1.0f, applied_wrench(b)), frame.pos - point));
    }
    return total;
}

// The normal forces of a body's contacts that lie in a zone, or whose outward normal leads into it.
FN float touch_in(Target zone, int contacts) {
    float total = 0.0f;
    FOR_RANGE(c, 0, contacts) {
        Contact contact = CONTACT(c);
        float side =
            float(BOUND(contact.pair.a).body == zone.frame.body) - float(BOUND(contact.pair.b).body == zone.frame.body);
        if (side != 0.0f && cast_ray(zone, contact.position, side * contact.normal) >= 0.0f) total += ROWS(c).force.x;
    }
    return total;
}

#endif

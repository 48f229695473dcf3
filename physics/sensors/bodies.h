// The quantities of whole bodies and subtrees that sensors read (mj_rnePostConstraint, mj_subtreeVel).
#ifndef TRINE_PHYSICS_SENSORS_BODIES_H
#define TRINE_PHYSICS_SENSORS_BODIES_H

#include "physics/constraint/contact_frame.h"
#include "physics/constraint/coordinate_rows.h"
#include "physics/coordinates/derived.h"
#include "physics/dynamics/external_wrenches.h"
#include "physics/sensors/rays.h"
#include "physics/step/arena.h"

// A body's angular acceleration, and the proper acceleration of its point: the spatial acceleration there, plus w x v.
FN Spatial acceleration_at(int b, vec3 point) {
    Body body = MODEL.bodies.at[b];
    Spatial acceleration = add_ancestor_motions(load_spatial(args.arena.cacc_bias, b), body, args.arena.qacc);
    Spatial velocity = velocity_at(b, point);
    return add(shift_motion(acceleration, point - tree_origin(body.tree)),
               spatial(vec3(0.0f), cross(velocity.angular, velocity.linear)));
}

// The body's rotational inertia times a vector, in world axes.
FN vec3 times_inertia(int b, Pose frame, vec3 v) {
    return rotate(frame.quat, INERTIAL(b).moments * unrotate(frame.quat, v));
}

struct SubtreeMomentum {
    vec3 centre, velocity;  // of the centre of mass
    vec3 angular_momentum;  // about the centre
};

// All lanes of a warp must call it together, and they share the bodies.
FN SubtreeMomentum subtree_momentum(int root) {
    vec3 origin = inertial_pose(root).pos, moment = vec3(0.0f);
    Spatial momentum = zero_spatial();
    float total = 0.0f;
    FOR_STEPS(b, root + warp_lane(), MODEL.bodies.at[root].end, WARP) {
        Pose frame = inertial_pose(b);
        Spatial velocity = velocity_at(b, frame.pos);
        float mass = INERTIAL(b).mass;
        total += mass;
        moment += mass * (frame.pos - origin);
        momentum = add(momentum, shift_force(spatial(times_inertia(b, frame, velocity.angular), mass * velocity.linear),
                                             frame.pos - origin));
    }
    total = warp_sum(total);
    momentum = spatial(warp_sum3(momentum.angular), warp_sum3(momentum.linear));
    vec3 offset = warp_sum3(moment) / max(total, TINY);
    SubtreeMomentum subtree = {origin + offset, momentum.linear / max(total, TINY),
                               shift_force(momentum, -offset).angular};
    return subtree;
}

FN float is_among(int body, int first, int end) { return float(body >= first && body < end); }

// The wrench of contacts on the bodies from `first` up to `end`, about `point`.
FN Spatial contacts_wrench(int first, int end, vec3 point, int contacts) {
    Spatial total = zero_spatial();
    FOR_RANGE(c, 0, contacts) {
        Pair pair = CONTACT(c).pair;
        float side = is_among(BOUND(pair.b).body, first, end) - is_among(BOUND(pair.a).body, first, end);
        if (side != 0.0f) total = add_scaled(total, side, shift_force(contact_wrench(c), CONTACT(c).position - point));
    }
    return total;
}

// The same, with that of connects and welds.
FN Spatial constraint_wrench(int first, int end, vec3 point, int contacts) {
    Spatial total = contacts_wrench(first, end, point, contacts);
    FOR_RANGE(l, 0, MODEL.derived_count) {
        DerivedCoordinate derived = DERIVED(l);
        if (derived.kind != DERIVED_CONNECT_OR_WELD) continue;
        Frame one = FRAME(derived.a), other = FRAME(derived.b);
        Pose a = frame_pose(one), b = frame_pose(other);
        Spatial wrench = add_scaled(zero_spatial(), LIMIT_FORCE(MODEL.nv + l), frame_wrench(derived, a, b));
        total = add_scaled(total, is_among(one.body, first, end), shift_force(wrench, a.pos - point));
        total = add_scaled(total, -is_among(other.body, first, end), shift_force(wrench, b.pos - point));
    }
    return total;
}

// The wrench of a body's parent on it, about `point`: the Newton-Euler equations of its subtree, less external
// wrenches. As in MuJoCo, the forces of tendons, actuators and the fluid count as coming through the joint.
FN Spatial joint_wrench(int root, vec3 point, int contacts) {
    Spatial total =
        add_scaled(zero_spatial(), -1.0f, constraint_wrench(root, MODEL.bodies.at[root].end, point, contacts));
    FOR_RANGE(b, root, MODEL.bodies.at[root].end) {
        Pose frame = inertial_pose(b);
        Spatial acceleration = acceleration_at(b, frame.pos);
        vec3 angular_velocity = velocity_at(b, frame.pos).angular;
        Spatial needed = spatial(times_inertia(b, frame, acceleration.angular) +
                                     cross(angular_velocity, times_inertia(b, frame, angular_velocity)),
                                 INERTIAL(b).mass * acceleration.linear);
        total = add(total, shift_force(add_scaled(needed, -1.0f, applied_wrench(b)), frame.pos - point));
    }
    return total;
}

// The sum of the normal forces of a body's contacts that lie in a touch sensor's zone, or whose normal ray meets it.
FN float touch_force(int zone, int contacts) {
    float total = 0.0f;
    int body = FRAME(zone).body;
    FOR_RANGE(c, 0, contacts) {
        Contact contact = CONTACT(c);
        float side = float(BOUND(contact.pair.a).body == body) - float(BOUND(contact.pair.b).body == body);
        if (side == 0.0f) continue;
        Ray ray = {contact.position, side * contact.normal};
        vec2 inside = within_site(ray, zone);
        if (inside.x <= inside.y && inside.y >= 0.0f) total += normal_force(c);
    }
    return total;
}

#endif

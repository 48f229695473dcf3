// Each subtree's composite inertia, and the bias force that the subtree needs at qacc = 0. These are the backward
// passes of the composite rigid body and recursive Newton-Euler algorithms (mj_crb, mj_rne). They are plain sums,
// because all bodies of a tree share one frame: world axes, about the tree's origin.
#ifndef TRINE_PHYSICS_DYNAMICS_COMPOSITE_BODIES_H
#define TRINE_PHYSICS_DYNAMICS_COMPOSITE_BODIES_H

#include "physics/dynamics/external_wrenches.h"
#include "physics/step/arena.h"

struct CompositeBody {
    float mass;
    vec3 first_moment;  // mass times centre of mass
    vec3 diagonal;      // of the rotational inertia: xx, yy, zz
    vec3 products;      // yz, zx, xy
    Spatial bias_force;
};

CONST int COMPOSITE_FLOATS = 16;

FN void store_composite(int body, CompositeBody s) {
    int at = args.arena.composite_bodies + COMPOSITE_FLOATS * body;
    store4(at, vec4(s.first_moment, s.mass));
    store4(at + 4, vec4(s.diagonal, s.bias_force.linear.x));
    store4(at + 8, vec4(s.products, s.bias_force.linear.y));
    store4(at + 12, vec4(s.bias_force.angular, s.bias_force.linear.z));
}

FN CompositeBody load_composite(int body) {
    int at = args.arena.composite_bodies + COMPOSITE_FLOATS * body;
    vec4 a = load4(at), b = load4(at + 4), c = load4(at + 8), d = load4(at + 12);
    CompositeBody s = {a.w, vec3(a), vec3(b), vec3(c), spatial(vec3(d), vec3(b.w, c.w, d.w))};
    return s;
}

// The spatial inertia times a twist.
FN Spatial momentum_of(CompositeBody s, Spatial motion) {
    vec3 w = motion.angular, p = s.products;
    vec3 spin = s.diagonal * w + vec3(p.z * w.y + p.y * w.z, p.z * w.x + p.x * w.z, p.y * w.x + p.x * w.y);
    return spatial(spin + cross(s.first_moment, motion.linear), s.mass * motion.linear - cross(s.first_moment, w));
}

// One body's spatial inertia. With its centre of mass at c:  I = R diag(moments) R' + m (|c|^2 - c c')
FN CompositeBody inertia_of(int b) {
    Inertial inertial = INERTIAL(b);
    Pose frame = inertial_pose(b);
    mat3 axes = rotation_matrix(frame.quat);
    vec3 c = frame.pos - tree_origin(inertial.tree);

    CompositeBody s = {inertial.mass, inertial.mass * c, inertial.mass * other_sums(c * c),
                       -inertial.mass * cross_terms(c), zero_spatial()};
    UNROLL for (int i = 0; i < 3; ++i) {
        s.diagonal += inertial.moments[i] * (axes[i] * axes[i]);
        s.products += inertial.moments[i] * cross_terms(axes[i]);
    }
    return s;
}

// The wrench that body b, whose inertia is I, needs at qacc = 0:  I a + v x* I v
FN Spatial bias_wrench(CompositeBody inertia, int b) {
    Spatial velocity = load_spatial(args.arena.cvel, b);
    return add(momentum_of(inertia, load_spatial(args.arena.cacc_bias, b)),
               cross_force(velocity, momentum_of(inertia, velocity)));
}

// One body's inertia, and that wrench less the external one.
FN CompositeBody single_body(int b, int contacts) {
    CompositeBody s = inertia_of(b);
    s.bias_force = bias_wrench(s, b);
    if (has_external_wrenches()) {
        Pose frame = inertial_pose(b);
        vec3 arm = frame.pos - tree_origin(INERTIAL(b).tree);
        s.bias_force = add_scaled(s.bias_force, -1.0f, shift_force(external_wrench(b, frame, contacts), arm));
    }
    return s;
}

FN void sum_composite_bodies(int contacts) {
    FOR_EACH(b, 1, MODEL.body_count) store_composite(b, single_body(b, contacts));
    end_phase();

    // Each iteration accumulates four of the struct's floats, from one tree's leaves to its root.
    const int parts = COMPOSITE_FLOATS / 4;
    FOR_EACH(item, 0, parts * MODEL.tree_count) {
        Tree tree = MODEL.trees.at[item / parts];
        int part = args.arena.composite_bodies + 4 * (item % parts);
        FOR_RANGE(done, 1, tree.end - tree.root) {
            int b = tree.end - done;
            int above = part + COMPOSITE_FLOATS * MODEL.bodies.at[b].parent;
            store4(above, load4(above) + load4(part + COMPOSITE_FLOATS * b));
        }
    }
    end_phase();
}

#endif

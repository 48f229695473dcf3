// The ComFree contact law (Borse, Xie, Huang and Jin 2026, arXiv:2603.12185): one pass, and no memory.
// Each friction direction j gives two facets of the dual cone, Jn +- mu_j J_j. For each facet or other row,
//
//     s = J (v + h M^-1 tau)                               its speed if there were no constraints
//     f = max(0, -r / ((1 - r) w h) (k (phi + h s) + d s))
#ifndef TRINE_PHYSICS_CONTACT_COMFREE_H
#define TRINE_PHYSICS_CONTACT_COMFREE_H

CONST float COMFREE_WIDTH = 0.01f;  // m; it takes the place of solimp's

FN void predict_velocities() {
    pad_for_whitening(args.arena.smooth_forces, MODEL.nv);
    end_stage();
    FOR_EACH(k, 0, MODEL.nv) ACCELERATION(k) = whiten(k, args.arena.smooth_forces, false);
    end_stage();
    FOR_EACH(k, 0, MODEL.nv) {
        ARENA(args.arena.predicted + k) = QVEL(k) + MODEL.timestep * unwhiten(k, args.arena.accelerations, false);
    }
    end_stage();
}

FN float comfree_impedance(Softness softness, float depth) {
    softness.inverse_width = 1.0f / COMFREE_WIDTH;
    return impedance(softness, abs(depth));
}

// Before clamping.
FN float comfree_force(float r, float inverse_weight, float distance, float speed) {
    float h = MODEL.timestep;
    float mass = r / ((1.0f - r) * max(inverse_weight, TINY));
    return -mass / h * (args.solver.comfree_stiffness * (distance + h * speed) + args.solver.comfree_damping * speed);
}

FN Spatial predicted_velocity(int body, vec3 point) {
    Body own = MODEL.bodies.at[body];
    return shifted(add_chain(no_motion(), own, args.arena.predicted), point - tree_origin(own.tree));
}

FN void apply_comfree_contact(int c) {
    Contact contact = CONTACT(c);
    Material material = MODEL.materials.at[contact.pair.material];
    Spatial velocity = add_scaled(predicted_velocity(BOUND(contact.pair.b).body, contact.position), -1.0f,
                                  predicted_velocity(BOUND(contact.pair.a).body, contact.position));
    mat3 frame = frame_around(contact.normal);
    vec3 sliding = velocity.linear * frame, turning = velocity.angular * frame;
    float distance = contact.violation + material.margin;
    float r = comfree_impedance(material.softness, contact.violation);

    Spatial wrench = no_motion();
    if (contact.rows == 1) wrench.linear.x = max(comfree_force(r, contact.inverse_weight, distance, sliding.x), 0.0f);
    FOR_RANGE(row, 1, contact.rows) {
        float mu = ROWS(c).friction[row < 3 ? 0 : min(row - 2, 2)];
        float across = mu * (row < 3 ? sliding[row] : turning[row - 3]);
        float with = max(comfree_force(r, contact.inverse_weight, distance, sliding.x + across), 0.0f);
        float against = max(comfree_force(r, contact.inverse_weight, distance, sliding.x - across), 0.0f);
        wrench.linear += (with + against) * unit_axis(0) + mu * (with - against) * unit_axis(row);
        wrench.angular += mu * (with - against) * unit_axis(row - 3);
    }
    ROWS(c).force = wrench.linear;
    ROWS(c).torque = wrench.angular;
    store_trial(c, wrench);
}

// Unlike the published law, equalities and friction loss act both ways.
FN void apply_comfree_coordinate(int i, bool constrained) {
    float friction = 0.0f, stopping = 0.0f;
    if (constrained && coordinate_row_count(i) > 0) {
        Coordinate coordinate = MODEL.coordinates.at[i];
        float speed = i < MODEL.nv
                          ? ARENA(args.arena.predicted + i)
                          : lever_product(MODEL.levers.at[i - MODEL.nv], args.arena.arms, args.arena.predicted, false);
        friction = clamp(comfree_force(coordinate.friction_impedance, coordinate.inverse_weight, 0.0f, speed),
                         -coordinate.friction_loss, coordinate.friction_loss);

        Stop stop = stop_of(i);
        float r = comfree_impedance(coordinate.softness,
                                    extra(coordinate.sibling_count) > 0 ? equality_depth(coordinate) : stop.violation);
        if (stop.side != 0.0f) {
            stopping = stop.side * max(comfree_force(r, coordinate.inverse_weight, stop.violation + coordinate.margin,
                                                     stop.side * speed),
                                       stop.least_force);
        }
    }
    STOP_FORCE(i) = stopping;
    set_load(i, friction + stopping);
}

FN void apply_comfree_forces(int contacts, bool constrained) {
    FOR_EACH(i, 0, coordinate_count()) apply_comfree_coordinate(i, constrained);
    FOR_EACH(c, 0, contacts) apply_comfree_contact(c);
    end_stage();
}

#endif

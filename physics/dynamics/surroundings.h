// Wrenches that act on single bodies from outside: the fluid, adhesion and the user.
// The two fluid models are those of MuJoCo's documentation.
#ifndef TRINE_PHYSICS_DYNAMICS_SURROUNDINGS_H
#define TRINE_PHYSICS_DYNAMICS_SURROUNDINGS_H

// In the frame's own axes, and relative to the wind.
FN Spatial motion_through_fluid(int body, Pose frame) {
    Spatial velocity = velocity_at(body, frame.pos);
    return rotated(conjugate(frame.quat), spatial(velocity.angular, velocity.linear - MODEL.fluid.wind));
}

// Stokes drag on a sphere, for unit speed.
FN Spatial viscous_drag(float diameter) {
    float per_length = PI * MODEL.fluid.viscosity * diameter;
    return spatial(vec3(per_length * diameter * diameter), vec3(3.0f * per_length));
}

// Drag on the box that has the body's mass and inertia. Leaves its derivative in the arena.
FN Spatial box_wrench(int b, Pose frame) {
    Inertial inertial = INERTIAL(b);
    vec3 squares = max((6.0f / inertial.mass) * (other_sums(inertial.moments) - inertial.moments), vec3(0.0f));
    vec3 sides = vec3(sqrt(squares.x), sqrt(squares.y), sqrt(squares.z));
    Spatial motion = motion_through_fluid(b, frame);
    Spatial viscous = viscous_drag(sum_of(sides) / 3.0f);
    Spatial quadratic =
        spatial((MODEL.fluid.density / 64.0f) * sides * other_sums(squares * squares) * abs(motion.angular),
                (MODEL.fluid.density / 2.0f) * cross_terms(sides) * abs(motion.linear));

    store_spatial(args.arena.drags, b, add_scaled(viscous, 2.0f, quadratic));
    Spatial drag = add(viscous, quadratic);
    return rotated(frame.quat, spatial(-drag.angular * motion.angular, -drag.linear * motion.linear));
}

// The step times the boxes' damping between two motions of a dof's subtree.
FN float fluid_damping(Dof dof, Spatial first, Spatial second) {
    float sum = 0.0f;
    FOR_RANGE(b, dof.body, MODEL.bodies.at[dof.body].end) {
        Pose frame = inertial_pose(b);
        vec3 arm = frame.pos - tree_origin(dof.tree);
        Spatial one = rotated(conjugate(frame.quat), shifted(first, arm)),
                two = rotated(conjugate(frame.quat), shifted(second, arm));
        sum += power_of(load_spatial(args.arena.drags, b), spatial(one.angular * two.angular, one.linear * two.linear));
    }
    return MODEL.implicit_timestep * sum;
}

// Drag on the area that faces the flow and on the rest, and Kutta's lift. For unit density.
FN vec3 flow_force(Foil foil, vec3 v) {
    vec3 areas = PI * cross_terms(foil.radii);
    float widest = largest(areas);
    vec3 along = direction_or(v, unit_axis(0));
    vec3 normal = ((areas * areas) / (widest * widest)) * along;  // of the cross-section, not of unit length
    float slant = dot(normal, along);
    float facing = widest * sqrt(squared(normal) / slant);

    vec3 drag = -length(v) * (foil.blunt_drag * facing + foil.slender_drag * (widest - facing)) * v;
    return drag + (foil.kutta_lift * facing * slant / squared(normal)) * cross(cross(normal, v), v);
}

// For unit density.
FN vec3 spin_drag(Foil foil, vec3 w) {
    vec3 r = foil.radii;
    vec3 others = vec3(max(r.y, r.z), max(r.z, r.x), max(r.x, r.y));
    vec3 moments = (8.0f / 15.0f * PI) * r * (others * others) * (others * others);
    return -length(w * (foil.angular_drag * moments + foil.slender_drag * (vec3(largest(moments)) - moments))) * w;
}

// Added mass, drag and lift, about `point`.
FN Spatial foil_wrench(Foil foil, vec3 point) {
    Pose frame = frame_pose(foil.frame);
    Spatial motion = motion_through_fluid(foil.frame.body, frame);
    vec3 w = motion.angular, v = motion.linear;
    float volume = 4.0f / 3.0f * PI * foil.radii.x * foil.radii.y * foil.radii.z;

    vec3 torque = cross(foil.added_mass * v, v) + cross(foil.added_moments * w, w) + spin_drag(foil, w);
    vec3 force = cross(foil.added_mass * v, w) + foil.magnus_lift * volume * cross(w, v) + flow_force(foil, v);
    Spatial viscous = viscous_drag(2.0f / 3.0f * sum_of(foil.radii));
    Spatial wrench =
        add_scaled(spatial(-viscous.angular * w, -viscous.linear * v), MODEL.fluid.density, spatial(torque, force));
    return carried(rotated(frame.quat, wrench), frame.pos - point);
}

FN Spatial fluid_wrench(int b, Pose frame) {
    const float massless = 1e-15f;
    Body body = MODEL.bodies.at[b];
    Spatial total = no_motion();
    store_spatial(args.arena.drags, b, total);
    if (INERTIAL(b).mass < massless) return total;
    FOR_RANGE(i, 0, body.foil_count) total = add(total, foil_wrench(MODEL.foils.at[body.first_foil + i], frame.pos));
    return body.foil_count > 0 ? total : box_wrench(b, frame);
}

// About the body's centre of mass.
FN Spatial applied_wrench(int b) {
    float given[6];
    UNROLL for (int i = 0; i < 6; ++i) given[i] = DATA(xfrc_applied, 6 * b + i);
    return spatial(vec3(given[3], given[4], given[5]), vec3(given[0], given[1], given[2]));
}

FN bool has_outside_wrenches() { return (args.pushed | extra(MODEL.has_fluid) | extra(MODEL.has_adhesion)) != 0; }

// About the body's centre of mass, which is at `frame`.
FN Spatial outside_wrench(int b, Pose frame, int contacts) {
    Spatial total = args.pushed != 0 ? applied_wrench(b) : no_motion();
    if (extra(MODEL.has_fluid) != 0) total = add(total, fluid_wrench(b, frame));
    if (extra(MODEL.has_adhesion) != 0) total = add(total, adhesion_wrench(b, frame.pos, contacts));
    return total;
}

#endif

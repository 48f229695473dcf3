// Fluid forces, in the two models of MuJoCo's documentation: the inertia box, and the ellipsoid.
#ifndef TRINE_PHYSICS_DYNAMICS_FLUID_H
#define TRINE_PHYSICS_DYNAMICS_FLUID_H

#include "physics/step/arena.h"
#include "physics/step/frames.h"

// The body's velocity relative to the wind, in the frame's own axes.
FN Spatial motion_through_fluid(int body, Pose frame) {
    Spatial velocity = velocity_at(body, frame.pos);
    return rotated(conjugate(frame.quat), spatial(velocity.angular, velocity.linear - FIELD_VEC3(wind, 0)));
}

// Stokes drag on a sphere, for unit speed.
FN Spatial viscous_drag(float diameter) {
    float per_length = PI * FIELD(viscosity, 0) * diameter;
    return spatial(vec3(per_length * diameter * diameter), vec3(3.0f * per_length));
}

// The inertia-box model: drag on the box that has the body's mass and inertia. Stores the drag's derivative by velocity
// in fluid_dampings.
FN Spatial box_wrench(int b, Pose frame) {
    Inertial inertial = INERTIAL(b);
    vec3 squares = max((6.0f / inertial.mass) * (other_sums(inertial.moments) - inertial.moments), vec3(0.0f));
    vec3 sides = vec3(sqrt(squares.x), sqrt(squares.y), sqrt(squares.z));
    Spatial motion = motion_through_fluid(b, frame);
    Spatial viscous = viscous_drag(sum_of(sides) / 3.0f);
    Spatial quadratic =
        spatial((FIELD(density, 0) / 64.0f) * sides * other_sums(squares * squares) * abs(motion.angular),
                (FIELD(density, 0) / 2.0f) * cross_terms(sides) * abs(motion.linear));

    store_spatial(args.arena.fluid_dampings, b, add_scaled(viscous, 2.0f, quadratic));
    Spatial drag = add(viscous, quadratic);
    return rotated(frame.quat, spatial(-drag.angular * motion.angular, -drag.linear * motion.linear));
}

// The timestep times the inertia boxes' damping between two twists of a dof's subtree: one entry of h J' D J.
FN float fluid_damping(Dof dof, Spatial first, Spatial second) {
    float sum = 0.0f;
    FOR_RANGE(b, dof.body, MODEL.bodies.at[dof.body].end) {
        Pose frame = inertial_pose(b);
        vec3 arm = frame.pos - tree_origin(dof.tree);
        Spatial one = rotated(conjugate(frame.quat), shift_motion(first, arm)),
                two = rotated(conjugate(frame.quat), shift_motion(second, arm));
        sum += spatial_dot(load_spatial(args.arena.fluid_dampings, b),
                           spatial(one.angular * two.angular, one.linear * two.linear));
    }
    return MODEL.implicit_timestep * sum;
}

// Blunt and slender drag, and Kutta lift, for unit density.
FN vec3 flow_force(FluidEllipsoid ellipsoid, vec3 radii, vec3 v) {
    vec3 areas = PI * cross_terms(radii);
    float widest = largest(areas);
    vec3 along = direction_or(v, unit_axis(0));
    vec3 normal = ((areas * areas) / (widest * widest)) * along;  // of the cross-section, not of unit length
    float slant = dot(normal, along);
    float facing = widest * sqrt(squared(normal) / slant);

    vec3 drag = -length(v) * (ellipsoid.blunt_drag * facing + ellipsoid.slender_drag * (widest - facing)) * v;
    return drag + (ellipsoid.kutta_lift * facing * slant / squared(normal)) * cross(cross(normal, v), v);
}

// Angular drag, for unit density.
FN vec3 angular_drag_torque(FluidEllipsoid ellipsoid, vec3 r, vec3 w) {
    vec3 others = vec3(max(r.y, r.z), max(r.z, r.x), max(r.x, r.y));
    vec3 moments = (8.0f / 15.0f * PI) * r * (others * others) * (others * others);
    return -length(w *
                   (ellipsoid.angular_drag * moments + ellipsoid.slender_drag * (vec3(largest(moments)) - moments))) *
           w;
}

// The ellipsoid model: added mass, drag, and Magnus and Kutta lift, about `point`.
FN Spatial ellipsoid_wrench(FluidEllipsoid ellipsoid, vec3 point) {
    Geom geom = MODEL.geoms.at[ellipsoid.geom];
    Shape shape = primitive(geom.kind, FIELD_VEC3(geom_size, 3 * ellipsoid.geom));
    vec3 radii = shape.size + vec3(shape.radius);
    Pose frame = frame_pose(geom_frame(ellipsoid.geom));
    Spatial motion = motion_through_fluid(geom.body, frame);
    vec3 w = motion.angular, v = motion.linear;
    float volume = 4.0f / 3.0f * PI * radii.x * radii.y * radii.z;

    vec3 torque = cross(ellipsoid.added_mass * v, v) + cross(ellipsoid.added_moments * w, w) +
                  angular_drag_torque(ellipsoid, radii, w);
    vec3 force = cross(ellipsoid.added_mass * v, w) + ellipsoid.magnus_lift * volume * cross(w, v) +
                 flow_force(ellipsoid, radii, v);
    Spatial viscous = viscous_drag(2.0f / 3.0f * sum_of(radii));
    Spatial wrench =
        add_scaled(spatial(-viscous.angular * w, -viscous.linear * v), FIELD(density, 0), spatial(torque, force));
    return shift_force(rotated(frame.quat, wrench), frame.pos - point);
}

FN Spatial fluid_wrench(int b, Pose frame) {
    const float massless = 1e-15f;
    Body body = MODEL.bodies.at[b];
    Spatial total = zero_spatial();
    store_spatial(args.arena.fluid_dampings, b, total);
    if (INERTIAL(b).mass < massless) return total;
    FOR_RANGE(i, 0, body.ellipsoid_count)
        total = add(total, ellipsoid_wrench(MODEL.fluid_ellipsoids.at[body.first_ellipsoid + i], frame.pos));
    return body.ellipsoid_count > 0 ? total : box_wrench(b, frame);
}

#endif

// The mode `mujoco` solves its constraints with the plain inertia M, as MuJoCo does, and takes damping implicitly
// afterwards. With the timestep h and the damping C, the acceleration a becomes
//
//     (M + h C)^-1 M a
//
// Under implicitfast, a lone free body also takes the derivative of its bias force.
#ifndef TRINE_PHYSICS_NEWTON_IMPLICIT_DAMPING_H
#define TRINE_PHYSICS_NEWTON_IMPLICIT_DAMPING_H

#include "physics/dynamics/forces.h"
#include "physics/newton/inertia_solve.h"
#include "physics/step/arena.h"

// The wrench -h (dc/dv) a, about the body's origin, for the bias force c and the implicit acceleration a. At the centre
// of mass, whose offset is r, c is the torque w x Iw and the force m w x (w x r).
FN Spatial implicit_bias_wrench(int body, int first_dof) {
    Inertial inertial = INERTIAL(body);
    float h = MODEL.timestep, scale = sum_of(inertial.moments);
    vec3 moments = inertial.moments / scale, w = load3(args.arena.qvel + first_dof);
    vec3 given = unrotate(inertial.quat, load3(args.arena.qacc + first_dof));
    vec3 solved = solve_gyroscopic(moments, unrotate(inertial.quat, w), h, moments * given);

    vec3 alpha = rotate(inertial.quat, solved), r = inertial.pos;
    Spatial at_centre = spatial(scale * rotate(inertial.quat, moments * (solved - given)),
                                -h * inertial.mass * (cross(alpha, cross(w, r)) + cross(w, cross(alpha, r))));
    return rotated(body_pose(body).quat, shift_force(at_centre, r));
}

// Replaces QACC. QFRC_SMOOTH holds the right side.
FN void solve_implicit_damping() {
    bool is_implicitfast = MODEL.implicit_timestep > 0.0f && MODEL.implicit_bias == 0;
    FOR_EACH(k, 0, MODEL.nv) {
        Dof dof = MODEL.dofs.at[k];
        int free_dof = is_implicitfast ? tree_of_dof(k).free_dof : NONE;
        float force = inertia_product(k, args.arena.qacc);
        if (free_dof != NONE) {
            Spatial motion = shift_motion(dof_motion(k), -rotate(body_pose(dof.body).quat, INERTIAL(dof.body).pos));
            force += spatial_dot(motion, implicit_bias_wrench(dof.body, free_dof));
        }
        QFRC_SMOOTH(k) = force;
    }
    solve_inertia(true);
}

#endif

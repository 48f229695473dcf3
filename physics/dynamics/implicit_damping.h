// The mode `mujoco` solves its constraints with the plain inertia M, as MuJoCo does, and takes damping implicitly
// afterwards. With the timestep h and the damping C, the acceleration a becomes
//
//     (M + h C)^-1 M a
//
// Under implicitfast, a lone free body also takes the derivative of its bias force.
#ifndef TRINE_PHYSICS_DYNAMICS_IMPLICIT_DAMPING_H
#define TRINE_PHYSICS_DYNAMICS_IMPLICIT_DAMPING_H

#include "physics/dynamics/forces.h"
#include "physics/dynamics/inertia.h"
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

// A loop over the dofs of one level of the elimination. A level's rows are all equally long, and end at the diagonal.
#define FOR_EACH_DOF_OF_LEVEL(i, level) \
    FOR_EACH(                           \
        i, 0,                           \
        (MODEL.entry_levels.at[(level) + 1] - MODEL.entry_levels.at[level]) / (MODEL.entry_level_count - (level)))

FN int dof_of_level(int level, int i) {
    return MODEL.entries.at[MODEL.entry_levels.at[level] + i * (MODEL.entry_level_count - level)].row;
}

// Solves G G' qacc = QFRC_SMOOTH by substitution, which for a single right side is cheaper than inverting G.
FN void substitute_into_factor() {
    FOR_RANGE(level, 0, MODEL.entry_level_count) {
        FOR_EACH_DOF_OF_LEVEL(i, level) {
            int k = dof_of_level(level, i);
            float rest = QFRC_SMOOTH(k);
            FOR_RANGE(m, k + 1, MODEL.dofs.at[k].end) rest -= FACTOR(MODEL.dofs.at[k].column + m - k) * QACC(m);
            QACC(k) = INVERSE_DIAGONAL(k) * rest;
        }
        end_phase();
    }
    NO_UNROLL for (int level = MODEL.entry_level_count - 1; level >= 0; --level) {
        FOR_EACH_DOF_OF_LEVEL(i, level) {
            int k = dof_of_level(level, i), first = MODEL.dofs.at[k].first_ancestor;
            float rest = QACC(k);
            FOR_RANGE(n, first, first + MODEL.dofs.at[k].ancestor_count - 1)
                rest -= FACTOR(MODEL.ancestors.at[n].entry) * QACC(MODEL.ancestors.at[n].dof);
            QACC(k) = INVERSE_DIAGONAL(k) * rest;
        }
        end_phase();
    }
}

// Replaces QACC. QFRC_SMOOTH holds the right side.
FN void solve_implicit_damping() {
    bool is_implicitfast = MODEL.implicit_timestep > 0.0f && MODEL.implicit_bias == 0;
    FOR_EACH(k, 0, MODEL.nv) {
        Dof dof = MODEL.dofs.at[k];
        int free_dof = is_implicitfast ? MODEL.trees.at[dof.tree].free_dof : NONE;
        float force = inertia_product(args.arena.inertia, k, args.arena.qacc);
        if (free_dof != NONE) {
            Spatial motion = shift_motion(dof_motion(k), -rotate(body_pose(dof.body).quat, INERTIAL(dof.body).pos));
            force += spatial_dot(motion, implicit_bias_wrench(dof.body, free_dof));
        }
        QFRC_SMOOTH(k) = force;
    }
    eliminate_inertia(true);
    substitute_into_factor();
}

#endif

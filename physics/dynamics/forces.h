// The smooth-force stage (mj_passive, mj_rne, and the sum in mj_fwdAcceleration):
//
//     qfrc_smooth = qfrc_passive + qfrc_actuator + qfrc_applied + J' xfrc_applied - qfrc_bias
//
// The bias force is the Coriolis, centrifugal and gravitational one.
#ifndef TRINE_PHYSICS_DYNAMICS_FORCES_H
#define TRINE_PHYSICS_DYNAMICS_FORCES_H

#include "physics/coordinates/derived.h"
#include "physics/coordinates/jacobian.h"
#include "physics/dynamics/actuators.h"
#include "physics/dynamics/composite_bodies.h"
#include "physics/step/arena.h"

// The displacement of one dof of a joint from the spring's reference, qpos_spring.
FN float spring_stretch(Joint joint, int component) {
    int at = joint.qpos;
    if (joint.kind > JOINT_BALL || (joint.kind == JOINT_FREE && component < 3)) {
        return QPOS(at + component) - FIELD(qpos_spring, at + component);
    }
    if (joint.kind == JOINT_FREE) at += 3;
    vec4 reference = FIELD_QUATERNION(qpos_spring, at);
    return rotation_vector(multiply(conjugate(reference), load_quaternion(args.arena.qpos + at)))[component % 3];
}

CONST float FAST_ROTATION = 0.1f;  // rad per step

// In a free body's principal axes, with the moments I and the angular velocity w, one Newton step on the implicit form
// of the gyroscopic torque -w x Iw turns a torque into the angular acceleration
//     (I + s ([w] I - [Iw]))^-1 torque
// The moments must be scaled to about one, so that a small body's determinant does not underflow.
FN vec3 solve_gyroscopic(vec3 moments, vec3 w, float s, vec3 torque) {
    vec3 column[3];
    UNROLL for (int i = 0; i < 3; ++i) {
        column[i] = moments[i] * unit_axis(i) + s * cross(moments[i] * w - moments * w, unit_axis(i));
    }
    mat3 cofactors = mat3(cross(column[1], column[2]), cross(column[2], column[0]), cross(column[0], column[1]));
    return (torque * cofactors) / dot(column[0], cofactors[0]);
}

// The explicit gyroscopic torque makes a tumbling free body diverge. Under implicitfast s = h, as in MuJoCo. Otherwise
// a body that spins fast gets s = h/2, the midpoint rule, which keeps its energy. Returns the implicit torque less the
// explicit one, in the body's frame.
FN vec3 gyroscopic_correction(int body, int first_dof) {
    vec3 angular_velocity = load3(args.arena.qvel + first_dof);
    float h = MODEL.timestep;
    bool implicit = MODEL.implicit_timestep > 0.0f;
    if (!implicit && h * h * squared(angular_velocity) < FAST_ROTATION * FAST_ROTATION) return vec3(0.0f);

    Inertial inertial = INERTIAL(body);
    float scale = sum_of(inertial.moments);
    vec3 moments = inertial.moments / scale;
    vec3 w = unrotate(inertial.quat, angular_velocity);
    vec3 gyroscopic = cross(w, moments * w);
    vec3 solved = solve_gyroscopic(moments, w, implicit ? h : 0.5f * h, gyroscopic);
    return scale * rotate(inertial.quat, gyroscopic - moments * solved);
}

// The force of gravcomp on a dof of `body`, whose cdof is `motion`.
FN float gravity_compensation(int body, Spatial motion, vec3 origin) {
    float force = 0.0f;
    FOR_RANGE(b, body, MODEL.bodies.at[body].end) {
        vec3 lift = -FIELD(body_gravcomp, b) * INERTIAL(b).mass * GRAVITY;
        force += dot(lift, shift_motion(motion, inertial_pose(b).pos - origin).linear);
    }
    return force;
}

// How far a derived coordinate is beyond the lengths between which its spring is relaxed.
FN float derived_stretch(int l) {
    return DERIVED_LENGTH(l) - clamp(DERIVED_LENGTH(l), DERIVED(l).springlength_low, DERIVED(l).springlength_high);
}

// The force along a derived coordinate that a tendon's armature needs at qacc = 0.
FN float armature_bias_force(int l) {
    if (MODEL.has_tendon_armature == 0 || DERIVED(l).kind != DERIVED_SPATIAL_TENDON) return 0.0f;
    return FIELD(tendon_armature, l) * tendon_bias_acceleration(DERIVED(l));
}

// The actuator, spring and damper forces along each derived coordinate.
FN void derived_coordinate_forces() {
    FOR_EACH(l, 0, unless_basic(MODEL.derived_count)) {
        DerivedCoordinate derived = DERIVED(l);
        Actuation actuation = actuation_of(MODEL.nv + l);
        QFRC_ACTUATOR(MODEL.nv + l) = actuation.force;
        DERIVED_PASSIVE_FORCE(l) =
            -derived.stiffness * derived_stretch(l) - derived.damping * DERIVED_VELOCITY(l) - armature_bias_force(l);
        DERIVED_DAMPING(l) = MODEL.implicit_timestep * (derived.damping + actuation.damping);
    }
    end_phase();
}

// Sets the dof's qfrc_smooth, and the momentum and implicit damping from which factor_inertia builds the inertia.
FN void dof_smooth_force(int k, bool is_explicit) {
    Dof dof = MODEL.dofs.at[k];
    Joint joint = JOINT(dof.joint);
    CompositeBody composite = load_composite(dof.body);
    Spatial motion = dof_motion(k);
    Actuation actuation = actuation_of(k);

    float force = -DAMPING(k) * QVEL(k) - spatial_dot(motion, composite.bias_force);
    if (joint.stiffness != 0.0f) force -= joint.stiffness * spring_stretch(joint, k - joint.dof);
    if (args.pushed != 0) force += DATA(qfrc_applied, k);
    FOR_RANGE(i, 0, unless_basic(dof.nonzero_count)) {
        JacobianColumnEntry own = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        force += JACOBIAN(own.nonzero) * DERIVED_PASSIVE_FORCE(own.derived);
        actuation.force += JACOBIAN(own.nonzero) * QFRC_ACTUATOR(MODEL.nv + own.derived);
    }
    if (unless_basic(MODEL.has_gravcomp) != 0) {
        float lift = gravity_compensation(dof.body, motion, tree_origin(dof.tree));
        actuation.force += joint.actuator_gravcomp != 0 ? lift : 0.0f;
        force += joint.actuator_gravcomp != 0 ? 0.0f : lift;
    }
    int free_dof = unless_basic(MODEL.implicit_bias) != 0 ? NONE : MODEL.trees.at[dof.tree].free_dof;
    if (!MUJOCO_MODE && !is_explicit && free_dof != NONE && k >= free_dof)
        force += gyroscopic_correction(dof.body, free_dof)[k - free_dof];

    float actuator_force = clamp(actuation.force, COORDINATE(k).min_force, COORDINATE(k).max_force);
    QFRC_ACTUATOR(k) = actuator_force;
    QFRC_SMOOTH(k) = force + actuator_force;
    ARENA(args.arena.implicit_dampings + k) =
        MODEL.damping_timestep * DAMPING(k) + MODEL.implicit_timestep * actuation.damping;
    store_spatial(args.arena.dof_momenta, k, momentum_of(composite, motion));
}

STAGE void forward_smooth_forces(int contacts, bool is_explicit) {
    if (unless_basic(MODEL.derived_count) > 0) derived_coordinate_forces();
    sum_composite_bodies(contacts);
    FOR_EACH(k, 0, MODEL.nv) dof_smooth_force(k, is_explicit);
    end_phase();
}

#endif

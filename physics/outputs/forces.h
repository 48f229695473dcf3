// The outputs of the stage `forces`, and the generalised forces and wrenches of the stage `constraints`. The step sums
// most of these forces without keeping them apart, so they are computed again here.
#ifndef TRINE_PHYSICS_OUTPUTS_FORCES_H
#define TRINE_PHYSICS_OUTPUTS_FORCES_H

#include "physics/dynamics/forces.h"
#include "physics/outputs/poses.h"
#include "physics/sensors/bodies.h"
#include "physics/step/arena.h"
#include "physics/step/store.h"

// The kinds of generalised force. Each is a dof's own term, plus J' times a force along each derived coordinate, plus
// J' times a wrench on each body.
CONST int BIAS_FORCE = 0, SPRING_FORCE = 1, DAMPER_FORCE = 2, GRAVCOMP_FORCE = 3, FLUID_FORCE = 4, CONSTRAINT_FORCE = 5;

FN float row_force(int coordinate) { return FRICTION_LOSS_FORCE(coordinate) + LIMIT_FORCE(coordinate); }

FN float own_force(int kind, int k) {
    Joint joint = JOINT(MODEL.dofs.at[k].joint);
    if (kind == SPRING_FORCE) return -joint.stiffness * spring_stretch(joint, k - joint.dof);
    if (kind == DAMPER_FORCE) return -DAMPING(k) * QVEL(k);
    return kind == CONSTRAINT_FORCE ? row_force(k) : 0.0f;
}

FN float derived_force(int kind, int l) {
    if (kind == BIAS_FORCE) return armature_bias_force(l);
    if (kind == SPRING_FORCE) return -DERIVED(l).stiffness * derived_stretch(l);
    if (kind == DAMPER_FORCE) return -DERIVED(l).damping * DERIVED_VELOCITY(l);
    return kind == CONSTRAINT_FORCE ? row_force(MODEL.nv + l) : 0.0f;
}

// About the origin of the body's tree.
FN Spatial body_wrench(int kind, int b, int contacts) {
    vec3 origin = tree_origin(INERTIAL(b).tree);
    Pose frame = inertial_pose(b);
    if (kind == BIAS_FORCE) return bias_wrench(inertia_of(b), b);
    if (kind == CONSTRAINT_FORCE) return contacts_wrench(b, b + 1, origin, contacts);
    Spatial wrench = zero_spatial();
    if (kind == GRAVCOMP_FORCE) wrench.linear = -FIELD(body_gravcomp, b) * INERTIAL(b).mass * GRAVITY;
    if (kind == FLUID_FORCE && MODEL.has_fluid != 0) wrench = fluid_wrench(b, frame);
    return shift_force(wrench, frame.pos - origin);
}

// The bodies' wrenches of that kind must be in their scratch memory.
FN float generalised_force(int kind, int k) {
    Dof dof = MODEL.dofs.at[k];
    Spatial wrench = zero_spatial();
    FOR_RANGE(b, dof.body, MODEL.bodies.at[dof.body].end) wrench = add(wrench, load_spatial(scratch_of(b), 1));
    float force = own_force(kind, k) + spatial_dot(dof_motion(k), wrench);
    FOR_RANGE(i, 0, dof.nonzero_count) {
        JacobianColumnEntry own = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        force += JACOBIAN(own.nonzero) * derived_force(kind, own.derived);
    }
    return force;
}

// Fills a field with one kind of force, if it is requested, and adds a passive kind to qfrc_passive. Gravity
// compensation is not passive where a joint's actuators supply it.
FN void write_generalised_force(int kind, PTR(float) values, int size, int contacts) {
    bool is_passive = kind != BIAS_FORCE && kind != CONSTRAINT_FORCE && DATA_SIZE(qfrc_passive) > 0;
    if (size == 0 && !is_passive) return;
    FOR_EACH(b, 1, MODEL.body_count) store_spatial(scratch_of(b), 1, body_wrench(kind, b, contacts));
    end_phase();
    FOR_EACH(k, 0, MODEL.nv) {
        float force = generalised_force(kind, k);
        if (size > 0) values.at[world() * size + k] = force;
        if (kind == GRAVCOMP_FORCE && JOINT(MODEL.dofs.at[k].joint).actuator_gravcomp != 0) force = 0.0f;
        if (is_passive) DATA(qfrc_passive, k) = force + (kind == SPRING_FORCE ? 0.0f : DATA(qfrc_passive, k));
    }
    end_phase();
}

#define WRITE_GENERALISED_FORCE(kind, name) write_generalised_force(kind, args.data.name, DATA_SIZE(name), contacts)

FN void write_generalised_forces(int contacts) {
    WRITE_GENERALISED_FORCE(BIAS_FORCE, qfrc_bias);
    WRITE_GENERALISED_FORCE(SPRING_FORCE, qfrc_spring);
    WRITE_GENERALISED_FORCE(DAMPER_FORCE, qfrc_damper);
    WRITE_GENERALISED_FORCE(GRAVCOMP_FORCE, qfrc_gravcomp);
    WRITE_GENERALISED_FORCE(FLUID_FORCE, qfrc_fluid);
    WRITE_GENERALISED_FORCE(CONSTRAINT_FORCE, qfrc_constraint);
    FOR_EACH(k, 0, DATA_SIZE(qfrc_actuator)) DATA(qfrc_actuator, k) = QFRC_ACTUATOR(k);
    FOR_EACH(k, 0, DATA_SIZE(qfrc_smooth)) DATA(qfrc_smooth, k) = QFRC_SMOOTH(k);
    FOR_EACH(k, 0, DATA_SIZE(qacc_smooth)) DATA(qacc_smooth, k) = ARENA(args.arena.qacc_smooth + k);
    FOR_EACH(k, 0, DATA_SIZE(qacc)) DATA(qacc, k) = QACC(k);
}

FN void write_actuators(int contacts) {
    FOR_EACH(a, 0, DATA_SIZE(actuator_length)) DATA(actuator_length, a) = transmission_state(ACTUATOR(a), contacts).y;
    FOR_EACH(a, 0, DATA_SIZE(actuator_velocity))
        DATA(actuator_velocity, a) = transmission_state(ACTUATOR(a), contacts).z;
    FOR_EACH(a, 0, DATA_SIZE(actuator_force)) DATA(actuator_force, a) = ACTUATOR_FORCE(a);
    FOR_EACH(i, 0, DATA_SIZE(act_dot)) DATA(act_dot, i) = ACT_DOT(i);
}

// As mj_rnePostConstraint does. The world itself has no wrenches.
FN void write_body_dynamics(int contacts) {
    FOR_EACH(b, 0, DATA_SIZE(cacc) / 6) {
        Spatial acceleration =
            add_ancestor_motions(load_spatial(args.arena.cacc_bias, b), MODEL.bodies.at[b], args.arena.qacc);
        STORE_SPATIAL(cacc, 6 * b,
                      shift_motion(acceleration, spatial_origin(b) - tree_origin(MODEL.bodies.at[b].tree)));
    }
    FOR_EACH(b, 0, DATA_SIZE(cfrc_int) / 6)
        STORE_SPATIAL(cfrc_int, 6 * b, b > 0 ? joint_wrench(b, spatial_origin(b), contacts) : zero_spatial());
    FOR_EACH(b, 0, DATA_SIZE(cfrc_ext) / 6) {
        Spatial applied = shift_force(applied_wrench(b), inertial_pose(b).pos - spatial_origin(b));
        STORE_SPATIAL(cfrc_ext, 6 * b,
                      b > 0 ? add(applied, constraint_wrench(b, b + 1, spatial_origin(b), contacts)) : zero_spatial());
    }
}

#endif

// The kernel that fills the tables which depend on model fields, once those may have changed. It runs before a step,
// so a field may be written on the device at any time. A world has one team.
#ifndef TRINE_PHYSICS_UPDATE_UPDATE_TABLES_H
#define TRINE_PHYSICS_UPDATE_UPDATE_TABLES_H

#include "physics/step/frames.h"
#include "physics/update/colliders.h"
#include "physics/update/updated.h"

FN Frame current_frame(FrameSource source) {
    int id = source.id;
    if (source.kind <= FRAME_SITE) return named_frame(source);
    if (source.kind == FRAME_INERTIAL)
        return make_frame(FIELD_QUATERNION(body_iquat, 4 * id), FIELD_VEC3(body_ipos, 3 * id), id);
    if (source.kind == FRAME_CAMERA)
        return make_frame(FIELD_QUATERNION(cam_quat, 4 * id), FIELD_VEC3(cam_pos, 3 * id), source.body);
    vec4 quat = source.kind == FRAME_WELD ? unit_quaternion(FIELD_QUATERNION(eq_data, id + 3)) : no_rotation();
    return make_frame(quat, FIELD_VEC3(eq_data, id), source.body);
}

FN void update_bodies() {
    FOR_EACH(b, 0, ROWS_TO_UPDATE(body_frames)) {
        UPDATED(body_frames, b) =
            make_frame(FIELD_QUATERNION(body_quat, 4 * b), FIELD_VEC3(body_pos, 3 * b), MODEL.bodies.at[b].parent);
    }
    FOR_EACH(b, 0, ROWS_TO_UPDATE(inertials)) {
        Inertial inertial = {FIELD_QUATERNION(body_iquat, 4 * b), FIELD_VEC3(body_ipos, 3 * b), FIELD(body_mass, b),
                             FIELD_VEC3(body_inertia, 3 * b), MODEL.bodies.at[b].tree};
        UPDATED(inertials, b) = inertial;
    }
    FOR_EACH(j, 0, ROWS_TO_UPDATE(joints)) {
        UPDATED(joints, j).reference = FIELD(qpos0, UPDATED(joints, j).qpos);
        UPDATED(joints, j).stiffness = FIELD(jnt_stiffness, j);
    }
    FOR_EACH(i, 0, ROWS_TO_UPDATE(frames)) UPDATED(frames, i) = current_frame(MODEL.frame_sources.at[i]);
}

#define FIELD_RANGE(name, row) vec2(FIELD(name, 2 * (row)), FIELD(name, 2 * (row) + 1))

FN Coordinate with_limits(Coordinate coordinate, vec2 range, vec2 forces, float friction_loss) {
    if (coordinate.is_limited != 0) coordinate = with_range(coordinate, range.x, range.y);
    if (coordinate.limits_force != 0) {
        coordinate.min_force = forces.x;
        coordinate.max_force = forces.y;
    }
    coordinate.friction_loss = friction_loss;
    return coordinate;
}

FN Coordinate current_coordinate(int i) {
    Coordinate coordinate = UPDATED(coordinates, i);
    int l = i - MODEL.nv;
    if (l < 0) {
        int j = MODEL.dofs.at[i].joint;
        return with_limits(coordinate, FIELD_RANGE(jnt_range, j), FIELD_RANGE(jnt_actfrcrange, j),
                           FIELD(dof_frictionloss, i));
    }
    if (l < MODEL.tendon_count) {
        return with_limits(coordinate, FIELD_RANGE(tendon_range, l), FIELD_RANGE(tendon_actfrcrange, l),
                           FIELD(tendon_frictionloss, l));
    }
    if (DERIVED(l).kind != DERIVED_BALL_ANGLE || coordinate.is_limited == 0) return coordinate;
    return with_range(coordinate, -UNBOUNDED, FIELD(jnt_range, 2 * DERIVED(l).a + 1));
}

// That of a dof or a tendon; zero for NONE.
FN float own_inverse_weight(int i) {
    if (i == NONE) return 0.0f;
    return i < MODEL.nv ? FIELD(dof_invweight0, i) : FIELD(tendon_invweight0, i - MODEL.nv);
}

// Which of an equality's rows coordinate i is. A weld's last three are rotations.
FN int equality_row(int i) { return i - COORDINATE(i).first_equality_row; }

FN float current_inverse_weight(int i) {
    if (i < MODEL.nv + MODEL.tendon_count) return own_inverse_weight(i);
    DerivedCoordinate derived = DERIVED(i - MODEL.nv);
    if (derived.kind == DERIVED_BALL_ANGLE) return own_inverse_weight(JOINT(derived.a).dof);
    if (derived.kind == DERIVED_COUPLING) return own_inverse_weight(derived.a) + own_inverse_weight(derived.b);
    if (derived.kind != DERIVED_CONNECT_OR_WELD) return 0.0f;
    int column = equality_row(i) / 3;
    return FIELD(body_invweight0, 2 * MODEL.frame_sources.at[derived.a].body + column) +
           FIELD(body_invweight0, 2 * MODEL.frame_sources.at[derived.b].body + column);
}

FN void update_derived(int l) {
    int i = MODEL.nv + l;
    if (l < MODEL.tendon_count) {
        UPDATED(derived_coordinates, l).stiffness = FIELD(tendon_stiffness, l);
        UPDATED(derived_coordinates, l).damping = FIELD(tendon_damping, l);
        UPDATED(derived_coordinates, l).springlength_low = FIELD(tendon_lengthspring, 2 * l);
        UPDATED(derived_coordinates, l).springlength_high = FIELD(tendon_lengthspring, 2 * l + 1);
    } else if (DERIVED(l).kind == DERIVED_CONNECT_OR_WELD && equality_row(i) >= 3) {
        UPDATED(derived_coordinates, l).angular =
            FIELD(eq_data, EQUALITY_FLOATS * COORDINATE(i).equality + TORQUE_SCALE) * unit_axis(equality_row(i) - 3);
    }
}

// These read only those members of each other's tables that never change.
FN void update_coordinates() {
    FOR_EACH(i, 0, ROWS_TO_UPDATE(inverse_weights)) UPDATED(inverse_weights, i) = current_inverse_weight(i);
    FOR_EACH(l, 0, ROWS_TO_UPDATE(derived_coordinates)) update_derived(l);
    FOR_EACH(i, 0, ROWS_TO_UPDATE(coordinates)) UPDATED(coordinates, i) = current_coordinate(i);
}

FN void update_muscle(int i, CONST_PTR(float) parameters, int at, int a) {
    if (i == NONE) return;
    vec3 first = vector_at(parameters, at), second = vector_at(parameters, at + 3),
         third = vector_at(parameters, at + 6);
    MuscleParameters row = {first.x, first.y, first.z, second.x, second.y, second.z, third.x, third.y, third.z};
    UPDATED(muscles, i) = make_muscle(row, UPDATED(muscles, i).travel, FIELD(actuator_acc0, a));
}

FN void update_actuators() {
    FOR_EACH(a, 0, ROWS_TO_UPDATE(muscles) > 0 ? MODEL.actuator_count : 0) {
        int at = ACTUATOR_PARAMETERS * a;
        update_muscle(ACTUATOR(a).gain_muscle, args.fields.actuator_gainprm, FIELD_INDEX(actuator_gainprm, at), a);
        update_muscle(ACTUATOR(a).bias_muscle, args.fields.actuator_biasprm, FIELD_INDEX(actuator_biasprm, at), a);
    }
    FOR_EACH(a, 0, ROWS_TO_UPDATE(actuators)) {
        Actuator actuator = UPDATED(actuators, a);
        vec3 gain = FIELD_VEC3(actuator_gainprm, ACTUATOR_PARAMETERS * a);
        UPDATED(actuators, a).gain = actuator.has_affine_gain != 0 ? gain : gain * unit_axis(0);
        UPDATED(actuators, a).bias =
            float(actuator.has_affine_bias) * FIELD_VEC3(actuator_biasprm, ACTUATOR_PARAMETERS * a);
        if (actuator.limits_force == 0) continue;
        UPDATED(actuators, a).min_force = FIELD(actuator_forcerange, 2 * a);
        UPDATED(actuators, a).max_force = FIELD(actuator_forcerange, 2 * a + 1);
    }
}

FN void update_pairs() {
    FOR_EACH(p, 0, ROWS_TO_UPDATE(pair_parameters) > 0 ? MODEL.explicit_pair_count : 0) {
        int row = MODEL.explicit_pairs.at[p];
        if (row == NONE) continue;
        vec3 last = FIELD_VEC3(pair_friction, 5 * p + 2);
        UPDATED(pair_parameters, row).friction = vec3(max(FIELD(pair_friction, 5 * p), 0.0f), last.x, last.y);
        UPDATED(pair_parameters, row).second_friction = vec2(max(FIELD(pair_friction, 5 * p + 1), 0.0f), last.z);
    }
}

FN void run() {
    update_bodies();
    update_coordinates();
    update_actuators();
    update_pairs();
    update_shapes_and_bounds();
    refit_static_tree();
}

#endif

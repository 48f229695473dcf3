// The kernel that computes the model fields which follow from the others in the configuration qpos0 (mj_setConst).
// A world has one team, and an arena that is laid out as in the mode `anchored`.
//
// With M = G G' as in dynamics/inertia.h, the inverse inertia along a row J is  J M^-1 J' = |G^-1 J'|^2.
#ifndef TRINE_PHYSICS_UPDATE_SET_CONST_H
#define TRINE_PHYSICS_UPDATE_SET_CONST_H

#include "physics/dynamics/composite_bodies.h"
#include "physics/dynamics/inertia.h"
#include "physics/dynamics/kinematics.h"
#include "physics/dynamics/velocity.h"
#include "physics/outputs/poses.h"
#include "physics/step/arena.h"
#include "physics/step/store.h"

// World 0 alone writes a field that all worlds share.
#define CONSTANT(name, i) args.updates.name.at[FIELD_INDEX(name, i)]
#define ROWS_TO_SET(name, count) (args.fields.strides.name != 0 || world() == 0 ? (count) : 0)
#define SET_VEC3(name, i, value) store_vector(args.updates.name, FIELD_INDEX(name, i), value)

FN void factor_reference_inertia() {
    FOR_EACH(i, 0, MODEL.nq) QPOS(i) = FIELD(qpos0, i);
    FOR_EACH(k, 0, MODEL.nv) QVEL(k) = 0.0f;
    end_phase();
    forward_position(false);
    forward_velocity();
    sum_composite_bodies(0);
    FOR_EACH(k, 0, MODEL.nv)
        store_spatial(args.arena.dof_momenta, k, momentum_of(load_composite(MODEL.dofs.at[k].body), dof_motion(k)));
    clear_entries(args.arena.inverse_factor);
    end_phase();
    factor_inertia(false);
}

// G^-1[j][m], which is zero unless dof j is m or one of its ancestors.
FN float inverse_factor_at(int j, int m) {
    return m >= j && m < MODEL.dofs.at[j].end ? INVERSE_FACTOR(MODEL.dofs.at[j].column + m - j) : 0.0f;
}

// Element j of G^-1 J', for the Jacobian J of a coordinate.
FN float whitened_jacobian(int coordinate, int j) {
    if (is_dof(coordinate)) return inverse_factor_at(j, coordinate);
    DerivedCoordinate derived = DERIVED(coordinate - MODEL.nv);
    float sum = 0.0f;
    FOR_RANGE(n, derived.first_nonzero, derived.first_nonzero + derived.nonzero_count)
        sum += inverse_factor_at(j, MODEL.jacobian_entries.at[n].dof) * JACOBIAN(n);
    return sum;
}

// The mean inverse inertias of the body's centre of mass, in translation and in rotation.
FN vec2 body_inverse_weights(int b) {
    Body body = MODEL.bodies.at[b];
    if (body.only_slides != 0) return vec2(1.0f / at_least_tiny(INERTIAL(b).mass), 0.0f);
    vec3 arm = inertial_pose(b).pos - tree_origin(body.tree);
    float linear = 0.0f, angular = 0.0f;
    int end = body.first_ancestor + body.ancestor_count;
    FOR_RANGE(row, body.first_ancestor, end) {
        Spatial whitened = zero_spatial();
        FOR_RANGE(below, row, end) {
            int m = MODEL.ancestors.at[below].dof;
            whitened = add_scaled(whitened, inverse_factor_at(MODEL.ancestors.at[row].dof, m),
                                  shift_motion(dof_motion(m), arm));
        }
        linear += squared(whitened.linear);
        angular += squared(whitened.angular);
    }
    return vec2(linear / 3.0f, angular / 3.0f);
}

// The three translations or rotations of a ball or free joint share their mean.
FN float dof_inverse_weight(int k) {
    Dof dof = MODEL.dofs.at[k];
    if (MODEL.bodies.at[dof.body].only_slides != 0) return 1.0f / at_least_tiny(INERTIAL(dof.body).mass);
    int count = JOINT(dof.joint).kind > JOINT_BALL ? 1 : 3, first = k - (k - JOINT(dof.joint).dof) % count;
    float sum = 0.0f;
    FOR_RANGE(m, first, first + count) sum += inverse_inertia(m);
    return sum / float(count);
}

FN float tendon_inverse_weight(int t) {
    float sum = 0.0f;
    FOR_RANGE(j, 0, MODEL.nv) {
        float whitened = whitened_jacobian(MODEL.nv + t, j);
        sum += whitened * whitened;
    }
    return sum;
}

// |M^-1 J'| = |G^-T G^-1 J'|, for the actuator's moment J.
FN float unit_force_acceleration(Actuator actuator) {
    float sum = 0.0f;
    FOR_RANGE(k, 0, actuator.coordinate != NONE ? MODEL.nv : 0) {
        Dof dof = MODEL.dofs.at[k];
        float qacc = 0.0f;
        FOR_RANGE(i, dof.first_ancestor, dof.first_ancestor + dof.ancestor_count)
            qacc += INVERSE_FACTOR(MODEL.ancestors.at[i].entry) *
                    whitened_jacobian(actuator.coordinate, MODEL.ancestors.at[i].dof);
        sum += qacc * qacc;
    }
    return abs(actuator.gear) * sqrt(sum);
}

FN void set_inverse_weights() {
    FOR_EACH(b, 0, ROWS_TO_SET(body_invweight0, MODEL.body_count)) {
        vec2 weights = body_inverse_weights(b);
        CONSTANT(body_invweight0, 2 * b) = weights.x;
        CONSTANT(body_invweight0, 2 * b + 1) = weights.y;
    }
    FOR_EACH(k, 0, ROWS_TO_SET(dof_invweight0, MODEL.nv)) CONSTANT(dof_invweight0, k) = dof_inverse_weight(k);
    FOR_EACH(t, 0, ROWS_TO_SET(tendon_invweight0, MODEL.tendon_count))
        CONSTANT(tendon_invweight0, t) = tendon_inverse_weight(t);
    FOR_EACH(t, 0, ROWS_TO_SET(tendon_length0, MODEL.tendon_count)) CONSTANT(tendon_length0, t) = DERIVED_LENGTH(t);
    FOR_EACH(a, 0, ROWS_TO_SET(actuator_acc0, MODEL.actuator_count))
        CONSTANT(actuator_acc0, a) = unit_force_acceleration(ACTUATOR(a));
    end_phase();
}

// The second anchor of a connect between bodies goes where the first is.
FN void set_connect_anchors() {
    FOR_EACH(l, 0, ROWS_TO_SET(eq_data, MODEL.derived_count)) {
        DerivedCoordinate derived = DERIVED(l);
        Coordinate coordinate = COORDINATE(MODEL.nv + l);
        if (coordinate.equality_rows != 3 || coordinate.first_equality_row != MODEL.nv + l) continue;
        FrameSource second = MODEL.frame_sources.at[derived.b];
        if (second.kind == FRAME_ANCHOR)
            SET_VEC3(eq_data, second.id, relative_pose(body_pose(second.body), frame_pose(FRAME(derived.a))).pos);
    }
}

// The body from whose subtree's centre of mass a camera or a light has its offset.
FN int reference_body(Tracker tracker) { return tracker.target != NONE ? tracker.target : tracker.body; }

FN void set_tracker_offsets() {
    int cameras = MODEL.camera_count, lights = MODEL.light_count;
    FOR_EACH(c, 0, ROWS_TO_SET(cam_pos0, cameras))
        SET_VEC3(cam_pos0, 3 * c, camera_placement(c, false).pos - body_pose(MODEL.cameras.at[c].body).pos);
    FOR_EACH(c, 0, ROWS_TO_SET(cam_poscom0, cameras))
        SET_VEC3(cam_poscom0, 3 * c,
                 camera_placement(c, false).pos - subtree_centre(reference_body(MODEL.cameras.at[c])));
    FOR_EACH(i, 0, ROWS_TO_SET(cam_mat0, 3 * cameras))
        SET_VEC3(cam_mat0, 3 * i, camera_placement(i / 3, false).rows[i % 3]);
    FOR_EACH(l, 0, ROWS_TO_SET(light_pos0, lights))
        SET_VEC3(light_pos0, 3 * l, light_placement(l, false).pos - body_pose(MODEL.lights.at[l].body).pos);
    FOR_EACH(l, 0, ROWS_TO_SET(light_poscom0, lights))
        SET_VEC3(light_poscom0, 3 * l,
                 light_placement(l, false).pos - subtree_centre(reference_body(MODEL.lights.at[l])));
    FOR_EACH(l, 0, ROWS_TO_SET(light_dir0, lights)) SET_VEC3(light_dir0, 3 * l, light_placement(l, false).rows[0]);
}

FN void run() {
    factor_reference_inertia();
    set_inverse_weights();
    find_subtree_centres();
    FOR_EACH(b, 0, ROWS_TO_SET(body_subtreemass, MODEL.body_count))
        CONSTANT(body_subtreemass, b) = load4(scratch_of(b)).w;
    set_connect_anchors();
    set_tracker_offsets();
}

#endif

// Sets up each contact's dofs, velocity, friction and warm start. contact_jacobian.h makes its Jacobian.
#ifndef TRINE_PHYSICS_CONSTRAINT_CONTACT_ROWS_H
#define TRINE_PHYSICS_CONSTRAINT_CONTACT_ROWS_H

#include "physics/collision/speculative.h"
#include "physics/constraint/tree_contacts.h"
#include "physics/constraint/warm_start.h"
#include "physics/step/arena.h"

// Ones for the force rows, or the torque rows, that a contact of this condim has.
FN vec3 force_mask(int condim) { return vec3(float(condim >= 1), float(condim >= 3), float(condim >= 3)); }
FN vec3 torque_mask(int condim) { return vec3(float(condim >= 4), float(condim >= 6), float(condim >= 6)); }

#ifdef __cplusplus
static_assert(sizeof(ContactRows) == 6 * sizeof(vec4), "must match ROW_QUADS");
FN ContactRows load_rows(int c) { return ROWS(c); }
FN void store_rows(int c, ContactRows rows) { ROWS(c) = rows; }
#else
// Vulkan's drivers do not merge neighbouring loads, so GLSL moves the struct as vec4s. C++ compilers do merge them, and
// forbid the aliasing.
CONST int ROW_QUADS = 6;
#define ROW_QUAD(c, i) args.workspace.row_quads.at[ROW_QUADS * (world() * args.workspace.max_contacts + (c)) + (i)]

FN ContactRows load_rows(int c) {
    vec4 force = ROW_QUAD(c, 0), bias = ROW_QUAD(c, 1);
    ContactRows rows = {vec3(force),
                        floatBitsToInt(force.w),
                        vec3(bias),
                        bias.w,
                        ROW_QUAD(c, 2),
                        vec3(ROW_QUAD(c, 3)),
                        0,
                        vec3(ROW_QUAD(c, 4)),
                        0,
                        vec3(ROW_QUAD(c, 5)),
                        0};
    return rows;
}

FN void store_rows(int c, ContactRows rows) {
    ROW_QUAD(c, 0) = vec4(rows.force, intBitsToFloat(rows.width));
    ROW_QUAD(c, 1) = vec4(rows.bias, rows.compliance);
    ROW_QUAD(c, 2) = rows.gain;
    ROW_QUAD(c, 3) = vec4(rows.friction, 0.0f);
    ROW_QUAD(c, 4) = vec4(rows.torque, 0.0f);
    ROW_QUAD(c, 5) = vec4(rows.torque_bias, 0.0f);
}
#endif

// An explicit pair's own friction. Otherwise that of the geom of higher priority, or the larger of the two.
FN vec3 friction_of(Pair pair) {
    vec3 given = PAIR_PARAMETERS(pair).friction;
    if (given.x >= 0.0f) return given;
    Surface a = SURFACE(pair.a), b = SURFACE(pair.b);
    vec3 first = float(a.priority >= b.priority) * FIELD_VEC3(geom_friction, 3 * a.geom);
    return max(max(first, float(b.priority >= a.priority) * FIELD_VEC3(geom_friction, 3 * b.geom)), vec3(0.0f));
}

CONST float LEAST_FRICTION = 1e-5f;  // MuJoCo's mjMINMU

// The coefficients of all six rows, of which the normal has none.
FN Spatial pair_friction_rows(Pair pair) {
    PairParameters parameters = PAIR_PARAMETERS(pair);
    vec3 first = friction_of(pair);
    vec2 second = parameters.friction.x >= 0.0f ? parameters.second_friction : vec2(first.x, first.z);
    return spatial(max(vec3(first.y, first.z, second.y), vec3(LEAST_FRICTION)),
                   vec3(0.0f, max(first.x, LEAST_FRICTION), max(second.x, LEAST_FRICTION)));
}

FN int last_dof_of(Body body) {
    return body.ancestor_count > 0 ? MODEL.ancestors.at[body.first_ancestor + body.ancestor_count - 1].dof : NONE;
}

FN int count_common_ancestors(Body a, Body b) {
    int n = 0;
    while (n < min(a.ancestor_count, b.ancestor_count) &&
           MODEL.ancestors.at[a.first_ancestor + n].dof == MODEL.ancestors.at[b.first_ancestor + n].dof)
        ++n;
    return n;
}

// Completes CONTACT(c), whose bodies are a and b. Returns the number of dofs that move both.
FN int describe_contact(int c, Pair pair, Body a, Body b, int condim) {
    int common_ancestors = count_common_ancestors(a, b);

    // Field by field, because other lanes are reading this contact's position and key.
    CONTACT(c).inverse_weight =
        FIELD(body_invweight0, 2 * BOUND(pair.a).body) + FIELD(body_invweight0, 2 * BOUND(pair.b).body);
    CONTACT(c).first_ancestor_a = a.first_ancestor;
    CONTACT(c).ancestor_count_a = a.ancestor_count;
    CONTACT(c).first_ancestor_b = b.first_ancestor;
    CONTACT(c).ancestor_count_b = b.ancestor_count;
    CONTACT(c).common_ancestors = common_ancestors;
    CONTACT(c).condim = condim;
    CONTACT(c).last_dof_a = last_dof_of(a);
    CONTACT(c).last_dof_b = last_dof_of(b);
    return common_ancestors;
}

// Completes CONTACT(c), and sets ROWS(c).
FN void make_contact_rows(int c, int contacts, int cached) {
    Pair pair = CONTACT(c).pair;
    ASSERT(c == 0 || CONTACT(c - 1).pair.key <= pair.key);
    Body a = MODEL.bodies.at[BOUND(pair.a).body], b = MODEL.bodies.at[BOUND(pair.b).body];
    mat3 frame = frame_around(CONTACT(c).normal);
    Spatial velocity = relative_velocity(pair, CONTACT(c).position);
    int condim = can_push(CONTACT(c).violation, dot(velocity.linear, frame[0])) ? PAIR_PARAMETERS(pair).condim : 0;
    int common_ancestors = describe_contact(c, pair, a, b, condim);

    Spatial inherited = warm_start_wrench(c, contacts, cached);
    ContactRows rows = {inherited.linear * frame,
                        a.ancestor_count + b.ancestor_count - common_ancestors,
                        force_mask(condim) * (velocity.linear * frame),
                        0.0f,
                        vec4(0.0f, 0.0f, 0.0f, 0.0f),
                        friction_of(pair),
                        0,
                        inherited.angular * frame,
                        0,
                        torque_mask(condim) * (velocity.angular * frame),
                        0};
    store_rows(c, rows);
    list_contact(c, a.tree, b.tree);
}

FN void make_all_contact_rows(int contacts, int cached) {
    clear_contact_lists();
    FOR_EACH(c, 0, contacts) make_contact_rows(c, contacts, cached);
    end_phase();
    sort_contact_lists();
}

#endif

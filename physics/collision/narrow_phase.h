// The narrow phase: from candidate pairs of shapes to contacts. Each lane takes one pair.
#ifndef TRINE_PHYSICS_COLLISION_NARROW_PHASE_H
#define TRINE_PHYSICS_COLLISION_NARROW_PHASE_H

#include "physics/collision/broad_phase.h"
#include "physics/collision/height_field.h"
#include "physics/collision/manifold.h"
#include "physics/collision/mujoco_manifolds.h"
#include "physics/collision/point_reduction.h"
#include "physics/collision/sdf.h"
#include "physics/collision/separation.h"
#include "physics/collision/speculative.h"
#include "physics/collision/support.h"
#include "physics/collision/workspace.h"
#include "physics/step/arena.h"

// The manifold of two convex shapes. If the first is a prism, `corner` is its place in its height field.
FN Manifold collide_convex(ShapePair pair, vec3 corner, float reach, bool is_sensed) {
    Separation deepest = separate(pair, reach, is_sensed);
    bool has_point = pair.a.kind != SHAPE_BOX || pair.b.kind != SHAPE_BOX;
    if (unless_basic(pair.a.kind == SHAPE_PRISM) && deepest.distance < reach)
        correct_internal_edge(pair, corner, deepest, has_point);

    Manifold manifold = single_point(deepest);
    if (!(deepest.distance < reach)) {
        manifold.count = 0;
    } else if (!is_sensed && !is_smooth(pair.a) && !is_smooth(pair.b)) {
        manifold = build_manifold(pair, deepest, has_point, reach);
    }
    return manifold;
}

FN ShapePair shape_pair(Pair shapes) {
    ASSERT(SHAPE(shapes.a).kind <= SHAPE(shapes.b).kind);
    Pose relative = relative_pose(bound_pose(shapes.a), bound_pose(shapes.b));
    ShapePair pair = {SHAPE(shapes.a), SHAPE(shapes.b), relative.pos, rotation_matrix(relative.quat)};
    return pair;
}

// Fills CONTACT_POINTS, in the frame of the pair's first shape. A height field is many convex pieces, and any other
// shape is one. A pair that `is_sensed` gets only its deepest point.
FN void collide(Pair shapes, float margin, float reach, bool is_sensed) {
    bool is_hfield = unless_basic(SHAPE(shapes.a).kind == SHAPE_HFIELD);
    Footprint footprint = {0, 0, 1, 1};
    if (is_hfield) footprint = footprint_of(shape_pair(shapes), reach);

    FOR_RANGE(piece, 0, footprint.pieces) {
        ShapePair pair = shape_pair(shapes);
        if (is_hfield) piece = next_near_piece(footprint, piece, pair, reach);
        if (piece == footprint.pieces) break;
        vec3 corner = is_hfield ? cut_prism(footprint, piece, pair) : vec3(0.0f);
        if (MUJOCO_MODE) {
            add_mujoco_points(pair, bound_pose(shapes.a).quat, corner, margin, reach, is_sensed);
            continue;
        }
        Manifold manifold = collide_convex(pair, corner, reach, is_sensed);
        FOR_RANGE(i, 0, manifold.count) {
            vec4 point = manifold.points[i] + vec4(corner, 0.0f);
            if (is_hfield) {
                add_extreme_point(point, manifold.normal, 0.0f);
            } else {
                CONTACT_POINTS.points[i] = point;
                CONTACT_POINTS.normals[CONTACT_POINTS.count++] = manifold.normal;
            }
        }
    }
    if (is_hfield && !MUJOCO_MODE) merge_near_points(SAME_POINT * SHAPE(shapes.b).scale, -UNBOUNDED);
}

// Moves the points into the world, turns their distances into violations, and keeps those that can push or adhere.
FN void keep_active_points(Pair shapes, PairParameters parameters) {
    Pose frame = bound_pose(shapes.a);
    Spatial velocity = relative_velocity(shapes, frame.pos);
    int kept = 0;
    FOR_RANGE(i, 0, CONTACT_POINTS.count) {
        vec3 arm = rotate(frame.quat, vec3(CONTACT_POINTS.points[i]));
        vec3 normal = rotate(frame.quat, CONTACT_POINTS.normals[i]);
        float violation = CONTACT_POINTS.points[i].w - parameters.margin;
        if (violation >= parameters.gap && !can_push(violation, dot(shift_motion(velocity, arm).linear, normal)))
            continue;
        CONTACT_POINTS.points[kept] = vec4(frame.pos + arm, violation);
        CONTACT_POINTS.normals[kept++] = normal;
    }
    CONTACT_POINTS.count = kept;
}

// Moves the point of a distance sensor's pair, if it has one within its cutoff, from CONTACT_POINTS to SEPARATION.
FN void store_separation(int i) {
    Pose frame = bound_pose(MODEL.sensed_pairs.at[i].a);
    bool is_near = CONTACT_POINTS.count > 0;
    vec4 point = is_near ? CONTACT_POINTS.points[0] : vec4(vec3(0.0f), UNBOUNDED);
    SEPARATION(i, 0) = vec4(transform(frame, vec3(point)), point.w);
    SEPARATION(i, 1) = vec4(is_near ? rotate(frame.quat, CONTACT_POINTS.normals[0]) : vec3(0.0f), 0.0f);
    CONTACT_POINTS.count = 0;
}

// Finds the points of a candidate; or, beyond the candidates, the separation of a sensed pair. The two share one call
// of `collide`, which is most of the step's code.
FN void collide_item(int i, int candidates) {
    bool is_sensed = unless_basic(i >= candidates);
    Pair shapes = {0, 0, 0, 0};
    float margin = 0.0f, reach = 0.0f;
    if (is_sensed) {
        SensedPair sensed = MODEL.sensed_pairs.at[i - candidates];
        shapes.a = sensed.a;
        shapes.b = sensed.b;
        reach = min(BOUND(sensed.a).size.x, BOUND(sensed.b).size.x) >= 0.0f ? sensed.cutoff : -UNBOUNDED;
    } else {
        shapes = CANDIDATE(i);
        margin = PAIR_PARAMETERS(shapes).margin;
        reach = margin + max(PAIR_PARAMETERS(shapes).gap, MUJOCO_MODE ? 0.0f : SPECULATIVE_DISTANCE);
    }
    if (unless_basic(SHAPE(shapes.b).kind == SHAPE_SDF)) {
        collide_with_sdf(shapes, reach);
    } else {
        collide(shapes, margin, reach, is_sensed);
    }
    if (is_sensed) store_separation(i - candidates);
    if (CONTACT_POINTS.count > 0) keep_active_points(shapes, PAIR_PARAMETERS(shapes));
}

// Sets the pair, position, violation and normal of each CONTACT that there is room for. Returns how many were found.
STAGE int narrow_phase(int candidates, int sensed_pairs) {
    int list = open_list();
    FOR_EACH_IN_ORDER(i, candidates + sensed_pairs) {
        CONTACT_POINTS.count = 0;
        if (i < candidates + sensed_pairs) collide_item(i, candidates);
        ASSERT(CONTACT_POINTS.count <= MAX_POINTS);
        int first = append(CONTACT_POINTS.count, list);
        FOR_RANGE(p, 0, min(CONTACT_POINTS.count, args.workspace.max_contacts - first)) {
            CONTACT(first + p).pair = CANDIDATE(i);
            CONTACT(first + p).position = vec3(CONTACT_POINTS.points[p]);
            CONTACT(first + p).violation = CONTACT_POINTS.points[p].w;
            CONTACT(first + p).normal = CONTACT_POINTS.normals[p];
        }
    }
    return close_list(list);
}

#endif

// The contact points of the mode `mujoco`. A soft contact's stiffness grows with its number of points, so each pair of
// shapes gets as many as in MuJoCo 3.12, in the same places:
//
//     Shapes                                     Points
//     a sphere or an ellipsoid, and any other    the deepest
//     plane and cylinder                         a triangle on the lower cap's rim, and one point on the other's
//     plane and mesh                             the lowest vertex, and two of its neighbours
//     two capsules                               the deepest; or two, if they are exactly parallel
//     plane or box, and capsule or box           every corner of the clipped face or edge
//     box or mesh, and mesh                      four of those corners; without multiccd, the deepest
//     the others, which have a round side        the deepest; with multiccd, also the deepest after each of four tilts
//     a height field and any other               the deepest in each of its prisms
#ifndef TRINE_PHYSICS_COLLISION_MUJOCO_MANIFOLDS_H
#define TRINE_PHYSICS_COLLISION_MUJOCO_MANIFOLDS_H

#include "physics/collision/manifold.h"
#include "physics/collision/separation.h"
#include "physics/constraint/contact_frame.h"
#include "physics/step/arena.h"

CONST int TILTS = 4;
CONST float TILT_ANGLE = 2e-3f;       // rad, between the two shapes
CONST float DISTINCT_POINTS = 1e-3f;  // of the smaller shape's bounding radius
CONST float MESH_SPACING = 0.3f;      // of a mesh's bounding radius: the least distance between its points on a plane
CONST int MAX_MESH_POINTS = 3;

// Adds a point, whose w is its signed distance, to CONTACT_POINTS. With no room left, it may replace the shallowest.
FN void add_contact_point(vec4 point, vec3 normal, float reach) {
    if (!(point.w < reach)) return;
    ArgMax place = {CONTACT_POINTS.count, point.w};
    if (CONTACT_POINTS.count < MAX_PAIR_POINTS) {
        ++CONTACT_POINTS.count;
    } else {
        FOR_RANGE(i, 0, MAX_PAIR_POINTS) place = update_argmax(place, i, CONTACT_POINTS.points[i].w);
        if (place.index == MAX_PAIR_POINTS) return;
    }
    CONTACT_POINTS.points[place.index] = point;
    CONTACT_POINTS.normals[place.index] = normal;
}

FN bool is_new_point(vec3 point, float spacing) {
    bool is_new = true;
    FOR_RANGE(i, 0, CONTACT_POINTS.count)
        is_new = is_new && squared(vec3(CONTACT_POINTS.points[i]) - point) > spacing * spacing;
    return is_new;
}

// For a point of shape b, where shape a is a plane.
FN void add_point_on_plane(vec3 point, float reach) {
    add_contact_point(vec4(point.x, point.y, 0.5f * point.z, point.z), unit_axis(2), reach);
}

FN void plane_and_cylinder(ShapePair pair, float reach) {
    const float level = 1e-12f;  // squared sine
    const float sine_120 = 0.8660254f;
    vec3 down = -sign_of(pair.axes[2].z) * pair.axes[2], across = cross(down, unit_axis(2));
    vec3 spoke = pair.b.size.x * (squared(across) > level ? normalize(cross(down, across)) : pair.axes[0]);
    vec3 cap = pair.offset + pair.b.size.z * down, aside = sine_120 * cross(spoke, down);
    FOR_RANGE(i, 0, 4) {
        vec3 point = i == 0 ? cap + spoke : cap - 0.5f * spoke + (i == 2 ? aside : -aside);
        add_point_on_plane(i == 1 ? cap + spoke - 2.0f * pair.b.size.z * down : point, reach);
    }
}

FN void plane_and_mesh(ShapePair pair, float reach) {
    HullEdge lowest = hull_support(pair.b, -unit_axis(2) * pair.axes);
    HullVertex vertex = MODEL.hull_vertices.at[lowest.vertex];
    float spacing = MESH_SPACING * pair.b.scale;
    add_point_on_plane(pair.offset + pair.axes * lowest.position, reach);
    FOR_RANGE(edge, vertex.first_edge, vertex.first_edge + vertex.edge_count) {
        if (CONTACT_POINTS.count == 0 || CONTACT_POINTS.count == MAX_MESH_POINTS) break;
        vec3 neighbour = MODEL.hull_edges.at[edge].position;
        if (squared(neighbour - lowest.position) >= spacing * spacing)
            add_point_on_plane(pair.offset + pair.axes * neighbour, reach);
    }
}

FN bool are_parallel_capsules(ShapePair pair) {
    const float parallel = 1e-12f;  // squared sine
    return pair.a.kind == SHAPE_CAPSULE && pair.b.kind == SHAPE_CAPSULE &&
           squared(cross(pair.axes[2], unit_axis(2))) < parallel && abs(pair.offset.z) < pair.a.size.z + pair.b.size.z;
}

// The two ends of the stretch along which the capsules are side by side.
FN void parallel_capsules(ShapePair pair, Separation deepest, float reach) {
    vec4 point = single_point(deepest).points[0];
    FOR_RANGE(end, 0, 2) {
        point.z = clamp(pair.offset.z + float(2 * end - 1) * pair.b.size.z, -pair.a.size.z, pair.a.size.z);
        add_contact_point(point, deepest.normal, reach);
    }
}

// Whether MuJoCo has a collider of its own for the pair, which clips whatever the flags say.
FN bool always_clips(ShapePair pair) {
    return pair.a.kind == SHAPE_PLANE
               ? pair.b.kind == SHAPE_CAPSULE || pair.b.kind == SHAPE_BOX
               : pair.b.kind == SHAPE_BOX && (pair.a.kind == SHAPE_CAPSULE || pair.a.kind == SHAPE_BOX);
}

FN bool has_several_convex_points(ShapePair pair) {
    return MODEL.constraints.multiccd != 0 && pair.a.kind > SHAPE_SPHERE && pair.b.kind > SHAPE_CAPSULE &&
           !is_smooth(pair.a) && !is_smooth(pair.b) && !always_clips(pair);
}

FN bool clips_polytopes(ShapePair pair, float margin) {
    return has_several_convex_points(pair) && pair.a.kind >= SHAPE_BOX && MODEL.constraints.nativeccd != 0 &&
           margin == 0.0f;
}

FN void add_clipped_points(ShapePair pair, Separation deepest, float reach) {
    Clipping clipping = clip_features(pair, deepest, pair.a.kind != SHAPE_BOX || pair.b.kind != SHAPE_BOX, reach);
    if (clipping.is_single) {
        CLIP_POLYGON.count = 1;
        CLIP_POLYGON.points[0] = single_point(deepest).points[0];
    } else if (CLIP_POLYGON.count > MAX_MANIFOLD_POINTS && pair.b.kind == SHAPE_HULL) {
        Manifold reduced = reduce_manifold(clipping.normal, SAME_POINT * min(pair.a.scale, pair.b.scale));
        CLIP_POLYGON.count = reduced.count;
        UNROLL for (int i = 0; i < MAX_MANIFOLD_POINTS; ++i) CLIP_POLYGON.points[i] = reduced.points[i];
    }
    FOR_RANGE(i, 0, CLIP_POLYGON.count) {
        if (is_new_point(vec3(CLIP_POLYGON.points[i]), tolerance_for(pair)))
            add_contact_point(CLIP_POLYGON.points[i], clipping.normal, reach);
    }
}

// The pair with shape b turned about the first contact point, one way or the other about one of that point's tangents.
// `axes` are those of shape a in the world.
FN ShapePair tilted(ShapePair pair, vec4 axes, int tilt) {
    vec3 pivot = vec3(CONTACT_POINTS.points[0]), normal = CONTACT_POINTS.normals[0];
    vec3 tangent = unrotate(axes, default_tangent(rotate(axes, normal)));
    vec3 half_turn = (tilt % 2 == 0 ? 0.5f : -0.5f) * TILT_ANGLE * (tilt < 2 ? tangent : cross(normal, tangent));
    vec4 turn = unit_quaternion(vec4(half_turn, 1.0f));
    pair.offset = pivot + rotate(turn, pair.offset - pivot);
    pair.axes = mat3(rotate(turn, pair.axes[0]), rotate(turn, pair.axes[1]), rotate(turn, pair.axes[2]));
    return pair;
}

// Adds the points of two convex shapes to CONTACT_POINTS. If the first is a prism, `corner` is its place in its height
// field. A point that a tilt finds gets the first point's normal and distance.
FN void add_mujoco_points(ShapePair pair, vec4 axes, vec3 corner, float margin, float reach) {
    if (pair.a.kind == SHAPE_PLANE && pair.b.kind == SHAPE_CYLINDER) {
        plane_and_cylinder(pair, reach);
        return;
    }
    if (pair.a.kind == SHAPE_PLANE && pair.b.kind == SHAPE_HULL) {
        plane_and_mesh(pair, reach);
        return;
    }

    bool clips = always_clips(pair) || clips_polytopes(pair, margin);
    int tilts = has_several_convex_points(pair) && !clips ? TILTS : 0;
    FOR_RANGE(tilt, -1, tilts) {
        Separation deepest = separate(tilt < 0 ? pair : tilted(pair, axes, tilt), reach);
        if (!(deepest.distance < reach)) {
            if (tilt < 0) break;
            continue;
        }
        vec4 point = single_point(deepest).points[0];
        if (tilt >= 0) {
            if (is_new_point(vec3(point), DISTINCT_POINTS * min(pair.a.scale, pair.b.scale)))
                add_contact_point(vec4(vec3(point), CONTACT_POINTS.points[0].w), CONTACT_POINTS.normals[0], reach);
        } else if (clips) {
            add_clipped_points(pair, deepest, reach);
        } else if (are_parallel_capsules(pair)) {
            parallel_capsules(pair, deepest, reach);
        } else {
            add_contact_point(point + vec4(corner, 0.0f), deepest.normal, reach);
        }
    }
}

#endif

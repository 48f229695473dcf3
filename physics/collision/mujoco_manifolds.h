// The contact points of the mode `mujoco`. A soft contact's stiffness grows with its number of points, so each pair of
// shapes gets as many as in MuJoCo 3.12, in the same places:
//
//     Shapes                                     Points
//     a sphere or an ellipsoid, and any other    the deepest
//     plane and cylinder                         a triangle on the lower cap's rim, and one point on the other's
//     plane and mesh                             the lowest vertex, and two of its neighbours
//     two capsules                               the deepest; or two, if they are exactly parallel
//     plane and capsule                          each end
//     plane and box                              the four corners that are lower than the box's centre
//     capsule and box                            two (capsule_box.h)
//     two boxes                                  every corner of the clipped face; one where edges cross
//     box or mesh, and mesh                      up to four (polytopes.h); without multiccd, the deepest
//     the others, which have a round side        the deepest; with multiccd, also the deepest after each of four tilts
//     a height field and any other               the deepest in each of its prisms
#ifndef TRINE_PHYSICS_COLLISION_MUJOCO_MANIFOLDS_H
#define TRINE_PHYSICS_COLLISION_MUJOCO_MANIFOLDS_H

#include "physics/collision/capsule_box.h"
#include "physics/collision/manifold.h"
#include "physics/collision/polytopes.h"
#include "physics/collision/separation.h"
#include "physics/constraint/contact_frame.h"
#include "physics/step/arena.h"

CONST int TILTS = 4;
CONST float TILT_ANGLE = 2e-3f;       // rad, between the two shapes
CONST float DISTINCT_POINTS = 1e-3f;  // of the smaller shape's bounding radius
CONST float MESH_SPACING = 0.3f;      // of a mesh's bounding radius: the least distance between its points on a plane
CONST int MAX_MESH_POINTS = 3;
CONST float NEAR_FACE = 0.99f;       // cosine
CONST float EDGE_ADVANTAGE = 0.05f;  // of the depth

// MuJoCo's geom_rbound, which for a mesh is that of its bounding box.
FN float bounding_radius(Shape shape) { return shape.kind == SHAPE_HULL ? length(shape.size) : shape.scale; }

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

// Or a sphere, whose core has no length.
FN void plane_and_capsule(ShapePair pair, float reach) {
    vec3 centre = pair.offset - pair.b.radius * unit_axis(2), half_axis = pair.b.size.z * pair.axes[2];
    FOR_RANGE(end, 0, pair.b.size.z > 0.0f ? 2 : 1) add_point_on_plane(centre + float(1 - 2 * end) * half_axis, reach);
}

// Of each two opposite corners, the lower.
FN void plane_and_box(ShapePair pair, float reach) {
    vec3 size = pair.b.size;
    FOR_RANGE(i, 0, 4) {
        vec3 corner = pair.axes * vec3((i & 1) != 0 ? size.x : -size.x, (i & 2) != 0 ? size.y : -size.y, size.z);
        add_point_on_plane(pair.offset - sign_of(corner.z) * corner, reach);
    }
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
    float spacing = MESH_SPACING * bounding_radius(pair.b);
    add_point_on_plane(pair.offset + pair.axes * lowest.position, reach);
    FOR_RANGE(edge, vertex.first_edge, vertex.first_edge + vertex.edge_count) {
        if (CONTACT_POINTS.count == 0 || CONTACT_POINTS.count == MAX_MESH_POINTS) break;
        vec3 neighbour = MODEL.hull_edges.at[edge].position;
        if (squared(neighbour - lowest.position) >= spacing * spacing)
            add_point_on_plane(pair.offset + pair.axes * neighbour, reach);
    }
}

FN void capsule_and_box(ShapePair pair, float reach) {
    vec2 centres = capsule_spheres(pair);
    FOR_RANGE(i, 0, centres.x == centres.y ? 1 : 2) {
        Separation sphere = sphere_and_box(pair, i == 0 ? centres.x : centres.y);
        add_contact_point(single_point(sphere).points[0], sphere.normal, reach);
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
FN bool always_clips(ShapePair pair) { return pair.a.kind == SHAPE_BOX && pair.b.kind == SHAPE_BOX; }

FN bool has_several_convex_points(ShapePair pair) {
    return MODEL.constraints.multiccd != 0 && pair.a.kind > SHAPE_SPHERE && pair.b.kind > SHAPE_CAPSULE &&
           !is_smooth(pair.a) && !is_smooth(pair.b) && !always_clips(pair);
}

FN bool clips_polytopes(ShapePair pair, float margin) {
    return has_several_convex_points(pair) && pair.a.kind >= SHAPE_BOX && MODEL.constraints.nativeccd != 0 &&
           margin == 0.0f;
}

// The separation of two boxes along the best of their faces' normals.
FN Separation separate_by_faces(ShapePair pair) {
    Separation best = make_separation(unit_axis(2), -UNBOUNDED, vec3(0.0f));
    FOR_RANGE(i, 0, 6) test_separating_axis(pair, i < 3 ? unit_axis(i) : pair.axes[i - 3], 0.0f, best);
    return best;
}

FN void keep_deepest_point() {
    ArgMax deepest = {0, -UNBOUNDED};
    FOR_RANGE(i, 0, CLIP_POLYGON.count) deepest = update_argmax(deepest, i, -CLIP_POLYGON.points[i].w);
    CLIP_POLYGON.points[0] = CLIP_POLYGON.points[deepest.index];
    CLIP_POLYGON.count = min(CLIP_POLYGON.count, 1);
}

FN void add_clipped_points(ShapePair pair, Separation deepest, float reach) {
    // Boxes touch by a face unless a pair of edges is clearly better, in direction or in depth.
    bool are_boxes = pair.a.kind == SHAPE_BOX && pair.b.kind == SHAPE_BOX, edges_cross = false;
    if (are_boxes) {
        Separation face = separate_by_faces(pair);
        edges_cross = dot(face.normal, deepest.normal) < NEAR_FACE
                          ? deepest.distance > face.distance
                          : deepest.distance > face.distance + EDGE_ADVANTAGE * abs(face.distance);
        if (!edges_cross) deepest = face;
    }

    if (clip_features(pair, deepest, !are_boxes, reach).is_single) {
        CLIP_POLYGON.count = 1;
        CLIP_POLYGON.points[0] = single_point(deepest).points[0];
    }
    if (edges_cross) keep_deepest_point();
    FOR_RANGE(i, 0, CLIP_POLYGON.count) {
        if (is_new_point(vec3(CLIP_POLYGON.points[i]), tolerance_for(pair)))
            add_contact_point(CLIP_POLYGON.points[i], deepest.normal, reach);
    }
}

FN void add_polytope_points(ShapePair pair, Separation deepest, float reach) {
    vec3 normal = clip_polytopes(pair, deepest);
    if (CLIP_POLYGON.count == 0) {
        CLIP_POLYGON.points[CLIP_POLYGON.count++] = single_point(deepest).points[0];
        normal = deepest.normal;
    }
    FOR_RANGE(i, 0, CLIP_POLYGON.count) add_contact_point(CLIP_POLYGON.points[i], normal, reach);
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

// Returns false if the pair has no such collider.
FN bool add_closed_form_points(ShapePair pair, float reach) {
    if (pair.a.kind == SHAPE_PLANE && (pair.b.kind == SHAPE_SPHERE || pair.b.kind == SHAPE_CAPSULE)) {
        plane_and_capsule(pair, reach);
    } else if (pair.a.kind == SHAPE_PLANE && pair.b.kind == SHAPE_BOX) {
        plane_and_box(pair, reach);
    } else if (pair.a.kind == SHAPE_PLANE && pair.b.kind == SHAPE_CYLINDER) {
        plane_and_cylinder(pair, reach);
    } else if (pair.a.kind == SHAPE_PLANE && pair.b.kind == SHAPE_HULL) {
        plane_and_mesh(pair, reach);
    } else if (pair.a.kind == SHAPE_CAPSULE && pair.b.kind == SHAPE_BOX) {
        capsule_and_box(pair, reach);
    } else {
        return false;
    }
    return true;
}

// Adds the points of two convex shapes to CONTACT_POINTS. If the first is a prism, `corner` is its place in its height
// field. A point that a tilt finds gets the first point's normal and distance. A pair that `is_sensed` gets only its
// deepest point.
FN void add_mujoco_points(ShapePair pair, vec4 axes, vec3 corner, float margin, float reach, bool is_sensed) {
    if (!is_sensed && add_closed_form_points(pair, reach)) return;

    bool clips = !is_sensed && (always_clips(pair) || clips_polytopes(pair, margin));
    int tilts = !is_sensed && has_several_convex_points(pair) && !clips ? TILTS : 0;
    FOR_RANGE(tilt, -1, tilts) {
        Separation deepest = separate(tilt < 0 ? pair : tilted(pair, axes, tilt), reach, is_sensed);
        if (!(deepest.distance < reach)) {
            if (tilt < 0) break;
            continue;
        }
        vec4 point = single_point(deepest).points[0];
        if (tilt >= 0) {
            if (is_new_point(vec3(point), DISTINCT_POINTS * min(bounding_radius(pair.a), bounding_radius(pair.b))))
                add_contact_point(vec4(vec3(point), CONTACT_POINTS.points[0].w), CONTACT_POINTS.normals[0], reach);
        } else if (clips && pair.b.kind == SHAPE_HULL) {
            add_polytope_points(pair, deepest, reach);
        } else if (clips) {
            add_clipped_points(pair, deepest, reach);
        } else if (!is_sensed && are_parallel_capsules(pair)) {
            parallel_capsules(pair, deepest, reach);
        } else {
            add_contact_point(point + vec4(corner, 0.0f), deepest.normal, reach);
        }
    }
}

#endif

// The contact manifold: up to four contact points from one separation, by face clipping.
//
// Each shape has a supporting feature along the normal. The one that is better aligned with the normal is the
// reference, and the other is the incident feature. That is clipped to the reference's outline, seen along the normal,
// and each remaining point gets its own distance.
#ifndef TRINE_PHYSICS_COLLISION_MANIFOLD_H
#define TRINE_PHYSICS_COLLISION_MANIFOLD_H

#include "physics/collision/gjk.h"
#include "physics/collision/support.h"
#include "physics/collision/workspace.h"
#include "physics/step/arena.h"

CONST float SAME_NORMAL = 0.99995f;  // cos 0.01: a face this well aligned gives the contact its exact normal
CONST float STEEPEST_FACE = 0.2f;    // cosine; the gap to a steeper face is ill-conditioned
CONST float PARALLEL_EDGES = 0.05f;  // sine
CONST float STRIP_WIDTH = 0.05f;     // of a round shape's radius: the half width of the strip that stands for its edge
CONST float SAME_POINT = 0.02f;      // of the smaller shape's size

struct Manifold {
    vec3 normal;
    int count;
    vec4 points[MAX_MANIFOLD_POINTS];  // midway between the surfaces, with the distance in w
};

FN bool is_smooth(Shape shape) { return shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_ELLIPSOID; }

FN Manifold single_point(Separation separation) {
    vec4 point = vec4(separation.point - 0.5f * separation.distance * separation.normal, separation.distance);
    Manifold manifold = {separation.normal, 1, {point, point, point, point}};
    return manifold;
}

// Keeps the part of CLIP_POLYGON where dot(inward, p) >= offset (Sutherland and Hodgman 1974).
FN void clip(vec3 inward, float offset) {
    if (CLIP_POLYGON.count == 0) return;
    // In place: a convex polygon gains at most one point, so writing stays behind a read that runs one point ahead.
    int count = CLIP_POLYGON.count;
    vec3 previous = vec3(CLIP_POLYGON.points[count - 1]), next = vec3(CLIP_POLYGON.points[0]);
    float previous_height = dot(inward, previous) - offset;
    CLIP_POLYGON.count = 0;
    FOR_RANGE(i, 0, count) {
        vec3 point = next;
        next = vec3(CLIP_POLYGON.points[min(i + 1, count - 1)]);
        float height = dot(inward, point) - offset;
        int room = min(i + 2, MAX_CLIP_POINTS - 1);
        if ((height < 0.0f) != (previous_height < 0.0f) && CLIP_POLYGON.count < room) {
            CLIP_POLYGON.points[CLIP_POLYGON.count++] =
                vec4(point + (height / (height - previous_height)) * (previous - point), 0.0f);
        }
        if (height >= 0.0f && CLIP_POLYGON.count < room) CLIP_POLYGON.points[CLIP_POLYGON.count++] = vec4(point, 0.0f);
        previous = point;
        previous_height = height;
    }
}

// Sets CLIP_POLYGON to the part of the incident feature that is within the reference's outline, seen along `outward`.
FN void clip_to_reference(int reference, vec3 outward) {
    CLIP_POLYGON.count = FEATURE(1 - reference).count;
    FOR_RANGE(i, 0, CLIP_POLYGON.count) CLIP_POLYGON.points[i] = vec4(FEATURE(1 - reference).points[i], 0.0f);
    int corners = FEATURE(reference).count;
    FOR_RANGE(i, 0, corners) {
        vec3 start = FEATURE(reference).points[i];
        vec3 inward = cross(outward, FEATURE(reference).points[i + 1 < corners ? i + 1 : 0] - start);
        clip(inward, dot(inward, start));
    }
}

// Turns a segment into a thin rectangle that faces along `outward`.
FN void widen(int which, vec3 outward, float half_width) {
    vec3 start = FEATURE(which).points[0], end = FEATURE(which).points[1];
    vec3 across = direction_or(cross(outward, end - start), vec3(0.0f));
    FEATURE(which).normal = direction_or(cross(end - start, across), vec3(0.0f));
    FEATURE(which).count = 4;
    FEATURE(which).points[0] = start - half_width * across;
    FEATURE(which).points[1] = end - half_width * across;
    FEATURE(which).points[2] = end + half_width * across;
    FEATURE(which).points[3] = start + half_width * across;
}

FN float signed_area(vec4 a, vec4 b, vec4 c, vec3 normal) {
    return dot(cross(vec3(b) - vec3(a), vec3(c) - vec3(a)), normal);
}

// Reduces CLIP_POLYGON to four points: the deepest, the farthest from it, and the two that add most area. Points within
// `spacing` count as one.
FN Manifold reduce_manifold(vec3 normal, float spacing) {
    // If all are equally deep the first choice would flicker, so depth gets a slight slope in a fixed, skew direction.
    vec3 slope = FLAT_TILT * (frame_around(normal) * vec3(0.0f, 0.8f, 0.6f));
    ArgMax deepest = {0, -UNBOUNDED};
    FOR_RANGE(i, 0, CLIP_POLYGON.count)
        deepest = update_argmax(deepest, i, -dot(CLIP_POLYGON.points[i], vec4(slope, 1.0f)));
    vec4 first = CLIP_POLYGON.points[deepest.index];

    ArgMax farthest = {deepest.index, spacing * spacing};
    FOR_RANGE(i, 0, CLIP_POLYGON.count)
        farthest = update_argmax(farthest, i, squared(cross(vec3(CLIP_POLYGON.points[i]) - vec3(first), normal)));
    vec4 second = CLIP_POLYGON.points[farthest.index];
    bool has_second = farthest.index != deepest.index;

    ArgMax widest = {deepest.index, spacing * sqrt(farthest.score)}, last = widest;
    FOR_RANGE(i, 0, has_second ? CLIP_POLYGON.count : 0)
        widest = update_argmax(widest, i, abs(signed_area(first, second, CLIP_POLYGON.points[i], normal)));
    vec4 third = CLIP_POLYGON.points[widest.index];
    bool has_third = widest.index != deepest.index;

    vec3 outside = -sign_of(signed_area(first, second, third, normal)) * normal;
    FOR_RANGE(i, 0, has_third ? CLIP_POLYGON.count : 0) {
        vec4 point = CLIP_POLYGON.points[i];
        last = update_argmax(
            last, i,
            largest(vec3(signed_area(first, second, point, outside), signed_area(second, third, point, outside),
                         signed_area(third, first, point, outside))));
    }
    Manifold chosen = {normal,
                       1 + int(has_second) + int(has_third) + int(last.index != deepest.index),
                       {first, second, third, CLIP_POLYGON.points[last.index]}};
    return chosen;
}

// That slope may leave the deepest point out. So all points are deepened, until the deepest of them has `distance`.
FN Manifold deepened_to(Manifold manifold, float distance) {
    float least = UNBOUNDED;
    UNROLL for (int i = 0; i < MAX_MANIFOLD_POINTS; ++i) least = min(least, manifold.points[i].w);
    UNROLL for (int i = 0; i < MAX_MANIFOLD_POINTS; ++i) manifold.points[i].w += distance - least;
    return manifold;
}

// The feature of a (side 0) or b (side 1) that faces the other, on the shape's surface and in a's frame.
FN void find_facing_feature(ShapePair pair, int side, vec3 normal) {
    Shape shape = side == 0 ? pair.a : pair.b;
    supporting_feature(shape, side == 0 ? normal : -normal * pair.axes, side);
    if (side == 1) FEATURE(side).normal = pair.axes * FEATURE(side).normal;
    FOR_RANGE(i, 0, FEATURE(side).count) {
        vec3 point = FEATURE(side).points[i];
        FEATURE(side).points[i] =
            side == 0 ? point + shape.radius * normal : pair.offset + pair.axes * point - shape.radius * normal;
    }
}

FN bool edges_parallel(vec3 a, vec3 b) {
    return squared(cross(a, b)) < PARALLEL_EDGES * PARALLEL_EDGES * squared(a) * squared(b);
}

struct Clipping {
    bool is_single;  // whether the features touch only at the separation's own point. CLIP_POLYGON is then not set
    vec3 normal;
    float nearest;  // the least distance of any point
};

// Fills CLIP_POLYGON with the contact points within the distance `reach`. `deepest` is the separation of the shapes'
// surfaces, and `has_point` says whether its witness point is valid.
FN Clipping clip_features(ShapePair pair, Separation deepest, bool has_point, float reach) {
    Clipping single = {true, deepest.normal, deepest.distance};
    vec3 normal = deepest.normal;
    for (int side = 0; side < 2; ++side) find_facing_feature(pair, side, normal);

    if (pair.a.kind == SHAPE_PLANE) {
        FEATURE(0).normal = normal;
        FEATURE(0).points[0] = vec3(0.0f);
    } else if (FEATURE(0).count == 0) {
        return single;
    } else if (FEATURE(0).count == 2 && FEATURE(1).count == 2) {
        if (!edges_parallel(FEATURE(0).points[1] - FEATURE(0).points[0], FEATURE(1).points[1] - FEATURE(1).points[0])) {
            return single;
        }
        widen(0, normal, STRIP_WIDTH * min(pair.a.size.x + pair.a.radius, pair.b.size.x + pair.b.radius));
    }

    int reference = int(pair.a.kind != SHAPE_PLANE && -dot(FEATURE(1).normal, normal) > dot(FEATURE(0).normal, normal));
    float toward_b = reference == 0 ? 1.0f : -1.0f;
    vec3 face_normal = FEATURE(reference).normal;
    float alignment = toward_b * dot(face_normal, normal);
    if (alignment < STEEPEST_FACE || FEATURE(1).count == 0) return single;
    if (alignment > SAME_NORMAL) {
        normal = toward_b * face_normal;
        alignment = 1.0f;
    }

    clip_to_reference(reference, toward_b * normal);

    int kept = 0;
    float nearest = UNBOUNDED;
    FOR_RANGE(i, 0, CLIP_POLYGON.count) {
        vec3 point = vec3(CLIP_POLYGON.points[i]);
        float distance = max(dot(point - FEATURE(reference).points[0], face_normal) / alignment, deepest.distance);
        nearest = min(nearest, distance);
        if (distance < reach) CLIP_POLYGON.points[kept++] = vec4(point - 0.5f * toward_b * distance * normal, distance);
    }
    // The features are only polygons, and may miss the deepest point of a curved or finely faceted shape.
    if (has_point && nearest > min(deepest.distance + 10.0f * tolerance_for(pair), reach)) {
        CLIP_POLYGON.points[kept++] = single_point(deepest).points[0];
        nearest = deepest.distance;
    }
    ASSERT(kept <= MAX_CLIP_POINTS);
    CLIP_POLYGON.count = kept;
    Clipping clipping = {false, normal, nearest};
    return clipping;
}

FN Manifold build_manifold(ShapePair pair, Separation deepest, bool has_point, float reach) {
    Clipping clipping = clip_features(pair, deepest, has_point, reach);
    Manifold manifold = single_point(deepest);
    if (clipping.is_single) return manifold;
    manifold.count = 0;
    if (CLIP_POLYGON.count == 0) return manifold;
    return deepened_to(reduce_manifold(clipping.normal, SAME_POINT * min(pair.a.scale, pair.b.scale)),
                       clipping.nearest);
}

#endif

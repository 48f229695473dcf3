// From one separation to up to four contact points that hold a shape steady.
//
// Each shape offers its feature along the normal. The flatter one is the reference. The other is
// clipped to the reference's outline, seen along the normal, and each remaining point has its own gap.
#ifndef TRINE_PHYSICS_COLLISION_MANIFOLD_H
#define TRINE_PHYSICS_COLLISION_MANIFOLD_H

CONST float SAME_NORMAL = 0.99995f;  // cos 0.01: a face this well aligned lends its exact normal
CONST float STEEPEST_FACE = 0.2f;    // cosine; the gap to a steeper face is ill-conditioned
CONST float PARALLEL_EDGES = 0.05f;  // sine
CONST float STRIP_WIDTH = 0.05f;     // of a round shape's radius, over which it counts as flat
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

// Keeps the part of a convex outline where dot(inward, p) >= offset (Sutherland and Hodgman 1974).
FN void clip(vec3 inward, float offset) {
    if (OUTLINE.count == 0) return;
    // A convex outline gains at most one point, so writing stays behind a read that runs one point ahead.
    int count = OUTLINE.count;
    vec3 previous = vec3(OUTLINE.points[count - 1]), next = vec3(OUTLINE.points[0]);
    float previous_height = dot(inward, previous) - offset;
    OUTLINE.count = 0;
    FOR_RANGE(i, 0, count) {
        vec3 point = next;
        next = vec3(OUTLINE.points[min(i + 1, count - 1)]);
        float height = dot(inward, point) - offset;
        int room = min(i + 2, MAX_PATCH_POINTS - 1);
        if ((height < 0.0f) != (previous_height < 0.0f) && OUTLINE.count < room) {
            OUTLINE.points[OUTLINE.count++] =
                vec4(point + (height / (height - previous_height)) * (previous - point), 0.0f);
        }
        if (height >= 0.0f && OUTLINE.count < room) OUTLINE.points[OUTLINE.count++] = vec4(point, 0.0f);
        previous = point;
        previous_height = height;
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

// The deepest point, the farthest from it, and the two that add most area. Points within `spacing` count as one.
FN Manifold choose_points(vec3 normal, float spacing) {
    // On a level patch the first choice would flicker, so depth gets a slight slope in a fixed, skew direction.
    vec3 slope = LEVEL * (frame_around(normal) * vec3(0.0f, 0.8f, 0.6f));
    Leader deepest = {0, -UNBOUNDED};
    FOR_RANGE(i, 0, OUTLINE.count) deepest = after_challenge(deepest, i, -dot(OUTLINE.points[i], vec4(slope, 1.0f)));
    vec4 first = OUTLINE.points[deepest.index];

    Leader farthest = {deepest.index, spacing * spacing};
    FOR_RANGE(i, 0, OUTLINE.count)
        farthest = after_challenge(farthest, i, squared(cross(vec3(OUTLINE.points[i]) - vec3(first), normal)));
    vec4 second = OUTLINE.points[farthest.index];
    bool has_second = farthest.index != deepest.index;

    Leader widest = {deepest.index, spacing * sqrt(farthest.score)}, last = widest;
    FOR_RANGE(i, 0, has_second ? OUTLINE.count : 0)
        widest = after_challenge(widest, i, abs(signed_area(first, second, OUTLINE.points[i], normal)));
    vec4 third = OUTLINE.points[widest.index];
    bool has_third = widest.index != deepest.index;

    vec3 outside = -sign_of(signed_area(first, second, third, normal)) * normal;
    FOR_RANGE(i, 0, has_third ? OUTLINE.count : 0) {
        vec4 point = OUTLINE.points[i];
        last = after_challenge(
            last, i,
            largest(vec3(signed_area(first, second, point, outside), signed_area(second, third, point, outside),
                         signed_area(third, first, point, outside))));
    }
    Manifold chosen = {normal,
                       1 + int(has_second) + int(has_third) + int(last.index != deepest.index),
                       {first, second, third, OUTLINE.points[last.index]}};
    return chosen;
}

// On a nearly level patch the deepest point may not be chosen. The others then keep its depth for it.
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

// The points that are nearer than `reach`, where `deepest` is the separation of the shapes' surfaces.
FN Manifold build_manifold(ShapePair pair, Separation deepest, bool has_point, float reach) {
    vec3 normal = deepest.normal;
    for (int side = 0; side < 2; ++side) find_facing_feature(pair, side, normal);

    if (pair.a.kind == SHAPE_PLANE) {
        FEATURE(0).normal = normal;
        FEATURE(0).points[0] = vec3(0.0f);
    } else if (FEATURE(0).count == 0) {
        return single_point(deepest);
    } else if (FEATURE(0).count == 2 && FEATURE(1).count == 2) {
        if (!edges_parallel(FEATURE(0).points[1] - FEATURE(0).points[0], FEATURE(1).points[1] - FEATURE(1).points[0])) {
            return single_point(deepest);
        }
        widen(0, normal, STRIP_WIDTH * min(pair.a.size.x + pair.a.radius, pair.b.size.x + pair.b.radius));
    }

    int reference = int(pair.a.kind != SHAPE_PLANE && -dot(FEATURE(1).normal, normal) > dot(FEATURE(0).normal, normal));
    float toward_b = reference == 0 ? 1.0f : -1.0f;
    vec3 face_normal = FEATURE(reference).normal;
    float alignment = toward_b * dot(face_normal, normal);
    if (alignment < STEEPEST_FACE || FEATURE(1).count == 0) return single_point(deepest);
    if (alignment > SAME_NORMAL) {
        normal = toward_b * face_normal;
        alignment = 1.0f;
    }

    OUTLINE.count = FEATURE(1 - reference).count;
    FOR_RANGE(i, 0, OUTLINE.count) OUTLINE.points[i] = vec4(FEATURE(1 - reference).points[i], 0.0f);
    int corners = FEATURE(reference).count;
    FOR_RANGE(i, 0, corners) {
        vec3 start = FEATURE(reference).points[i];
        vec3 inward = toward_b * cross(normal, FEATURE(reference).points[i + 1 < corners ? i + 1 : 0] - start);
        clip(inward, dot(inward, start));
    }

    int kept = 0;
    float nearest = UNBOUNDED;
    FOR_RANGE(i, 0, OUTLINE.count) {
        vec3 point = vec3(OUTLINE.points[i]);
        float distance = max(dot(point - FEATURE(reference).points[0], face_normal) / alignment, deepest.distance);
        nearest = min(nearest, distance);
        if (distance < reach) OUTLINE.points[kept++] = vec4(point - 0.5f * toward_b * distance * normal, distance);
    }
    // The features are only polygons, and may miss the deepest point of a curved or finely faceted shape.
    if (has_point && nearest > min(deepest.distance + 10.0f * tolerance_for(pair), reach)) {
        OUTLINE.points[kept++] = single_point(deepest).points[0];
        nearest = deepest.distance;
    }
    OUTLINE.count = kept;

    Manifold manifold = single_point(deepest);
    manifold.count = 0;
    if (kept == 0) return manifold;
    return deepened_to(choose_points(normal, SAME_POINT * min(pair.a.scale, pair.b.scale)), nearest);
}

#endif

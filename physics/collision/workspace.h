// The thread-local arrays that a lane uses while it collides one pair of shapes.
#ifndef TRINE_PHYSICS_COLLISION_WORKSPACE_H
#define TRINE_PHYSICS_COLLISION_WORKSPACE_H

#include "physics/step/arena.h"

CONST int MAX_GJK_ITERATIONS = 32;
CONST int MAX_POLYTOPE_POINTS = 40;
CONST int MAX_POLYTOPE_FACES = 2 * MAX_POLYTOPE_POINTS - 4;
CONST int MAX_HORIZON = 32;
CONST int MAX_CLIP_POINTS = 2 * MAX_FACE_POINTS + 1;
CONST int MAX_POINTS = MUJOCO_MODE ? MAX_PAIR_POINTS : MAX_REDUCED_POINTS;  // of one pair

// A point of the Minkowski difference of two cores, b - a.
struct ALIGNED DifferencePoint {
    vec3 at;
    int on_b;  // the index in ON_B of its witness point on b, which is seldom read
};

// EPA's polytope.
struct Polytope {
    DifferencePoint points[MAX_POLYTOPE_POINTS];
    vec4 planes[MAX_POLYTOPE_FACES];  // outward normal, and distance from the origin
    int corners[MAX_POLYTOPE_FACES];  // three point indices, a byte each
    int visible[MAX_POLYTOPE_FACES];  // the faces that are visible from a new point
    int horizon[MAX_HORIZON];         // the edges around those faces: two point indices, a byte each
};

// The face or edge of a core: no points, a segment, or a polygon that runs anticlockwise about its normal.
struct Feature {
    vec3 normal;
    int count;
    vec3 points[MAX_FACE_POINTS];
};

// The incident feature, as it is clipped. In the end each w holds the point's signed distance.
struct ClipPolygon {
    int count;
    vec4 points[MAX_CLIP_POINTS];
};

// The contact points of one pair, each with its signed distance in w, and its normal.
struct ContactPoints {
    int count;
    vec4 points[MAX_POINTS];
    vec3 normals[MAX_POINTS];
};

struct CollisionWorkspace {
    vec4 on_b[MAX_GJK_ITERATIONS + MAX_POLYTOPE_POINTS];
    Polytope polytope;
    Feature features[2];
    ClipPolygon clip_polygon;
    ContactPoints touches;
};
DECLARE_THREAD_LOCAL(CollisionWorkspace)
#define ON_B(i) THREAD_LOCAL.on_b[i]
#define POLYTOPE THREAD_LOCAL.polytope
#define FEATURE(which) THREAD_LOCAL.features[which]
#define CLIP_POLYGON THREAD_LOCAL.clip_polygon
#define CONTACT_POINTS THREAD_LOCAL.touches

// A running argmax. `index` keeps its first value until some item beats the first score.
struct ArgMax {
    int index;
    float score;
};

// With max's arguments in this order a NaN never replaces the score, so hill climbing always ends.
FN ArgMax update_argmax(ArgMax best, int index, float score) {
    ArgMax next = {score > best.score ? index : best.index, max(score, best.score)};
    return next;
}

#endif

// The lists that a lane works on while it collides one pair, and the search that it makes of them.
#ifndef TRINE_PHYSICS_COLLISION_LISTS_H
#define TRINE_PHYSICS_COLLISION_LISTS_H

CONST int MAX_GJK_ITERATIONS = 32;
CONST int MAX_POLYTOPE_POINTS = 40;
CONST int MAX_POLYTOPE_FACES = 2 * MAX_POLYTOPE_POINTS - 4;
CONST int MAX_HORIZON = 32;
CONST int MAX_PATCH_POINTS = 2 * MAX_FACE_POINTS + 1;

// A point of the difference of two cores, b - a.
struct ALIGNED DifferencePoint {
    vec3 at;
    int on_b;  // in ON_B, since only the last few are ever wanted
};

struct Polytope {
    DifferencePoint points[MAX_POLYTOPE_POINTS];
    vec4 planes[MAX_POLYTOPE_FACES];  // outward normal, and distance from the origin
    int corners[MAX_POLYTOPE_FACES];  // three point indices, a byte each
    int seen[MAX_POLYTOPE_FACES];     // the faces that a new point sees
    int horizon[MAX_HORIZON];         // the edges around those: two point indices
};

// A flat piece of a core: nothing, a segment, or a polygon that runs anticlockwise about its normal.
struct Feature {
    vec3 normal;
    int count;
    vec3 points[MAX_FACE_POINTS];
};

struct Patch {
    int count;
    vec4 points[MAX_PATCH_POINTS];
};

// All the points of one pair, each with its normal.
struct Touches {
    int count;
    vec4 points[MAX_TERRAIN_POINTS];
    vec3 normals[MAX_TERRAIN_POINTS];
};

struct CollisionLists {
    vec4 on_b[MAX_GJK_ITERATIONS + MAX_POLYTOPE_POINTS];
    Polytope polytope;
    Feature features[2];
    Patch outline;
    Touches touches;
};
DECLARE_THREAD_LOCAL(CollisionLists)
#define ON_B(i) THREAD_LOCAL.on_b[i]
#define POLYTOPE THREAD_LOCAL.polytope
#define FEATURE(which) THREAD_LOCAL.features[which]
#define OUTLINE THREAD_LOCAL.outline
#define TOUCHES THREAD_LOCAL.touches

// The item that scores highest so far, if any has beaten the score that the search began with.
struct Leader {
    int index;
    float score;
};

// In this order a NaN never lowers the score, so a climb ends.
FN Leader after_challenge(Leader leader, int index, float score) {
    Leader next = {score > leader.score ? index : leader.index, max(score, leader.score)};
    return next;
}

#endif

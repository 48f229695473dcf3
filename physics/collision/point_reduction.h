// Reduces any number of contact points to at most MAX_REDUCED_POINTS, which span the area of contact.
#ifndef TRINE_PHYSICS_COLLISION_POINT_REDUCTION_H
#define TRINE_PHYSICS_COLLISION_POINT_REDUCTION_H

#include "physics/collision/support.h"
#include "physics/collision/workspace.h"
#include "physics/step/arena.h"

CONST float DEPTH_WEIGHT = 20.0f;  // a point that is deeper by 1 mm beats one that is 20 mm farther out

// Each of the eight slots has a direction, and keeps the point that is farthest along it, and deepest. The directions
// go round the z axis, and alternately rise and fall by `slope`.
FN void add_extreme_point(vec4 point, vec3 normal, float slope) {
    vec3 outward = vec3(0.96f, 0.28f, 0.0f);
    for (int i = 0; i < MAX_REDUCED_POINTS; ++i) {
        vec4 merit = vec4(outward.x, outward.y, (i & 1) == 0 ? slope : -slope, -DEPTH_WEIGHT);
        if (CONTACT_POINTS.count == 0 || dot(point, merit) > dot(CONTACT_POINTS.points[i], merit)) {
            CONTACT_POINTS.points[i] = point;
            CONTACT_POINTS.normals[i] = normal;
        }
        outward = ROOT_HALF * (outward + cross(unit_axis(2), outward));
    }
    CONTACT_POINTS.count = MAX_REDUCED_POINTS;
}

// Of points that are nearer than `spacing`, and whose normals have at least that cosine, keeps the deepest.
FN void merge_near_points(float spacing, float min_cosine) {
    uint dropped = 0u;
    FOR_RANGE(i, 0, CONTACT_POINTS.count) {
        FOR_RANGE(j, 0, CONTACT_POINTS.count) {
            vec4 own = CONTACT_POINTS.points[i], other = CONTACT_POINTS.points[j];
            bool deeper = other.w < own.w || (other.w == own.w && j < i);
            if (deeper && squared(vec3(own) - vec3(other)) < spacing * spacing &&
                dot(CONTACT_POINTS.normals[i], CONTACT_POINTS.normals[j]) >= min_cosine)
                dropped |= 1u << i;
        }
    }
    int kept = 0;
    FOR_RANGE(i, 0, CONTACT_POINTS.count) {
        if ((dropped >> i & 1u) != 0u) continue;
        CONTACT_POINTS.points[kept] = CONTACT_POINTS.points[i];
        CONTACT_POINTS.normals[kept++] = CONTACT_POINTS.normals[i];
    }
    CONTACT_POINTS.count = kept;
}

#endif

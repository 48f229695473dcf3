// Point location in the triangle mesh. A look-up table gives a nearby triangle, and a walk then crosses an edge that
// the point lies beyond until it is inside. The points that are still walking are kept in a list, so that the CPU has
// no branch to mispredict.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_LOCATE_H
#define TRINE_PARTICLES_GYRO_KERNELS_LOCATE_H

#include "particles/gyro/kernels/push_arguments.h"
#include "particles/tokamak/kernels/plane_grid.h"

CONST float ON_EDGE = -1e-4f;  // a barycentric coordinate that counts as inside
CONST int MAX_CROSSINGS = 8, INSIDE = 3;

OWNED float point_x[LANE_MARKERS];
OWNED float point_z[LANE_MARKERS];
OWNED int containing[LANE_MARKERS];
OWNED float barycentric[2][LANE_MARKERS];  // of corners 1 and 2

OWNED int exit_corner[LANE_MARKERS];  // the corner whose opposite edge the point is beyond, or INSIDE

FN void find_barycentric(int k, vec4 gradients, vec2 origin) {
    float dx = point_x[k] - origin.x, dz = point_z[k] - origin.y;
    float first = gradients.x * dx + gradients.y * dz, second = gradients.z * dx + gradients.w * dz;
    barycentric[0][k] = first;
    barycentric[1][k] = second;
    int past_first = int(first + second <= 1.0f - ON_EDGE), past_second = past_first & int(first >= ON_EDGE);
    exit_corner[k] = past_first + past_second + (past_second & int(second >= ON_EDGE));
}

FN void guess_triangles() {
    vec4 gradients[LANE_MARKERS];
    vec2 origins[LANE_MARKERS];
    FOR_ROW(k, LANE_MARKERS) containing[k] = cell_of(args.mesh.grid, point_x[k], point_z[k]).index;
    FOR_OWNED(k, LANE_MARKERS) containing[k] = args.mesh.nearest.at[containing[k]];
    FOR_OWNED(k, LANE_MARKERS) {
        gradients[k] = args.mesh.gradients.at[containing[k]];
        origins[k] = args.mesh.origins.at[containing[k]];
    }
    FOR_ROW(k, LANE_MARKERS) find_barycentric(k, gradients[k], origins[k]);
}

int walkers[LANE_MARKERS];
FN int walker(int i) { return LANE_MARKERS == 1 ? 0 : walkers[i]; }

// Removes the points that have arrived from the list, and returns its new length.
FN int still_walking(int count) {
    int left = 0;
    for (int i = 0; i < count; ++i) {
        int k = walker(i);
        if (LANE_MARKERS > 1) walkers[left] = k;
        left += int(exit_corner[k] != INSIDE);
    }
    return left;
}

// Sets `containing` and `barycentric` for the points in point_x and point_z.
FN void locate() {
    guess_triangles();
    int count = 0;
    FOR_OWNED(k, LANE_MARKERS) {
        if (LANE_MARKERS > 1) walkers[count] = k;
        count += int(exit_corner[k] != INSIDE);
    }
    NO_UNROLL for (int crossings = 0; count > 0 && crossings < MAX_CROSSINGS; ++crossings) {
        for (int i = 0; i < count; ++i)
            containing[walker(i)] = args.mesh.neighbours.at[3 * containing[walker(i)] + exit_corner[walker(i)]];
        for (int i = 0; i < count; ++i) {
            int k = walker(i);
            find_barycentric(k, args.mesh.gradients.at[containing[k]], args.mesh.origins.at[containing[k]]);
        }
        count = still_walking(count);
    }
    for (int i = 0; i < count; ++i) containing[walker(i)] = OUTSIDE_MESH;
}

#endif

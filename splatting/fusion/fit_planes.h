// Gives each pixel of a depth image the tangent plane of its surface.
//
// On a plane p.x = 1, the inverse depth along the ray (u, v, 1) is p.(u, v, 1), which is linear in the pixel's
// position. Its two slopes are fitted by least squares to the nearby pixels that show the same surface. A pixel with
// few such neighbours is an outlier, such as a ray that slipped between the splats, and gets no plane.
#ifndef TRINE_SPLATTING_FUSION_FIT_PLANES_H
#define TRINE_SPLATTING_FUSION_FIT_PLANES_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
struct FitPlanesArgs {
    CONST_PTR(float) depth;  // [y, x] of a square picture, and 0 where there is nothing
    PTR(vec4) planes;        // p, and the depth
    int side;                // a team has one row
    float focal, voxel, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(FitPlanesArgs)

CONST int FIT_RADIUS = 2, MAX_STRIDE = 6, MIN_NEIGHBOURS = 4;
CONST float MAX_SLOPE = 6.0f;  // a steeper step in depth is a silhouette

// The slopes for each pixel, and the number of samples, which are about a voxel apart. A ridge term makes a thin line
// face the camera.
FN vec3 inverse_depth_slopes(int x, int y, float depth) {
    int stride = min(int(args.voxel * args.focal / depth) + 1, MAX_STRIDE);
    float xx = 0.1f, xy = 0.0f, yy = 0.1f, xu = 0.0f, yu = 0.0f, count = 0.0f;
    FOR_RANGE(j, -FIT_RADIUS, FIT_RADIUS + 1) {
        FOR_RANGE(i, -FIT_RADIUS, FIT_RADIUS + 1) {
            int column = min(max(x + stride * i, 0), args.side - 1), row = min(max(y + stride * j, 0), args.side - 1);
            float dx = float(column - x), dy = float(row - y), other = args.depth.at[row * args.side + column];
            if (abs(other - depth) * args.focal >= MAX_SLOPE * depth * max(abs(dx), abs(dy)) || other == 0.0f) continue;
            float change = 1.0f / other - 1.0f / depth;
            xx += dx * dx;
            xy += dx * dy;
            yy += dy * dy;
            xu += dx * change;
            yu += dy * change;
            count += 1.0f;
        }
    }
    float determinant = xx * yy - xy * xy;
    return vec3((yy * xu - xy * yu) / determinant, (xx * yu - xy * xu) / determinant, count);
}

FN vec4 plane_at(int x, int y) {
    float depth = args.depth.at[y * args.side + x], middle = 0.5f * float(args.side - 1);
    if (depth == 0.0f) return vec4(0.0f, 0.0f, 0.0f, 0.0f);
    vec3 slopes = inverse_depth_slopes(x, y, depth);
    if (slopes.z < float(MIN_NEIGHBOURS)) return vec4(0.0f, 0.0f, 0.0f, 0.0f);
    float on_axis = 1.0f / depth - slopes.x * (float(x) - middle) - slopes.y * (float(y) - middle);
    return vec4(args.focal * slopes.x, args.focal * slopes.y, on_axis, depth);
}

FN void run() {
    FOR_LANES(x, 0, args.side) args.planes.at[team() * args.side + x] = plane_at(x, team());
}
#endif

#endif

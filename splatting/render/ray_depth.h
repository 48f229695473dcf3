// The depth at which a pixel's ray meets a splat, for the outputs that need depth.
//
// Along each ray a Gaussian has one peak. For a mean m and a covariance C in the camera's frame, the peaks lie on the
// plane p.x = 1, where p = C^-1 m / (m' C^-1 m): exactly for a flat splat, and otherwise to first order in the angle
// from m. So the ray along d meets the splat at the inverse depth p.d. A `plane` holds p, and the mean's inverse depth.
#ifndef TRINE_SPLATTING_RENDER_RAY_DEPTH_H
#define TRINE_SPLATTING_RENDER_RAY_DEPTH_H

#include "splatting/intrinsics.h"
#include "splatting/render/tile.h"

BEGIN_KERNEL_TYPES
struct RayDepthArgs {
    CONST_PTR(vec4) planes;  // [slot]
    Intrinsics lens;
};
END_KERNEL_TYPES

#if defined(KERNEL_BODY) && (defined(DEPTH) || defined(OVER_SURFACES))
#include "splatting/pixel_ray.h"

// To the mean's depth. The footprint of a very large splat may pass its plane's horizon.
CONST float MAX_DEPTH_RATIO = 100.0f;

SHARED(vec4, batch_planes, WARPS* BATCH)  // p, and the least inverse depth that a ray may give the splat
float ray_x[PIXELS], ray_y[PIXELS], ray_z[PIXELS];

FN void begin_ray(int k, Intrinsics lens) {
    int x = tile_x + lane_x() + k % COLUMNS, y = tile_y + lane_y() + k / COLUMNS;
    vec2 pixel = vec2(float(x) + 0.5f, float(y) + 0.5f);
    vec3 ray = direction_through(lens, pixel);
    ray_x[k] = ray.x;
    ray_y[k] = ray.y;
    ray_z[k] = ray.z;
}

FN vec4 for_batch(vec4 plane) { return vec4(vec3(plane), plane.w * (1.0f / MAX_DEPTH_RATIO)); }

FN float inverse_depth(vec4 plane, int k) { return plane.x * ray_x[k] + plane.y * ray_y[k] + plane.z * ray_z[k]; }
#endif
#endif

// The rays that leave a camera's pixels, with their differentials. A direction reaches a depth of 1, so t is depth.
#ifndef TRINE_SPLATTING_SURFACES_CAMERA_RAYS_H
#define TRINE_SPLATTING_SURFACES_CAMERA_RAYS_H

#include "splatting/pixel_ray.h"
#include "splatting/surfaces/shade.h"

FN RayDifferential distorted_ray(RigidTransform camera, vec2 pixel, float spacing) {
    vec3 direction = axes_of(camera) * distorted_direction(args.lens, pixel);
    RayDifferential path = {
        {origin_of(camera), direction},
        axes_of(camera) * distorted_direction(args.lens, vec2(pixel.x + spacing, pixel.y)) - direction,
        axes_of(camera) * distorted_direction(args.lens, vec2(pixel.x, pixel.y + spacing)) - direction};
    return path;
}

FN RayDifferential pinhole_ray(RigidTransform camera, vec2 pixel, float spacing) {
    vec4 lens = vec4(args.lens.focal.x, args.lens.focal.y, args.lens.principal.x, args.lens.principal.y);
    if (args.has_intrinsics != 0) lens = args.intrinsics.at[world];
    vec3 dddx = vec3(camera.x) / lens.x, dddy = vec3(camera.y) / lens.y;
    vec3 direction = vec3(camera.z) + (pixel.x - lens.z) * dddx + (pixel.y - lens.w) * dddy;
    RayDifferential path = {{origin_of(camera), direction}, spacing * dddx, spacing * dddy};
    return path;
}

// A pixel's samples follow the R2 low-discrepancy sequence, whose steps are the inverse powers of the plastic number.
// The first is the pixel's centre.
FN RayDifferential camera_ray(int x, int y, int sample_index) {
    float u = 0.5f + 0.7548777f * float(sample_index), v = 0.5f + 0.5698403f * float(sample_index);
    vec2 pixel = vec2(float(x) + u - floor(u), float(y) + v - floor(v));
    float spacing = inversesqrt(float(args.samples));
    if (args.lens.model == LENS_PINHOLE) return pinhole_ray(transform_at(args.camera), pixel, spacing);
    return distorted_ray(transform_at(args.camera), pixel, spacing);
}
#endif

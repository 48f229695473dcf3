// The ray through a position in a picture, in the camera's frame. It reaches a depth of 1.
#ifndef TRINE_SPLATTING_PIXEL_RAY_H
#define TRINE_SPLATTING_PIXEL_RAY_H

#include "compute/kernels/rotations.h"
#include "splatting/intrinsics.h"

STAGE vec3 distorted_direction(Intrinsics lens, vec2 pixel) {
    vec2 w = undistort(lens, pixel);
    float theta = sqrt(w.x * w.x + w.y * w.y);
    if (lens.model != LENS_FISHEYE || theta < TINY) return vec3(w.x, w.y, 1.0f);
    return rotate(rotation_about(vec3(-w.y, w.x, 0.0f) / theta, min(theta, PI)), vec3(0.0f, 0.0f, 1.0f));
}

FN vec3 direction_through(Intrinsics lens, vec2 pixel) {
    if (lens.model != LENS_PINHOLE) return distorted_direction(lens, pixel);
    return vec3((pixel.x - lens.principal.x) / lens.focal.x, (pixel.y - lens.principal.y) / lens.focal.y, 1.0f);
}

#endif

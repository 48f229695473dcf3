// Applies a crop box: copies a set's bounding spheres, and hides those whose centres are outside the box.
#ifndef TRINE_SPLATTING_RENDER_CROP_H
#define TRINE_SPLATTING_RENDER_CROP_H

#include "splatting/render/gaussian.h"

BEGIN_KERNEL_TYPES
struct CropArgs {
    CONST_PTR(vec4) uncropped;
    PTR(vec4) spheres;
    vec3 low, high;
    int count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(CropArgs)

FN void run() {
    FOR_TEAM_SPLATS(i, args.count) {
        vec4 sphere = args.uncropped.at[i];
        float outside = largest_of(max(args.low - vec3(sphere), vec3(sphere) - args.high));
        args.spheres.at[i] = vec4(vec3(sphere), outside > 0.0f ? HIDDEN : sphere.w);
    }
}
#endif
#endif

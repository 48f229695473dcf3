// Hides the splats whose means are outside a box, by making them too wide to be projected.
#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int CROPPED_PER_TEAM = 1024;

struct CropArgs {
    CONST_PTR(vec4) whole;
    PTR(vec4) spheres;
    vec3 low, high;
    int count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(CropArgs)

CONST float TOO_WIDE = 1e36f;

FN void run() {
    FOR_LANES(i, team() * CROPPED_PER_TEAM, min((team() + 1) * CROPPED_PER_TEAM, args.count)) {
        vec4 sphere = args.whole.at[i];
        vec3 beyond = max(args.low - vec3(sphere), vec3(sphere) - args.high);
        args.spheres.at[i] = vec4(vec3(sphere), max(beyond.x, max(beyond.y, beyond.z)) > 0.0f ? TOO_WIDE : sphere.w);
    }
}
#endif

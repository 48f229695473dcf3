// A camera's images in the formats of MuJoCo Warp's get_rgb, get_depth and get_segmentation.
#ifndef TRINE_ENGINE_SCENE_CONVERT_IMAGE_H
#define TRINE_ENGINE_SCENE_CONVERT_IMAGE_H

#include "splatting/framebuffer.h"

BEGIN_KERNEL_TYPES
CONST int CONVERTED_PIXELS_PER_TEAM = 1024;
CONST int CONVERT_RGB = 0, CONVERT_DEPTH = 1, CONVERT_SEGMENTATION = 2;

struct ConvertImageArgs {
    Framebuffer framebuffer;
    PTR(float) reals;
    PTR(int) integers;
    int pixels, conversion;
    float depth_scale;
    int geom_type;  // mjOBJ_GEOM
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ConvertImageArgs)

FN void run() {
    FOR_LANES(i, team() * CONVERTED_PIXELS_PER_TEAM, min((team() + 1) * CONVERTED_PIXELS_PER_TEAM, args.pixels)) {
        if (args.conversion == CONVERT_RGB) {
            uint rgba = args.framebuffer.rgba.at[i];
            for (int channel = 0; channel < 3; ++channel)
                args.reals.at[3 * i + channel] = float((rgba >> (8 * channel)) & 255u) / 255.0f;
        } else if (args.conversion == CONVERT_DEPTH) {
            args.reals.at[i] = clamp(args.framebuffer.depth.at[i] / args.depth_scale, 0.0f, 1.0f);
        } else {
            int segment = args.framebuffer.segments.at[i];
            args.integers.at[2 * i] = segment;
            args.integers.at[2 * i + 1] = segment < 0 ? -1 : args.geom_type;
        }
    }
}
#endif

#endif

// What the two kernels of a photo's loss share. Summed over pixels and channels, with the photo y and the prediction x,
//
//   L = (1 - SSIM_WEIGHT) |x - y| + SSIM_WEIGHT (1 - SSIM).
//
// From the splats' premultiplied colour c and alpha A, x = c + X (c, A) + (1 - A) background, where the 3 x 4 matrix X
// is the photo's exposure. A transparent photo goes over the same background. Where a pixel is ignored, x = y = 0.
//
// SSIM (Wang et al. 2004) counts where its 11 x 11 Gaussian window is inside the picture. That window is separable, so
// a team blurs a tile and its halo in shared memory: along the rows, and then along the columns.
#ifndef TRINE_SPLATTING_TRAINING_LOSS_H
#define TRINE_SPLATTING_TRAINING_LOSS_H

#include "splatting/training/loss_totals.h"

BEGIN_KERNEL_TYPES
CONST int LOSS_TILE_WIDTH = 32, LOSS_TILE_HEIGHT = 16;
CONST uint IGNORED_PIXEL = 0x00ff00ffu;

struct LossArgs {
    CONST_PTR(vec4) rgba;      // [y, x]
    CONST_PTR(uint) photo;     // [y, x]
    CONST_PTR(vec4) exposure;  // three rows, which less the next three are X
    CONST_PTR(vec4) group_mean;
    PTR(float) partials;  // [channel, 3, y, x]: SSIM's derivatives by the window's means of x, of x^2 and of x y
    PTR(vec4) gradient;   // [y, x]: of L, with respect to `rgba`
    PTR(int64) totals;
    vec3 background;
    int width, height;
    int clamps;  // whether x is clamped as in a saved picture, for judging it
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(LossArgs)

// Every plane in shared memory has the same pitch, so that a blur is one flat loop.
CONST int HALO = 5, PITCH = LOSS_TILE_WIDTH + 2 * HALO, PLANE = PITCH * (LOSS_TILE_HEIGHT + 2 * HALO);
CONST int ROW_BLURRED = PLANE - 2 * HALO, BLURRED = ROW_BLURRED - 2 * HALO * PITCH;  // how many values each pass gives

int tile_x, tile_y;  // the top left pixel of the halo

FN void find_tile(int tile) {
    int columns = (args.width + LOSS_TILE_WIDTH - 1) / LOSS_TILE_WIDTH;
    tile_x = tile % columns * LOSS_TILE_WIDTH - HALO;
    tile_y = tile / columns * LOSS_TILE_HEIGHT - HALO;
}

// The index of the pixel at a place in a plane, or -1 if it is within `margin` of the picture's edge, or outside.
FN int pixel_at(int place, int margin) {
    int x = tile_x + place % PITCH, y = tile_y + place / PITCH;
    return x >= margin && y >= margin && x < args.width - margin && y < args.height - margin ? y * args.width + x : -1;
}

// For the tile's pixel i, the place of its window's corner, where the blurs leave their result; and its own place.
FN int corner_of(int i) { return i / LOSS_TILE_WIDTH * PITCH + i % LOSS_TILE_WIDTH; }
FN int place_of(int i) { return corner_of(i) + HALO * PITCH + HALO; }

// The window's weight, for a standard deviation of 1.5 pixels.
FN float window_weight(int tap) {
    switch (tap < HALO ? HALO - tap : tap - HALO) {
        case 0: return 0.26601172f;
        case 1: return 0.21300554f;
        case 2: return 0.10936069f;
        case 3: return 0.03600077f;
        case 4: return 0.00759876f;
        default: return 0.00102838f;
    }
}

FN bool counts(int pixel) { return pixel >= 0 && args.photo.at[max(pixel, 0)] != IGNORED_PIXEL; }

// The derivative of a channel of x by (c, A).
FN vec4 prediction_row(int channel) {
    vec4 own = vec4(float(channel == 0), float(channel == 1), float(channel == 2), -args.background[channel]);
    return own + (args.exposure.at[channel] - args.group_mean.at[channel]);
}

// x and y, in one channel of a pixel that counts.
FN vec2 prediction_and_photo(int pixel, int channel, vec4 row) {
    uint word = args.photo.at[pixel];
    float background = args.background[channel], x = dot(row, args.rgba.at[pixel]) + background;
    float colour = float(word >> uint(8 * channel) & 255u) * (1.0f / 255.0f),
          alpha = float(word >> 24) * (1.0f / 255.0f);
    return vec2(args.clamps != 0 ? saturate(x) : x, alpha * colour + (1.0f - alpha) * background);
}

FN void add_to_total(int total, float term) {
    float sum = team_sum(term);
    if (lane() == 0) atomic_add_wide(args.totals.at[total], to_fixed_point(sum));
}
#endif
#endif

// The gradient of a photo's loss, with respect to the splats' picture and to the exposure. A team has a tile.
//
// The window is symmetric, so with loss_forward.h's partial derivatives of SSIM by a, q and r,
//
//   d(sum of SSIM) / dx = blur(by a) + 2 x blur(by q) + y blur(by r).
#ifndef TRINE_SPLATTING_TRAINING_LOSS_BACKWARD_H
#define TRINE_SPLATTING_TRAINING_LOSS_BACKWARD_H

#include "splatting/training/loss.h"

CONST int TILE_PIXELS = LOSS_TILE_WIDTH * LOSS_TILE_HEIGHT;
CONST int LANE_PIXELS = TILE_PIXELS / LANES;

SHARED(float, partials, 3 * PLANE)
SHARED(float, row_blurred, 3 * PLANE)

vec4 gradients[LANE_PIXELS];

FN void load_partials(int channel) {
    FOR_LANES(i, 0, PLANE) {
        int pixel = pixel_at(i, 0);
        FOR_OWNED(k, 3) {
            float value = args.partials.at[(3 * channel + k) * args.width * args.height + max(pixel, 0)];
            partials[k * PLANE + i] = pixel >= 0 ? value : 0.0f;
        }
    }
}

// The three planes are blurred as one tall plane. The result is left in `partials`.
FN void blur_partials() {
    FOR_LANES(i, 0, 2 * PLANE + ROW_BLURRED) {
        float sum = 0.0f;
        UNROLL for (int tap = 0; tap <= 2 * HALO; ++tap) sum += window_weight(tap) * partials[i + tap];
        row_blurred[i] = sum;
    }
    team_sync();
    FOR_OWNED(k, 3) {
        FOR_LANES(i, k * PLANE, k * PLANE + BLURRED) {
            float sum = 0.0f;
            UNROLL for (int tap = 0; tap <= 2 * HALO; ++tap) sum += window_weight(tap) * row_blurred[i + tap * PITCH];
            partials[i] = sum;
        }
    }
}

FN void add_channel(int channel) {
    vec4 row = prediction_row(channel), of_exposure = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    FOR_OWNED(k, LANE_PIXELS) {
        int i = k * LANES + lane(), corner = corner_of(i), pixel = pixel_at(place_of(i), 0);
        if (!counts(pixel)) continue;
        vec2 both = prediction_and_photo(pixel, channel, row);
        float of_ssim =
            partials[corner] + 2.0f * both.x * partials[PLANE + corner] + both.y * partials[2 * PLANE + corner];
        float of_error = float(both.x > both.y) - float(both.x < both.y);
        float g = (1.0f - SSIM_WEIGHT) * of_error - SSIM_WEIGHT * of_ssim;
        gradients[k] = gradients[k] + g * row;
        of_exposure = of_exposure + g * args.rgba.at[pixel];
    }
    add_to_total(TOTAL_EXPOSURE + 4 * channel, of_exposure.x);
    add_to_total(TOTAL_EXPOSURE + 4 * channel + 1, of_exposure.y);
    add_to_total(TOTAL_EXPOSURE + 4 * channel + 2, of_exposure.z);
    add_to_total(TOTAL_EXPOSURE + 4 * channel + 3, of_exposure.w);
}

FN void run() {
    find_tile(team());
    FOR_OWNED(k, LANE_PIXELS) gradients[k] = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    FOR_RANGE(channel, 0, 3) {
        load_partials(channel);
        team_sync();
        blur_partials();
        team_sync();
        add_channel(channel);
        team_sync();
    }
    FOR_OWNED(k, LANE_PIXELS) {
        int pixel = pixel_at(place_of(k * LANES + lane()), 0);
        if (pixel >= 0) args.gradient.at[pixel] = gradients[k];
    }
}
#endif

// Adds up a photo's errors and SSIM, and stores SSIM's partial derivatives. A team has one channel of a tile.
//
// With the window's means a of x, b of y, q of x^2 + y^2, and r of x y:
//
//   SSIM = (2 a b + C1) (2 (r - a b) + C2) / ((a^2 + b^2 + C1) (q - a^2 - b^2 + C2)).
#ifndef TRINE_SPLATTING_TRAINING_LOSS_FORWARD_H
#define TRINE_SPLATTING_TRAINING_LOSS_FORWARD_H

#include "splatting/training/loss.h"

CONST float SSIM_C1 = 1e-4f, SSIM_C2 = 9e-4f;

SHARED(float, values, 4 * BLURRED)  // two planes of x and y; later, the results
SHARED(float, moments, 4 * PLANE)   // a, b, q and r, blurred along the rows

FN void load_tile(int channel) {
    vec4 row = prediction_row(channel);
    FOR_LANES(i, 0, PLANE) {
        int pixel = pixel_at(i, 0);
        vec2 both = vec2(0.0f, 0.0f);
        if (counts(pixel)) both = prediction_and_photo(pixel, channel, row);
        values[i] = both.x;
        values[PLANE + i] = both.y;
    }
}

FN void add_errors() {
    float samples = 0.0f, absolute = 0.0f, squares = 0.0f;
    FOR_LANES(i, 0, LOSS_TILE_WIDTH * LOSS_TILE_HEIGHT) {
        float error = values[place_of(i)] - values[PLANE + place_of(i)];
        samples += float(counts(pixel_at(place_of(i), 0)));
        absolute += abs(error);
        squares += error * error;
    }
    add_to_total(TOTAL_SAMPLES, samples);
    add_to_total(TOTAL_ABSOLUTE, absolute);
    add_to_total(TOTAL_SQUARED, squares);
}

FN void blur_rows() {
    FOR_LANES(i, 0, ROW_BLURRED) {
        float a = 0.0f, b = 0.0f, q = 0.0f, r = 0.0f;
        UNROLL for (int tap = 0; tap <= 2 * HALO; ++tap) {
            float x = values[i + tap], y = values[PLANE + i + tap], weight = window_weight(tap);
            a += weight * x;
            b += weight * y;
            q += weight * (x * x + y * y);
            r += weight * (x * y);
        }
        moments[i] = a;
        moments[PLANE + i] = b;
        moments[2 * PLANE + i] = q;
        moments[3 * PLANE + i] = r;
    }
}

FN float blur_column(int corner) {
    float sum = 0.0f;
    UNROLL for (int tap = 0; tap <= 2 * HALO; ++tap) sum += window_weight(tap) * moments[corner + tap * PITCH];
    return sum;
}

// Leaves SSIM and its derivatives by a, q and r in `values`, BLURRED apart.
FN void find_ssim() {
    FOR_LANES(i, 0, BLURRED) {
        float a = blur_column(i), b = blur_column(PLANE + i), q = blur_column(2 * PLANE + i),
              r = blur_column(3 * PLANE + i);
        float means = 2.0f * a * b + SSIM_C1, covariance = 2.0f * (r - a * b) + SSIM_C2;
        float inverse_squares = 1.0f / (a * a + b * b + SSIM_C1),
              inverse_variances = 1.0f / (q - a * a - b * b + SSIM_C2);
        float inverse = inverse_squares * inverse_variances, ssim = means * covariance * inverse;
        values[i] = ssim;
        values[BLURRED + i] =
            2.0f * (b * (covariance - means) * inverse - a * ssim * (inverse_squares - inverse_variances));
        values[2 * BLURRED + i] = -ssim * inverse_variances;
        values[3 * BLURRED + i] = 2.0f * means * inverse;
    }
}

FN void store_ssim(int channel) {
    float windows = 0.0f, dissimilarity = 0.0f;
    FOR_LANES(i, 0, LOSS_TILE_WIDTH * LOSS_TILE_HEIGHT) {
        int pixel = pixel_at(place_of(i), 0), corner = corner_of(i);
        float weight = float(counts(pixel_at(place_of(i), HALO)));
        windows += weight;
        dissimilarity += weight * (1.0f - values[corner]);
        if (pixel < 0) continue;
        FOR_OWNED(k, 3)
            args.partials.at[(3 * channel + k) * args.width * args.height + pixel] =
                weight * values[(k + 1) * BLURRED + corner];
    }
    add_to_total(TOTAL_WINDOWS, windows);
    add_to_total(TOTAL_DISSIMILARITY, dissimilarity);
}

FN void run() {
    find_tile(team() / 3);
    load_tile(team() % 3);
    team_sync();
    add_errors();
    blur_rows();
    team_sync();
    find_ssim();
    team_sync();
    store_ssim(team() % 3);
}
#endif

// The backward pass of alpha compositing, for a batch of footprints. It goes from front to back as the forward pass
// does, so that needs to save nothing but its result.
//
// Let g be the loss's gradient at a pixel, and R the dot product of g with all that is composited behind a footprint.
// R begins as that of the whole pixel, and each footprint subtracts its own part, alpha T g.c. Then
//
//   dL / dc = alpha T g,    e = dL / d ln(alpha) = alpha T g.c - R alpha / (1 - alpha).
//
// Each lane adds up footprint_sums.h's sums for its own pixels. The warp then transposes those of a few footprints
// through shared memory, so that a lane has one sum of one footprint, and makes one atomic addition.
#ifndef TRINE_SPLATTING_TRAINING_BATCH_BACKWARD_H
#define TRINE_SPLATTING_TRAINING_BATCH_BACKWARD_H

#include "splatting/render/batch.h"

CONST int REDUCED_AT_ONCE = WARP >= 3 * FOOTPRINT_SUMS ? 3 : 1;  // footprints
CONST int WARP_SUMS = REDUCED_AT_ONCE * FOOTPRINT_SUMS;
CONST int SUM_STRIDE = WARP + 1;  // padded, so that the sums are in different banks

SHARED(float, lane_sums, WARPS* WARP_SUMS* SUM_STRIDE)  // [warp, footprint, sum, lane]

float column_sums[FOOTPRINT_SUMS * COLUMNS];  // [sum, column], so that the CPU has a row in a vector

FN void add_pixel(int i, int row, int column, vec2 parabola, vec4 c, float v) {
    int k = row * COLUMNS + column;
    float u = parabola.x + c.w * column_x[column], alpha = alpha_of(i, row, column, parabola, c.w);
    float weight = alpha * transmittance[k], passed = 1.0f - MAX_ALPHA * alpha;
    float own = weight * (red_gradient[k] * c.x + green_gradient[k] * c.y + blue_gradient[k] * c.z);
    remaining[k] -= own;
    transmittance[k] -= MAX_ALPHA * weight;
    float unclamped = own - remaining[k] * (MAX_ALPHA * alpha) / passed, e = alpha < 1.0f ? unclamped : 0.0f;

    column_sums[SUM_E * COLUMNS + column] += e;
    column_sums[SUM_U * COLUMNS + column] += e * u;
    column_sums[SUM_V * COLUMNS + column] += e * v;
    column_sums[SUM_UU * COLUMNS + column] += e * u * u;
    column_sums[SUM_UV * COLUMNS + column] += e * u * v;
    column_sums[SUM_VV * COLUMNS + column] += e * v * v;
    column_sums[SUM_COLOUR * COLUMNS + column] += weight * red_gradient[k];
    column_sums[(SUM_COLOUR + 1) * COLUMNS + column] += weight * green_gradient[k];
    column_sums[(SUM_COLOUR + 2) * COLUMNS + column] += weight * blue_gradient[k];
}

// Leaves this lane's sums for the batch's footprint i in `lane_sums`, at that place.
FN void sum_footprint(int i, int place) {
    vec4 c = colour_and_scale[warp() * BATCH + i];
    vec2 v = row_coordinates[warp() * BATCH + i];
    UNROLL for (int j = 0; j < FOOTPRINT_SUMS; ++j) {
        FOR_ROW(x, COLUMNS) column_sums[j * COLUMNS + x] = 0.0f;
    }
    FOR_OWNED(row, ROWS) {
        vec2 parabola = parabola_of(i, row);
        if (ROWS > 1 && parabola.y < MIN_POWER) continue;
        FOR_ROW(x, COLUMNS) add_pixel(i, row, x, parabola, c, v.x + v.y * float(lane_y() + row));
    }
    UNROLL for (int j = 0; j < FOOTPRINT_SUMS; ++j) {
        float sum = 0.0f;
        FOR_ROW(x, COLUMNS) sum += column_sums[j * COLUMNS + x];
        lane_sums[(warp() * WARP_SUMS + place * FOOTPRINT_SUMS + j) * SUM_STRIDE + warp_lane()] = sum;
    }
}

// Adds the warp's sums for `count` footprints, from the batch's `first`, to their totals.
FN void add_to_totals(int first, int count) {
    for (int i = warp_lane(); i < count * FOOTPRINT_SUMS; i += WARP) {
        float sum = 0.0f;
        FOR_OWNED(from, WARP) sum += lane_sums[(warp() * WARP_SUMS + i) * SUM_STRIDE + from];
        int slot = int(batch_slots[warp() * BATCH + first + i / FOOTPRINT_SUMS]), j = i % FOOTPRINT_SUMS;
        int64 term = to_fixed_point(j >= SUM_COLOUR ? MAX_ALPHA * sum : sum);
        if (term != int64(0)) atomic_add_wide(args.sums.at[slot * FOOTPRINT_SUMS + j], term);
    }
}

FN void blend_batch(int count) {
    NO_UNROLL for (int first = 0; first < count; first += REDUCED_AT_ONCE) {
        int footprints = min(count - first, REDUCED_AT_ONCE);
        FOR_OWNED(j, REDUCED_AT_ONCE) {
            if (j < footprints) sum_footprint(first + j, j);
        }
        warp_sync();
        add_to_totals(first, footprints);
        warp_sync();
    }
}
#endif

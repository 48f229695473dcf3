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
CONST int LOADED_AT_ONCE = WARP < 4 ? WARP : 4;  // lanes' sums, which are one 16-byte load
CONST int SUM_STRIDE = WARP + LOADED_AT_ONCE;    // padded, so that those loads are from different banks

SHARED(float, lane_sums, WARPS* WARP_SUMS* SUM_STRIDE)  // [warp, footprint, sum, lane]

// The CPU keeps a sum for each column, so that a row is one vector. Adding to -0 costs no instruction.
CONST int SUM_COLUMNS = WARP == 1 ? COLUMNS : 1;
CONST float EMPTY_SUM = -0.0f;
float column_sums[FOOTPRINT_SUMS * SUM_COLUMNS];  // [sum, column]

FN void add_to_sum(int j, int column, float term) { column_sums[j * SUM_COLUMNS + (WARP == 1 ? column : 0)] += term; }

FN void add_pixel(int i, int row, int column, vec2 parabola, vec4 c, float v) {
    int k = row * COLUMNS + column;
    float u = parabola.x + c.w * column_x[column], alpha = alpha_of(i, row, column, parabola, c.w, false);
    float weight = alpha * transmittance[k], passed = 1.0f - MAX_ALPHA * alpha;
    float own = weight * (red_gradient[k] * c.x + green_gradient[k] * c.y + blue_gradient[k] * c.z);
    remaining[k] -= own;
    transmittance[k] -= MAX_ALPHA * weight;
    float unclamped = own - remaining[k] * (MAX_ALPHA * alpha) * (1.0f / passed), e = alpha < 1.0f ? unclamped : 0.0f;

    add_to_sum(SUM_E, column, e);
    add_to_sum(SUM_U, column, e * u);
    add_to_sum(SUM_V, column, e * v);
    add_to_sum(SUM_UU, column, e * u * u);
    add_to_sum(SUM_UV, column, e * u * v);
    add_to_sum(SUM_VV, column, e * v * v);
    add_to_sum(SUM_COLOUR, column, weight * red_gradient[k]);
    add_to_sum(SUM_COLOUR + 1, column, weight * green_gradient[k]);
    add_to_sum(SUM_COLOUR + 2, column, weight * blue_gradient[k]);
}

// Leaves this lane's sums for the batch's footprint i in `lane_sums`, at that place. Padding changes no pixel.
FN void sum_footprint(int i, int place, bool is_padding) {
    vec4 c = colour_and_scale[warp() * BATCH + i];
    vec2 v = row_coordinates[warp() * BATCH + i];
    UNROLL for (int j = 0; j < FOOTPRINT_SUMS; ++j) {
        FOR_ROW(x, SUM_COLUMNS) column_sums[j * SUM_COLUMNS + x] = EMPTY_SUM;
    }
    FOR_OWNED(row, ROWS) {
        vec2 parabola = parabola_of(i, row);
        if (is_padding) parabola.y = 2.0f * MIN_POWER;
        if (ROWS > 1 && parabola.y < MIN_POWER) continue;
        FOR_ROW(x, COLUMNS) add_pixel(i, row, x, parabola, c, v.x + v.y * float(lane_y() + row));
    }
    UNROLL for (int j = 0; j < FOOTPRINT_SUMS; ++j) {
        float sum = EMPTY_SUM;
        FOR_ROW(x, SUM_COLUMNS) sum += column_sums[j * SUM_COLUMNS + x];
        lane_sums[(warp() * WARP_SUMS + place * FOOTPRINT_SUMS + j) * SUM_STRIDE + warp_lane()] = sum;
    }
}

// The sum over the warp's lanes of one row of `lane_sums`.
FN float warp_total(int i) {
    float total = EMPTY_SUM;
    UNROLL for (int first = 0; first < WARP; first += LOADED_AT_ONCE) {
        float part = EMPTY_SUM;
        FOR_OWNED(k, LOADED_AT_ONCE) part += lane_sums[(warp() * WARP_SUMS + i) * SUM_STRIDE + first + k];
        total += part;
    }
    return total;
}

// Adds the warp's sums for `count` footprints, from the batch's `first`, to their totals.
FN void add_to_totals(int first, int count) {
    for (int i = warp_lane(); i < count * FOOTPRINT_SUMS; i += WARP) {
        float sum = warp_total(i);
        int slot = int(batch_slots[warp() * BATCH + first + i / FOOTPRINT_SUMS]), j = i % FOOTPRINT_SUMS;
        int64 term = to_fixed_point(j >= SUM_COLOUR ? MAX_ALPHA * sum : sum);
        if (term != int64(0)) atomic_add_wide(args.sums.at[slot * FOOTPRINT_SUMS + j], term);
    }
}

FN void blend_batch(int count) {
    NO_UNROLL for (int first = 0; first < count; first += REDUCED_AT_ONCE) {
        FOR_OWNED(j, REDUCED_AT_ONCE) sum_footprint(min(first + j, count - 1), j, first + j >= count);
        warp_sync();
        add_to_totals(first, min(count - first, REDUCED_AT_ONCE));
        warp_sync();
    }
}
#endif

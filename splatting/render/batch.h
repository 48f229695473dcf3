// A batch of footprints in shared memory, and the alpha compositing of one of them into a lane's pixels.
//
// Along one row of a tile, a footprint's power is a parabola in the pixel's column x:
//
//   power = peak - (start + scale_x x)^2.
//
// Here power is log2 alpha plus a constant (tile.h). If the row's first pixel is at (dx, dy) from the footprint's
// centre, start = scale_x (dx - shear dy), and peak = log2_opacity - (scale_y dy)^2 plus that constant.
//
// Each lane first finds (start, peak) for every row, for one footprint. A pixel then costs two multiply-adds and exp2.
#ifndef TRINE_SPLATTING_RENDER_BATCH_H
#define TRINE_SPLATTING_RENDER_BATCH_H

#include "splatting/render/tile_queue.h"

CONST int GROUP = 8;                // footprints that a sub-warp blends in one unrolled step
CONST int STEP = GROUP * SUBWARPS;  // footprints that the whole warp blends in that step
CONST int ROW_STRIDE = BATCH + 2;   // padded, so that a tile's rows are in different banks

SHARED(vec2, parabolas, WARPS* TILE_SIDE* ROW_STRIDE)  // [warp, row, footprint]: start and peak
SHARED(vec4, colour_and_scale, WARPS* BATCH)           // [warp, footprint]: MAX_ALPHA times the colour, and scale_x

float column_x[COLUMNS];  // of this lane's pixels, within the tile

// Takes `count` footprints from the queue. They are padded to a whole step with invisible copies of the last.
FN void stage_batch(int count) {
    ASSERT(count > 0 && count <= min(queued(), BATCH));
    for (int i = warp_lane(); i < (count + STEP - 1) / STEP * STEP; i += WARP) {
        uint slot = queued_slot(min(i, count - 1));
        Footprint f = load_footprint(args.binned.footprints, slot);
        stage_footprint(warp() * BATCH + i, f, slot);
        float x = float(tile_x) + 0.5f - f.centre.x, first_y = float(tile_y) + 0.5f - f.centre.y;
        float peak = i < count ? f.log2_opacity + (POWER_BIAS - LOG2_MAX_ALPHA) : 2.0f * MIN_POWER;
        FOR_OWNED(row, TILE_SIDE) {
            float y = first_y + float(row), v = f.scale_y * y;
            parabolas[(warp() * TILE_SIDE + row) * ROW_STRIDE + i] = vec2(f.scale_x * (x - f.shear * y), peak - v * v);
        }
        colour_and_scale[warp() * BATCH + i] = vec4(MAX_ALPHA * f.colour, f.scale_x);
    }
    ring_head += count;
}

// Below, i is a footprint of the warp's batch, and `row` and `column` count within this lane's pixels.

FN vec2 parabola_of(int i, int row) { return parabolas[(warp() * TILE_SIDE + lane_y() + row) * ROW_STRIDE + i]; }

FN float alpha_of(int i, int row, int column, vec2 parabola, float scale_x, bool depth_test) {
    float u = parabola.x + scale_x * column_x[column];
    return alpha_at(parabola.y - u * u, depth_test && !passes_depth_test(warp() * BATCH + i, row * COLUMNS + column));
}

FN void blend_pixel(int i, int k, vec3 colour, float alpha) {
    float weight = alpha * transmittance[k];
    accumulate(warp() * BATCH + i, k, weight);
    red[k] += weight * colour.x;
    green[k] += weight * colour.y;
    blue[k] += weight * colour.z;
    transmittance[k] -= MAX_ALPHA * weight;
}

FN void blend_footprint(int i, bool depth_test) {
    vec4 c = colour_and_scale[warp() * BATCH + i];
    FOR_OWNED(row, ROWS) {
        vec2 parabola = parabola_of(i, row);
        FOR_OWNED(x, COLUMNS)
            blend_pixel(i, row * COLUMNS + x, vec3(c), alpha_of(i, row, x, parabola, c.w, depth_test));
    }
    end_footprint(warp() * BATCH + i);
}

#endif

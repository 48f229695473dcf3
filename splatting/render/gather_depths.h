// Stream compaction: gathers the filled slots of all chunks into the keys and values of the depth sort. A team has a
// chunk. The order is kept, so splats of equal depth are blended in the order of the file.
#ifndef TRINE_SPLATTING_RENDER_GATHER_DEPTHS_H
#define TRINE_SPLATTING_RENDER_GATHER_DEPTHS_H

#include "compute/kernels/wide_sum.h"
#include "splatting/render/bins.h"

BEGIN_KERNEL_TYPES
struct GatherDepthsArgs {
    CONST_PTR(uint) depth_keys;    // [slot]
    CONST_PTR(uint) chunk_starts;  // [chunk]: the exclusive prefix sum of the chunks' sizes
    CONST_PTR(WideSum) total;
    PTR(uint) keys;   // [visible footprint]
    PTR(uint) slots;  // [visible footprint]
    PTR(int) visible_count;
    int chunks, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(GatherDepthsArgs)

FN void run() {
    int total = int(args.total.at[0].low), start = int(args.chunk_starts.at[team()]);
    int end = team() + 1 < args.chunks ? int(args.chunk_starts.at[team() + 1]) : total;
    ASSERT(end >= start && end - start <= CHUNK);
    FOR_LANES(i, 0, end - start) {
        args.keys.at[start + i] = args.depth_keys.at[team() * CHUNK + i];
        args.slots.at[start + i] = uint(team() * CHUNK + i);
    }
    if (team() == 0 && lane() == 0) args.visible_count.at[0] = total;
}
#endif
#endif

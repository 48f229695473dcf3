// Closes the gaps between the chunks' slots, for the sort by depth. The order is kept, so ties fall as in the file.
#ifndef TRINE_SPLATTING_RENDER_GATHER_DEPTHS_H
#define TRINE_SPLATTING_RENDER_GATHER_DEPTHS_H

#include "compute/kernels/wide_sum.h"
#include "splatting/render/footprint.h"

BEGIN_KERNEL_TYPES
struct GatherDepthsArgs {
    CONST_PTR(uint) depths;
    CONST_PTR(uint) chunk_starts;
    CONST_PTR(WideSum) total;
    PTR(uint) keys;
    PTR(uint) slots;
    PTR(int) seen;
    int chunks, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(GatherDepthsArgs)

FN void run() {
    int total = int(args.total.at[0].low), start = int(args.chunk_starts.at[team()]);
    int end = team() + 1 < args.chunks ? int(args.chunk_starts.at[team() + 1]) : total;
    FOR_LANES(i, 0, end - start) {
        args.keys.at[start + i] = args.depths.at[team() * CHUNK + i];
        args.slots.at[start + i] = uint(team() * CHUNK + i);
    }
    if (team() == 0 && lane() == 0) args.seen.at[0] = total;
}
#endif
#endif

// Turns the voxels' sums into signed distances. A team has one brick.
//
// The distance is the views' weighted mean, with three exceptions. A voxel that is hidden from nearly all views is
// unobserved, and one that nearly all the rest saw past is free: these remove what only a few views show.
// And a sheet or a rod that is seen from opposite sides would swell to the
// truncation; there only the views that see the voxel in front count, and the thing gets one voxel of thickness.
#ifndef TRINE_SPLATTING_FUSION_RESOLVE_DISTANCES_H
#define TRINE_SPLATTING_FUSION_RESOLVE_DISTANCES_H

#include "splatting/fusion/voxel_sums.h"

BEGIN_KERNEL_TYPES
struct ResolveDistancesArgs {
    CONST_PTR(VoxelSums) sums;
    PTR(float) distances;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ResolveDistancesArgs)

CONST float MIN_VISIBLE_SHARE = 0.18f;
CONST float MIN_SURFACE_SHARE = 0.2f;  // of the views' weight
CONST float MIN_COHERENCE = 0.5f;      // the length of the mean normal of a surface that is seen from one side
CONST float MIN_SIDE_SHARE = 0.15f;
CONST float HALF_THICKNESS = 0.55f;

FN float distance_of(VoxelSums sums) {
    if (sums.weight + sums.free_weight <= MIN_VISIBLE_SHARE * sums.hidden_weight) return UNOBSERVED;
    if (sums.weight <= MIN_SURFACE_SHARE * (sums.weight + sums.free_weight)) return FAR_FROM_SURFACES;
    bool is_thin = length(sums.normal / sums.weight) < MIN_COHERENCE &&
                   min(sums.front_weight, sums.weight - sums.front_weight) > MIN_SIDE_SHARE * sums.weight;
    return is_thin ? sums.front_distance / sums.front_weight - HALF_THICKNESS : sums.distance / sums.weight;
}

FN void run() {
    FOR_LANES(i, team() * BRICK_VOXELS, (team() + 1) * BRICK_VOXELS)
        args.distances.at[i] = distance_of(args.sums.at[i]);
}
#endif

#endif

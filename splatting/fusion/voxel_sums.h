// What the fusion of depth images keeps for each voxel (Curless and Levoy 1996). Distances are in voxels, and are
// positive in free space. A brick's voxels are [z, y, x].
#ifndef TRINE_SPLATTING_FUSION_VOXEL_SUMS_H
#define TRINE_SPLATTING_FUSION_VOXEL_SUMS_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int BRICK_SIDE = 8, BRICK_VOXELS = BRICK_SIDE * BRICK_SIDE * BRICK_SIDE;
CONST float TRUNCATION = 2.5f;
CONST float FAR_FROM_SURFACES = 1e3f, UNOBSERVED = 2e3f;  // in place of a distance

// Weighted sums over the views.
struct VoxelSums {
    vec3 normal;  // this and the next two are of the views that saw a surface near the voxel
    float distance, weight;
    float front_distance, front_weight;  // of those among them that saw it behind the voxel
    float free_weight;                   // of the views that saw far past the voxel
    float hidden_weight;                 // of those that saw a surface well before it
};
DECLARE_PTR(VoxelSums, 4)
END_KERNEL_TYPES

#endif

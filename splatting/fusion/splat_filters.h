// Prepares a capture's splats for the fusion of their depth.
#pragma once

#include "trine/splats.h"

namespace trine::splatting {

/// Replaces each splat that is wider than a few voxels by a grid of smaller ones. Splats are blended in the order of
/// their means, which for a large one is far from the order in which a ray meets them. The splats have degree 0.
void split_large_splats(Splats& splats, float voxel);

/// Drops what training leaves where the photos saw little: thick, faint splats, and those too sparse to be a surface.
void remove_haze(Splats& splats, float voxel);

}  // namespace trine::splatting

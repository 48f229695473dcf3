// Where the splats are, brick by brick.
#pragma once

#include <functional>

#include "splatting/fusion/brick_grid.h"
#include "trine/splats.h"

namespace trine::splatting {

/// Calls `visit` with points on each splat's widest disc, about `spacing` apart, and the opaque area that each stands
/// for.
void sample_discs(const Splats& splats, float spacing, const std::function<void(const Eigen::Vector3f&, float)>& visit);

/// The splats' opaque area in each brick, in units of a brick's face.
std::vector<float> coverage_of(const Splats& splats, const BrickGrid& grid);

/// The bricks that may hold a surface, or lie within half a brick of one, in increasing order.
std::vector<int> bricks_near_surfaces(const Splats& splats, const BrickGrid& grid, const std::vector<float>& coverage);

}  // namespace trine::splatting

// Synthetic captures, whose true surfaces are known.
#pragma once

#include "trine/splats.h"

namespace trine::test {

/// Covers a rectangle with opaque grey discs, about `spacing` apart. `u` and `v` lead from its centre to two sides.
void add_panel(Splats& splats, const Eigen::Vector3f& centre, const Eigen::Vector3f& u, const Eigen::Vector3f& v,
               float spacing);

/// A square at z = 0.
void add_floor(Splats& splats, float half_side, float spacing);

/// The six faces of a box.
void add_block(Splats& splats, const Eigen::Vector3f& centre, const Eigen::Vector3f& half_size, float spacing);

void add_globe(Splats& splats, const Eigen::Vector3f& centre, float radius, float spacing);

}  // namespace trine::test

// Showing simulation data as splats, on the viewer's dark background.
#pragma once

#include "engine/plots/colour.h"
#include "trine/splats.h"

namespace trine::engine {

/// Appends a splat to a set whose spherical harmonics have degree 0.
void add_splat(Splats& splats, const Eigen::Vector3f& mean, const Eigen::Vector3f& scales, const plots::Colour& colour,
               float opacity, const Eigen::Quaternionf& rotation = Eigen::Quaternionf::Identity());

/// A distinct colour for each of a few categories.
plots::Colour category_colour(std::size_t index);
/// A sequential colour map, for a fraction from 0 to 1.
plots::Colour magnitude_colour(double fraction);

}  // namespace trine::engine

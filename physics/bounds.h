// The sizes of shapes, and the boxes that hold them.
#pragma once

#include <span>

#include "physics/step/tables.h"

namespace trine::physics {

/// `size` is as in MuJoCo.
kernel::Shape primitive(int kind, kernel::vec3 size);

/// Sizes a bound to hold the shape, with `slack` to spare.
void fit_bound(const kernel::Shape& shape, float slack, kernel::Bound& bound);

/// For bounds of one body: the smallest of the boxes along the body's own axes and along each one's.
kernel::Bound bound_around(std::span<const kernel::Bound> parts);

}  // namespace trine::physics

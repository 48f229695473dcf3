// Primitive collision shapes, and oriented bounding boxes.
#pragma once

#include <span>

#include "physics/tables/model_tables.h"

namespace trine::physics {

/// `size` is as in MuJoCo.
kernel::Shape primitive(int kind, kernel::vec3 size);

/// Sizes a bound to hold the shape, with `slack` to spare.
void fit_bound(const kernel::Shape& shape, float slack, kernel::Bound& bound);

/// The smallest box around several bounds of one body, among those along the body's axes and along each bound's.
kernel::Bound bound_around(std::span<const kernel::Bound> parts);

}  // namespace trine::physics

// Oriented bounding boxes.
#pragma once

#include <span>

#include "physics/tables/model_tables.h"

namespace trine::physics {

/// The smallest box around several bounds of one body, among those along the body's axes and along each bound's.
kernel::Bound bound_around(std::span<const kernel::Bound> parts);

}  // namespace trine::physics

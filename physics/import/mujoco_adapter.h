// For code inside Trine that holds an mjModel.
#pragma once

#include "physics/import/import.h"
#include "trine/detail/mujoco_arrays.h"

namespace trine::physics {

static inline ModelArrays arrays_of(const mjModel& m) { return translate(detail::arrays_of(m)); }

}  // namespace trine::physics

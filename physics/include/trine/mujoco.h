// Takes a model that the caller's own MuJoCo compiled, of version 3.6.0 or newer.
#pragma once

#include "trine/detail/mujoco_arrays.h"
#include "trine/model.h"

namespace trine {

/// Copies the model as it is now, with any edits. Throws InputError if it needs a feature that Trine lacks.
/// Static, because mjModel differs between the versions of MuJoCo that one program may hold.
static inline Model from_mujoco(const mjModel& model) { return Model(detail::arrays_of(model)); }

}  // namespace trine

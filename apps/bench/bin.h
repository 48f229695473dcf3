// A bin of loose bodies of five shapes, dropped in five layers. The bin widens with their number,
// so each body has about as many contacts at any size.
#pragma once

#include <mujoco/mujoco.h>

#include <memory>

#include "physics/import/model_arrays.h"

namespace trine::bench {

using MujocoModel = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;

/// The bin for `bodies`, with the first `present` of them.
MujocoModel compile_bin(int bodies, int present);

/// The same without MuJoCo's compiler, which takes a minute for 10,000: one body of each shape is copied.
physics::ModelArrays bin_arrays(int bodies);

}  // namespace trine::bench

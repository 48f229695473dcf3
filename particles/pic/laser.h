// The initial fields of Gaussian laser pulses.
#pragma once

#include "particles/pic/mesh.h"

namespace trine::particles {

using HostFields = std::array<std::vector<double>, kernel::COMPONENTS>;

/// E and B on the whole grid, in the kernels' units. Their discrete divergence is zero.
HostFields laser_fields(const Mesh& mesh, const std::vector<Laser>& lasers);

}  // namespace trine::particles

// The immobile, uniform charge that makes a box neutral.
#pragma once

#include "particles/pic/sources.h"

namespace trine::particles {

/// For the particles' charge `sums`, in the sources' fixed point. With no background it is zero, but for a periodic
/// box's sampling error; such a box that is not neutral is an InputError.
std::vector<kernel::int64> uniform_background(const Mesh& mesh, const Deck& deck, const Sources& sources,
                                              std::vector<kernel::int64> sums);

}  // namespace trine::particles

// A laser's antenna: a total-field/scattered-field (Huygens) surface, one cell inside a wall. With n the inward normal,
// sheets of electric current n x B and of magnetic current -n x E launch the beam (E, B) inwards alone. Light that
// comes back passes through them.
#pragma once

#include "particles/pic/kernels/impressed_current.h"
#include "particles/pic/mesh.h"

namespace trine::particles {

/// Their volumes are not set.
std::vector<kernel::CurrentElement> antenna_elements(const Mesh& mesh, const WallLaser& laser);

}  // namespace trine::particles

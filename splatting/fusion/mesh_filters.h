// Removes a capture's artefacts from its mesh.
#pragma once

#include "trine/collider.h"

namespace trine::splatting {

/// Drops the connected components that have fewer triangles than that, and are also a small part of the whole.
void remove_floaters(ColliderMesh& mesh, int min_triangles);

/// Laplacian smoothing of the parts that face up. Slopes and steps stay.
void smooth_ground(ColliderMesh& mesh, int rounds);

}  // namespace trine::splatting

// Keeps the colliders that were made most recently, in the user's cache folder.
#pragma once

#include "trine/collider.h"

namespace trine::engine {

/// What make_collider gives. A cache that cannot be read or written only costs time.
ColliderMesh cached_collider(const Splats& splats, const ColliderOptions& options);

}  // namespace trine::engine

// Cameras for a model that was given none.
#pragma once

#include "physics/import/model_arrays.h"
#include "physics/worlds.h"
#include "trine/scene.h"

namespace trine::engine {

struct Overview {
    std::vector<BodyCamera> cameras;
    float distance = 0;
};

/// Around the bodies of one world as they stand; or if there are none, around all that is drawn.
Overview orbit(const physics::ModelArrays& m, const Scenery& scenery, physics::Worlds& world,
               const OrbitOptions& options);
/// One camera, which goes with the tree that has most of the geoms, if there is one.
Overview follow(const physics::ModelArrays& m, const Scenery& scenery, physics::Worlds& world, OrbitOptions options);

}  // namespace trine::engine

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

/// Where one world's bodies are.
struct BodyPoses {
    std::vector<float> xpos, xquat;
};

BodyPoses poses_of(physics::Worlds& world);

/// Around the bodies; or if there are none, around all that is drawn.
Overview orbit(const physics::ModelArrays& m, const Scenery& scenery, const BodyPoses& poses,
               const OrbitOptions& options);
/// One camera, which goes with the tree that has most of the geoms, if there is one. It has room for each of the
/// moments.
Overview follow(const physics::ModelArrays& m, const Scenery& scenery, std::span<const BodyPoses> moments,
                OrbitOptions options);

}  // namespace trine::engine

// Automatic cameras, for a model that was given none.
#pragma once

#include "physics/import/model_arrays.h"
#include "physics/worlds.h"
#include "trine/scene.h"

namespace trine::engine {

struct Overview {
    std::vector<BodyCamera> cameras;
    float distance = 0;
};

/// The poses of one world's bodies: [body, 3] and [body, 4].
struct BodyPoses {
    std::vector<float> xpos, xquat;
};

BodyPoses poses_of(physics::Worlds& world);

/// An orbit around the bodies; or, if there are none, around all that is drawn.
Overview orbit(const physics::ModelArrays& m, const Scenery& scenery, const BodyPoses& poses,
               const OrbitOptions& options);
/// One camera that tracks the kinematic tree with most of the geoms, if there is one. All the sampled poses fit in its
/// view.
Overview follow(const physics::ModelArrays& m, const Scenery& scenery, std::span<const BodyPoses> sampled_poses,
                OrbitOptions options);

}  // namespace trine::engine

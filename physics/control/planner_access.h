// What the engine needs of a planner, beyond its public interface.
#pragma once

#include "compute/queue.h"
#include "physics/model.h"
#include "trine/planner.h"

namespace trine {
class Archive;
}

namespace trine::physics {

/// The trajectories of some rollouts of the latest iteration, the best first.
struct SampledPaths {
    int steps = 0;
    std::vector<float> costs;
    std::vector<float> states;  ///< [sample, step, nq + nv + na], in the first model
};

}  // namespace trine::physics

struct trine::detail::PlannerAccess {
    static const physics::Model& model_of(const Planner& planner);
    static Queue& queue_of(Planner& planner);

    /// Later plans keep the states that their samples pass through.
    static void keep_paths(Planner& planner);
    /// Up to `most` samples: the best, and others at even intervals through the ranking. It waits for the device.
    static physics::SampledPaths paths(Planner& planner, int most);

    /// Saves or restores its last plan, its noise and what has adapted. Goals and weights are the caller's to repeat.
    static void serialise(Planner& planner, Archive& archive);
};

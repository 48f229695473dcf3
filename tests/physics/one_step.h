// Compares one step of the mode `mujoco` with MuJoCo's, from states along MuJoCo's trajectory, on the same contacts.
#pragma once

#include "tests/support/scene.h"

namespace trine::test {

/// Every `stride` steps from the keyframe, if the model has it. Controls get uniform noise, in units of their
/// range, which is drawn again every 25 steps. It starts again if MuJoCo diverges.
std::vector<physics::Keyframe> mujoco_trajectory(const Oracle& oracle, int count, int stride, double noise,
                                                 int keyframe = 0);

/// Every model of the outside data. Use it after REQUIRE_DATA.
std::vector<std::filesystem::path> outside_models();

inline std::string short_name(const std::filesystem::path& file) {
    return (file.parent_path().filename() / file.stem()).string();
}

/// States along a thousand steps of such a model: all of them, unless the model is large or the device slow.
std::vector<physics::Keyframe> sampled_states(const Oracle& oracle, const DeviceInfo& device);

struct StepErrors {
    /// Of the change of velocity, in the norm of the inertia, and sorted. Each is relative to MuJoCo's change, or to
    /// the change without constraints if that is larger, as it is for a body at rest.
    std::vector<double> velocity;
    /// The largest of any contact's force, relative to the largest force in its world.
    double force = 0;
    int flagged = 0;  ///< worlds

    [[nodiscard]] double percentile(double percent) const {
        return velocity.at(std::size_t(percent / 100 * double(velocity.size() - 1)));
    }
};

/// MuJoCo takes Trine's contact points in place of its own colliders', and makes its own rows from them. It solves to
/// convergence, which at its default tolerance it can miss by 2e-3.
StepErrors compare_steps(const Oracle& oracle, Queue& queue, const std::vector<physics::Keyframe>& states,
                         physics::WorldOptions options = {});

}  // namespace trine::test

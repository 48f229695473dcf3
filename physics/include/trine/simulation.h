// How a model is simulated: the settings that Worlds, Rollout and Planner share.
#pragma once

#include <map>

#include "trine/device.h"
#include "trine/model.h"

namespace trine {

/// docs/contact.md compares them.
enum class ContactMode { anchored, comfree };

/// Values that differ from world to world. For each of MuJoCo's names, every world's values in turn. The names are
/// body_mass, body_inertia, dof_damping, actuator_gainprm, actuator_biasprm, geom_friction, geom_size and gravity.
using Parameters = std::map<std::string, std::vector<float>, std::less<>>;

struct Simulation {
    DeviceChoice device;
    ContactMode contact = ContactMode::anchored;
    int max_contacts = 0;  ///< in one world; 0 chooses from the model
    int sweeps = 0;        ///< anchored's; 0 chooses from the timestep
    float comfree_stiffness = 0.2f, comfree_damping = 0.001f;
    Parameters parameters;
};

/// A factor that is drawn uniformly.
struct Scaling {
    std::string parameter;
    float low = 1, high = 1;
};

/// The model's own values for each of `worlds`, with a factor for each body, dof, actuator or geom. A body's
/// inertia goes with its mass, and an actuator's bias with its gain.
TRINE_API Parameters randomise(const Model& model, int worlds, const std::vector<Scaling>& scalings,
                               std::uint64_t seed = 0);

/// Trouble in one world since it was last restored. It never touches another world.
struct Trouble {
    bool diverged = false;    ///< it stays at its last finite state
    bool overflowed = false;  ///< it dropped contacts; raise max_contacts
};

}  // namespace trine

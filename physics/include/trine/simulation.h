// How a model is simulated: the settings that Worlds, Rollout and Planner share.
#pragma once

#include <map>
#include <string>

#include "trine/device.h"
#include "trine/state.h"

namespace trine {

/// The contact model and its solver. docs/contact.md compares them.
enum class ContactMode { anchored, comfree, mujoco };

/// Model values that differ between worlds. Each key is the name of one of `model_fields`, such as "body_mass", and
/// its values are [world, the field's shape].
using Parameters = std::map<std::string, std::vector<float>, std::less<>>;

struct SimulationOptions {
    DeviceChoice device;
    ContactMode contact = ContactMode::mujoco;  ///< `sweeps` changes this default to anchored
    int max_contacts = 0;                       ///< in one world; 0 chooses from the model
    int sweeps = 0;                             ///< iterations of the anchored solver; 0 chooses from the timestep
    float comfree_stiffness = 0.2f, comfree_damping = 0.001f;  ///< k and d in docs/contact.md
    Parameters parameters;
};

/// The failures of one world since it was last restored. They never affect another world.
struct Trouble {
    bool diverged = false;     ///< a velocity or a control was not finite. The world takes no step until it is restored
    bool overflowed = false;   ///< the world dropped contacts; raise max_contacts
    bool unconverged = false;  ///< in some step the solver gave up, where the model's own limits did not stop it
};

}  // namespace trine

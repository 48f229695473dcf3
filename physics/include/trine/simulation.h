// How a model is simulated: the settings that Worlds, Rollout and Planner share.
#pragma once

#include <map>
#include <string>

#include "trine/device.h"
#include "trine/state.h"

namespace trine {

/// docs/contact.md compares them.
enum class ContactMode { anchored, comfree };

/// Values that differ from world to world. For each of MuJoCo's names, every world's values in turn. The names are
/// body_mass, body_inertia, dof_damping, actuator_gainprm, actuator_biasprm, geom_friction, geom_size and gravity.
using Parameters = std::map<std::string, std::vector<float>, std::less<>>;

struct SimulationOptions {
    DeviceChoice device;
    ContactMode contact = ContactMode::anchored;
    int max_contacts = 0;                                      ///< in one world; 0 chooses from the model
    int sweeps = 0;                                            ///< anchored's; 0 chooses from the timestep
    float comfree_stiffness = 0.2f, comfree_damping = 0.001f;  ///< k and d in docs/contact.md
    Parameters parameters;
};

/// Trouble in one world since it was last restored. It never touches another world.
struct Trouble {
    bool diverged = false;    ///< a speed or a control was not finite. It takes no step until it is restored
    bool overflowed = false;  ///< it dropped contacts; raise max_contacts
};

}  // namespace trine

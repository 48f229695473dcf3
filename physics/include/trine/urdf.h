// Options for reading URDF.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace trine {

/// What to make of a URDF file, which describes a robot's links and joints and no more. docs/urdf.md has the details.
struct UrdfOptions {
    bool floating_base = false;   ///< give the base link a free joint
    bool floor = false;           ///< add a plane under the robot
    bool servos = false;          ///< add a position servo to each joint that mimics no other
    bool repair_inertia = false;  ///< replace an impossible inertia with a close one that is possible
    bool as_in_mujoco = false;    ///< ignore <mimic>, start every joint at 0, and let overlapping links collide
};

/// Each option, with its name in files and commands.
inline constexpr std::array<std::pair<std::string_view, bool UrdfOptions::*>, 5> urdf_options{
    {{"floating_base", &UrdfOptions::floating_base},
     {"floor", &UrdfOptions::floor},
     {"servos", &UrdfOptions::servos},
     {"repair_inertia", &UrdfOptions::repair_inertia},
     {"as_in_mujoco", &UrdfOptions::as_in_mujoco}}};

}  // namespace trine

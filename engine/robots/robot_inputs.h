// What a run of robots was given, in a form that tells what has changed.
#pragma once

#include "engine/input/inputs_file.h"
#include "engine/robots/robot_source.h"

namespace trine::engine {

/// A manifest's `inputs`, but for the controls: what the files mean, and not how they are written or where they are.
Json inputs_of(const RobotSource& source, const RobotSettings& settings, const Inputs& inputs);

std::string digest_of(const physics::ControlSchedule& controls);

}  // namespace trine::engine

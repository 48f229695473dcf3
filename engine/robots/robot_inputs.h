// Checksums of a robot run's inputs, with which a resumed run detects and names any input that has changed.
#pragma once

#include "engine/robots/inputs_file.h"
#include "engine/robots/robot_source.h"

namespace trine::engine {

/// The manifest's `inputs`, except the controls. It covers the parsed contents, and not formatting or paths.
Json inputs_of(const RobotSource& source, const RobotSettings& settings, const Inputs& inputs);

std::string checksum_of(const physics::ControlSchedule& controls);

}  // namespace trine::engine

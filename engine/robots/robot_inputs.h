// What a run of robots stores of its inputs: checksums, with which it names any that has changed, and copies.
#pragma once

#include "engine/output/kept_inputs.h"
#include "engine/robots/inputs_file.h"
#include "engine/robots/robot_source.h"

namespace trine::engine {

/// The manifest's `inputs`, except the controls. It covers the parsed contents, and not formatting or paths.
Json inputs_of(const RobotFiles& source, const RobotSettings& settings, const Inputs& inputs);
/// Its entries for the model, and for an inputs file.
Json describe_arrays(const physics::ModelArrays& model);
Json checksums_of(const Inputs& inputs);
std::string checksum_of(const physics::ControlSchedule& controls);

/// `controls_csv` is the text of `settings.controls`, or is empty.
KeptInputs inputs_to_keep(const RobotSource& source, const RobotSettings& settings, Inputs inputs,
                          std::string controls_csv);

}  // namespace trine::engine

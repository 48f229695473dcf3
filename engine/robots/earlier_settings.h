// Settings that come from a stored run, or from its export, unless the command gives them.
#pragma once

#include "engine/kind/console.h"
#include "engine/output/stored_run.h"
#include "engine/robots/robot_source.h"

namespace trine::engine {

/// Sets the file, and what is needed to read it, to the run's own copy. A run of version 1 has only the file's path.
/// Throws InputError if a file is gone, or is not as the run had it.
void take_source(RobotSettings& settings, const StoredRun& run);

/// The run's controls file and inputs file, likewise. Each is empty if the run had none.
std::filesystem::path controls_file_of(const StoredRun& run);
std::filesystem::path inputs_file_of(const StoredRun& run);
/// The same as the second, but it may lack the controls.
std::filesystem::path held_inputs_file_of(const StoredRun& run);

/// Takes the run's length, and all its other settings but those files.
void take_settings(RobotSettings& settings, const StoredRun& run);

/// If `settings.inputs` is an export, takes its length, and the settings with which it replays exactly.
void take_replay_settings(RobotSettings& settings, Console& console);

}  // namespace trine::engine

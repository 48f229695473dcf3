// Controls over time, from a CSV file with a `time` column and a column for each actuator.
#pragma once

#include <climits>
#include <filesystem>

#include "physics/worlds.h"

namespace trine::engine {

struct ControlsFile {
    physics::ControlSchedule schedule;
    std::vector<std::string> absent;  ///< actuators that have no column
    std::optional<std::string> warning;
    std::string text;  ///< of the file, which may be a pipe that cannot be read again
};

/// A row applies from the first step that starts at or after its time. `resting` applies before the first row, and to
/// actuators with no column. Throws InputError, with the line number, if the file is bad; or if no row applies
/// within `steps`.
ControlsFile read_controls(const std::filesystem::path& file, const physics::Model& model,
                           const std::vector<float>& resting, int steps = INT_MAX);

}  // namespace trine::engine

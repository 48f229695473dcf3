// Controls over time, from a CSV file with a `time` column and a column for each actuator.
#pragma once

#include <filesystem>

#include "physics/worlds.h"

namespace trine::engine {

struct ControlsFile {
    physics::ControlSchedule schedule;
    std::vector<std::string> absent;  ///< actuators that have no column
};

/// A row applies from the first step that starts at or after its time. `resting` applies before the first row, and to
/// actuators with no column. Throws InputError, with the line number, if the file is bad.
ControlsFile read_controls(const std::filesystem::path& file, const physics::Model& model,
                           const std::vector<float>& resting);

}  // namespace trine::engine

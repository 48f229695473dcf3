// Controls that are well formed, but almost surely not what was meant.
#pragma once

#include <filesystem>

#include "physics/worlds.h"

namespace trine::engine {

/// Throws InputError if the file's first row, which has that time, comes after all of a run's steps.
void require_first_row_applies(const std::filesystem::path& file, double first_time, int steps, double timestep);

/// A warning if ctrlrange clamps nearly all the file's values, as it would degrees; or else nothing. `values` is
/// [row, nu], and has zeros for actuators that the file leaves out.
std::optional<std::string> clamping_warning(const std::filesystem::path& file, std::span<const float> values,
                                            const physics::Model& model);

}  // namespace trine::engine

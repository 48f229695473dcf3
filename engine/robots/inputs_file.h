// Each world's own initial state, controls and parameters, from an HDF5 file. docs/running.md has the layout.
#pragma once

#include <filesystem>

#include "physics/worlds.h"

namespace trine::engine {

struct Inputs {
    int worlds = 0;                              ///< zero without a file
    std::map<Field, std::vector<float>> fields;  ///< [world, the field's size]
    std::optional<physics::ControlSchedule> controls;
    Parameters parameters;
    bool skips_steps = false;  ///< whether the file is an export that lacks the controls of some steps
};

/// Throws InputError, naming the dataset, if anything in the file is unknown, misshapen or not finite.
Inputs read_inputs(const std::filesystem::path& file, const physics::Model& model);

}  // namespace trine::engine

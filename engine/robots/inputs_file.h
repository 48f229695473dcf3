// Each world's own initial state, controls and parameters, from an HDF5 file. docs/running.md has the layout.
#pragma once

#include <filesystem>

#include "engine/output/hdf5.h"
#include "physics/worlds.h"
#include "trine/model.h"

namespace trine::engine {

struct Inputs {
    int worlds = 0;                              ///< zero without a file
    std::map<Field, std::vector<float>> fields;  ///< [world, the field's size]
    std::optional<physics::ControlSchedule> controls;
    std::vector<double> control_times;  ///< s, of its rows; empty if each row is one step
    Parameters parameters;
    bool skips_steps = false;     ///< whether the file is an export that lacks the controls of some steps
    bool lacks_controls = false;  ///< whether it is an export that has none, of a model that has actuators
};

/// Throws InputError, naming the dataset, if anything in the file is unknown, misshapen or not finite.
Inputs read_inputs(const std::filesystem::path& file, const physics::Model& model);
void write_inputs(const hdf5::Object& file, const Inputs& inputs, const Model& model);

}  // namespace trine::engine

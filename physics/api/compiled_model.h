// The compiled model behind a public Model, and helpers of the other public classes.
#pragma once

#include "physics/import/import.h"
#include "physics/worlds.h"
#include "trine/model.h"

namespace trine::detail {

/// MuJoCo's arrays and the kernels' tables. The arrays are kept for names, for randomise and for with_timestep.
struct CompiledModel {
    explicit CompiledModel(physics::ModelArrays given) : arrays(std::move(given)), tables(import_model(arrays)) {}
    CompiledModel(const std::filesystem::path& file, const UrdfOptions& urdf)
        : arrays(physics::compile_file(file, urdf)), tables(import_model(arrays, file)) {}

    static const CompiledModel& of(const Model& model) { return *model.compiled_; }

    physics::ModelArrays arrays;
    physics::Model tables;
};

physics::WorldOptions options_of(const SimulationOptions& simulation, int worlds);

/// Throws InputError, naming the argument, unless it has the size of that shape.
void require_size(std::string_view argument, std::size_t size, std::initializer_list<int> shape);

}  // namespace trine::detail

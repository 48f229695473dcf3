// A compiled model as an HDF5 file, which a run keeps. docs/output.md has the layout.
//
// Unlike MuJoCo's .mjb, it names its arrays and enumerators, so a Trine with a later MuJoCo can read it.
#pragma once

#include "engine/output/hdf5.h"
#include "trine/detail/model_arrays.h"
#include "trine/model.h"

namespace trine::engine {

void write_model_arrays(const hdf5::Object& file, const detail::ModelArrays& model);
detail::ModelArrays read_model_arrays(const hdf5::Object& file);

/// Reads such a file, or else compiles MJCF, URDF or MJB. Throws InputError.
Model read_model(const std::filesystem::path& file, const UrdfOptions& urdf);

}  // namespace trine::engine

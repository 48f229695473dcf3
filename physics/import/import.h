// From a file to a Model. MuJoCo's compiler reads the file, so it means exactly what it means there.
#pragma once

#include <filesystem>

#include "physics/import/model_arrays.h"
#include "physics/model.h"
#include "trine/detail/model_arrays.h"

namespace trine::physics {

/// Compiles an MJCF, URDF or MJB file. Throws InputError, with the compiler's message, if it is bad.
ModelArrays compile_file(const std::filesystem::path& file);

/// Restates a model of any MuJoCo in the names, shapes and meanings of ours. Throws InputError if that version is too
/// old, or the model uses what ours cannot express.
ModelArrays translate(detail::ModelArrays given);
/// The inverse: the model with our MuJoCo's version and enumerators, from which any later Trine can translate it.
detail::ModelArrays with_version(ModelArrays model);

/// Throws InputError, naming each feature and its element, if the model needs any that Trine lacks.
Model import_model(const ModelArrays& arrays);
/// The same, with the file's name in any error.
Model import_model(const ModelArrays& arrays, const std::filesystem::path& file);

/// The frame of a body, site or geom, looked for in that order unless the name starts as in "site:tip".
/// Throws InputError if there is none.
kernel::Frame find_frame(const ModelArrays& arrays, std::string_view name);

/// The value of "opt.integrator" for MJCF's name of an integrator that Trine has. Throws InputError for others.
int integrator_code(std::string_view name);

}  // namespace trine::physics

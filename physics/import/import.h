// From a file to a Model. MuJoCo's compiler reads the file, so it means exactly what it means there.
#pragma once

#include <filesystem>

#include "physics/import/model_arrays.h"
#include "physics/model.h"
#include "trine/detail/model_arrays.h"
#include "trine/urdf.h"

namespace trine::physics {

/// Compiles an MJCF, URDF or MJB file. Throws InputError, with the compiler's message, if it is bad.
ModelArrays compile_file(const std::filesystem::path& file, const UrdfOptions& options = {});
/// The same for the text of an MJCF file that names no other file.
ModelArrays compile_text(const std::string& xml);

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
kernel::FrameSource find_frame(const ModelArrays& arrays, std::string_view name);
/// That frame, with the model's own values.
kernel::Frame frame_of(const ModelArrays& arrays, kernel::FrameSource source);

// These add tables that most models never need, and do nothing the second time.
/// A BVH for each mesh and height field, for rays.
void add_ray_meshes(Model& model);
/// A convex hull for each mesh that has a volume, for worlds whose geoms have other meshes than the model's.
void add_all_hulls(Model& model);

/// The value of "opt.integrator" for MJCF's name of an integrator that Trine has. Throws InputError for others.
int integrator_code(std::string_view name);

}  // namespace trine::physics

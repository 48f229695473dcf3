// What `trine convert` needs beside save_splats.
#pragma once

#include "trine/collider.h"
#include "trine/splat_files.h"

namespace trine::splatting {

bool is_mesh_name(const std::filesystem::path& path);
/// As a Wavefront OBJ.
void save_mesh(const ColliderMesh& mesh, const std::filesystem::path& path, const SaveOptions& options);

/// Throws the InputError that saving would for this name: no such format, no such folder, or a file in the way.
void check_save_target(const std::filesystem::path& path, const SaveOptions& options);

}  // namespace trine::splatting

// Saves the camera and the edited settings in a file beside the document. docs/viewer.md has the format.
#pragma once

#include "apps/viewer/request.h"
#include "engine/output/run_files.h"
#include "trine/camera.h"

namespace trine::viewer {

std::filesystem::path view_file_of(const std::filesystem::path& document);

/// Empty if there is no saved view. Settings that the request itself gives are left out. Throws InputError if the file
/// is damaged, or newer than this program.
engine::Json load_view(const Request& request);
void save_view(const std::filesystem::path& document, const engine::Json& view);

/// As a cameras.json, for `trine render --cameras`.
void save_camera(const std::filesystem::path& file, const Camera& camera);

}  // namespace trine::viewer

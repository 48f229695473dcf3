// Reads a scene's [splats.NAME] tables.
#pragma once

#include "foundation/text/table_reader.h"
#include "trine/scene.h"

namespace trine::engine {

/// Adds every set to the scenery, and the colliders of those that collide to the model. Files are relative to `folder`.
void read_splats(TableReader& all, const std::filesystem::path& folder, const DeviceChoice& device, Scene& scene);

}  // namespace trine::engine

// Opens a file that may be either a scene or a model.
#pragma once

#include "trine/scene.h"

namespace trine::engine {

/// A scene, or a model as a scene with nothing else in it.
Scene open_scene(const std::filesystem::path& file);

}  // namespace trine::engine

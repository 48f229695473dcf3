// Files that may be scenes.
#pragma once

#include "trine/scene.h"

namespace trine::engine {

/// A .toml is a scene unless it has a key that only a task has. Throws InputError if it cannot be read.
bool is_scene(const std::filesystem::path& file);

bool is_task(const std::filesystem::path& file);

/// A scene, or a model as a scene with nothing else in it.
Scene open_scene(const std::filesystem::path& file);

}  // namespace trine::engine

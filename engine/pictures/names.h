// Safe file names for pictures, from the names of their cameras.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "trine/camera.h"

namespace trine::engine {

inline constexpr std::string_view png_ending = ".png", depth_ending = ".depth.h5";

/// Relative paths without an extension. They are distinct, and none leads out of the output folder.
std::vector<std::string> picture_names(std::span<const Camera> cameras);

}  // namespace trine::engine

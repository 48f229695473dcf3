// File names for pictures, from the names that their cameras happen to have.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "trine/camera.h"

namespace trine::engine {

inline constexpr std::string_view png_ending = ".png", depth_ending = ".depth.h5";

/// Relative paths without an ending. They all differ, and none leaves its folder.
std::vector<std::string> picture_names(std::span<const Camera> cameras);

}  // namespace trine::engine

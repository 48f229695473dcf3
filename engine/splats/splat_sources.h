// Loads splat files of any format, static or moving, into one renderer.
#pragma once

#include <filesystem>

#include "splatting/render/rasteriser.h"
#include "trine/splat_files.h"

namespace trine::engine {

/// A summary of all the files together.
struct SplatSources {
    std::string format;
    std::size_t count = 0;
    int degree = 0;
    bool antialiased = false;
    bool moves = false;
    int frames = 0;  ///< of the longest sequence
    Eigen::Vector3f background = Eigen::Vector3f::Zero();
    Eigen::Vector3d origin = Eigen::Vector3d::Zero();  ///< of the first file. The renderer's coordinates count from it
    splatting::Subject subject;                        ///< what a camera should frame, over the loaded time range
    std::vector<std::string> notes;
};

/// Adds one set for each file. The host holds one static file's splats at a time.
SplatSources add_files(splatting::Rasteriser& rasteriser, std::span<const std::filesystem::path> paths,
                       TimeRange times = {}, const LoadOptions& options = {});

}  // namespace trine::engine

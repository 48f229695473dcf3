// Splat files of any kind, still or not, loaded into one renderer.
#pragma once

#include <filesystem>

#include "splatting/render/rasteriser.h"

namespace trine::engine {

/// Of all the files together.
struct SplatSources {
    std::string format;
    std::size_t count = 0;
    int degree = 0;
    bool antialiased = false;
    bool moves = false;
    int frames = 0;  ///< of the longest sequence
    Eigen::Vector3f background = Eigen::Vector3f::Zero();
    splatting::Subject subject;  ///< within the times that it was loaded for
    std::vector<std::string> notes;
};

/// A set for each. The host holds one still file's splats at a time.
SplatSources add_files(splatting::Rasteriser& rasteriser, std::span<const std::filesystem::path> paths,
                       TimeRange times = {});

/// A file's still splats; or, of splats that move, those that can be seen at the time. Its notes begin with the path.
Splats load_still(const std::filesystem::path& path, std::optional<double> time, const DeviceChoice& device,
                  std::vector<std::string>& notes);

}  // namespace trine::engine

// The files that capture tools write. docs/splat-files.md lists them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "trine/generator.h"

namespace trine {

struct SplatFile {
    Splats splats;
    std::string format;
    std::size_t dropped = 0;         ///< splats left out for a NaN, an infinite mean or size, or a zero quaternion
    std::vector<std::string> notes;  ///< what the file holds and Trine only approximates
};

struct LoadOptions {
    /// Of a streamed SOG, where 0 is the finest. By default it is the finest whose files are all there.
    std::optional<int> level;
};

/// Throws InputError, with the cause, for a file that is damaged or holds no splats' attributes.
TRINE_API SplatFile load_splats(const std::filesystem::path& path, const LoadOptions& options = {});

struct GeneratorFile {
    SplatGenerator generator;  ///< which any number of renderers may share. Its time runs from 0 to 1
    std::string format;
    std::size_t count = 0;  ///< of a sequence, in its first frame
    int degree = 0;
    bool moves = true;                                     ///< with the time, rather than with the view alone
    int frames = 0;                                        ///< of a sequence
    Eigen::Vector3f background = Eigen::Vector3f::Zero();  ///< that it was trained over
    std::vector<std::string> notes;
};

/// Reads a 4D-GS model's folder, a PLY of Spacetime Gaussians or of 6DGS, or a folder of numbered frames.
/// Throws InputError, with the cause. So does a sequence's generator, for a frame that it then cannot read.
TRINE_API GeneratorFile load_generator(const std::filesystem::path& path);

struct SaveOptions {
    bool overwrite = false;  ///< without it, a file that exists is an InputError
};

/// In the format that the name ends with. The file appears whole or not at all.
/// Returns what the format could not keep, rounding aside.
TRINE_API std::vector<std::string> save_splats(const Splats& splats, const std::filesystem::path& path,
                                               const SaveOptions& options = {});

}  // namespace trine

// The files that capture tools write. docs/splat-files.md lists them.
#pragma once

#include <filesystem>
#include <string>

#include "trine/splats.h"

namespace trine {

struct SplatFile {
    Splats splats;
    std::string format;
    std::size_t dropped = 0;         ///< splats left out for a NaN, an infinite mean or size, or a zero quaternion
    std::vector<std::string> notes;  ///< what the file holds and Trine only approximates
};

/// Throws InputError, with the cause, for a file that is damaged or holds no splats' attributes.
TRINE_API SplatFile load_splats(const std::filesystem::path& path);

struct SaveOptions {
    bool overwrite = false;  ///< without it, a file that exists is an InputError
};

/// In the format that the name ends with. The file appears whole or not at all.
/// Returns what the format could not keep, rounding aside.
TRINE_API std::vector<std::string> save_splats(const Splats& splats, const std::filesystem::path& path,
                                               const SaveOptions& options = {});

}  // namespace trine

// The warnings to show after a file is loaded.
#pragma once

#include <fmt/format.h>

#include "trine/splat_files.h"

namespace trine::splatting {

/// Each begins with the path.
std::vector<std::string> notes_on(const auto& file, const std::filesystem::path& path) {
    std::vector<std::string> notes;
    for (const std::string& note : file.notes) notes.push_back(fmt::format("{}: {}", path.string(), note));
    return notes;
}

inline std::vector<std::string> notes_on(const SplatFile& file, const std::filesystem::path& path) {
    std::vector<std::string> notes = notes_on<SplatFile>(file, path);
    if (file.dropped == 0) return notes;
    notes.push_back(fmt::format("{}: dropped {} of its {} splats, for a NaN, an infinity or a zero quaternion",
                                path.string(), file.dropped, file.dropped + file.splats.size()));
    return notes;
}

}  // namespace trine::splatting

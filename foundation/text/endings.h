// File name extensions.
#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace trine {

/// Ignores case. Give the extension in lower case, as in ".ply".
inline bool has_ending(const std::filesystem::path& path, std::string_view ending) {
    std::string name = path.filename();
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return name.ends_with(ending);
}

bool has_any_ending(const std::filesystem::path& path, const std::ranges::range auto& endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return has_ending(path, ending); });
}

}  // namespace trine

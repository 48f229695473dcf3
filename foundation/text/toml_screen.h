// Finds text that would crash toml++, which recurses for each part of a dotted key, without a limit, and version 3.3's
// test for blanks has undefined behaviour on accented letters.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace trine {

struct TomlFault {
    std::size_t line;
    std::string cause;
};

/// The first such fault in the text, which need not be valid TOML.
std::optional<TomlFault> screen_toml(std::string_view text);

}  // namespace trine

// What a misspelt word was meant to be.
#pragma once

#include <span>
#include <string_view>

namespace trine {

/// The first of the known words that the fewest edits reach, ignoring case. There must be at least one.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> known);

}  // namespace trine

// What a misspelt word was meant to be.
#pragma once

#include <span>
#include <string_view>

namespace trine {

/// The first known word at the least edit distance, ignoring case. `known` must not be empty.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> known);

}  // namespace trine

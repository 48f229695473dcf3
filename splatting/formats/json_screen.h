// Checks JSON for two things that the parser accepts silently: very deep nesting, and duplicate keys.
#pragma once

#include <string_view>

namespace trine::splatting {

enum class RepeatedKeys { allowed, refused };

/// Throws InputError for either. Whether the text is JSON at all is left to the parser.
void screen_json(std::string_view text, RepeatedKeys repeated);

}  // namespace trine::splatting

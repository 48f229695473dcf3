// What a JSON parser would take without a word: any depth, and a key that is there twice.
#pragma once

#include <string_view>

namespace trine::splatting {

enum class RepeatedKeys { allowed, refused };

/// Throws InputError for those. Whether the text is JSON at all is left to the parser.
void screen_json(std::string_view text, RepeatedKeys repeated);

}  // namespace trine::splatting

// A line of text as coverage of pixels, in the font that is built in.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace trine::plots {

/// Where a pixel is covered, and how much. Rows go down from the text's baseline, and columns from its start.
struct Dot {
    int column, row;
    float coverage;
};

inline constexpr float capital_height = 0.71f;  ///< of the size

// Text is UTF-8. As in TeX, _ lowers and ^ raises the next character, or a group in braces, and \ takes the next
// character as it is. The size is that of an em, in pixels.

/// Text that shows as it is, such as a name that a user chose.
std::string verbatim(std::string_view text);

float width_of(std::string_view text, float size);
std::vector<Dot> letter(std::string_view text, float size);

/// In TrueType.
std::span<const unsigned char> font_file();

}  // namespace trine::plots

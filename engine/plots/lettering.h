// Rasterises a line of text in the built-in font.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace trine::plots {

/// One pixel's coverage. Rows count down from the baseline, and columns from the start of the text.
struct Dot {
    int column, row;
    float coverage;
};

inline constexpr float capital_height = 0.71f;  ///< as a fraction of the font size

// Text is UTF-8. As in TeX, _ lowers and ^ raises the next character, or a group in braces, and \ takes the next
// character as it is. The size is that of an em, in pixels.

/// Escapes the markup characters in a text, such as a name that a user chose.
std::string verbatim(std::string_view text);

float width_of(std::string_view text, float size);
std::vector<Dot> letter(std::string_view text, float size);

/// The font, as a TrueType file.
std::span<const unsigned char> font_file();

}  // namespace trine::plots

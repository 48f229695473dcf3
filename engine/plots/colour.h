// Colours for plots, interpolated in Oklab so that equal steps in a value look equal.
#pragma once

#include <array>
#include <cstddef>

namespace trine::plots {

/// sRGB, from 0 to 1.
using Colour = std::array<float, 3>;

enum class ColourMap {
    sequential,  ///< from dark to light
    reversed,    ///< from light to dark
    diverging,   ///< from blue through white to red, equally dark on both sides
};

/// `share` is clamped to lie from 0 to 1.
Colour colour_of(ColourMap map, double share);

inline constexpr std::size_t distinct_line_colours = 8;

/// The colours repeat after `distinct_line_colours`.
Colour line_colour(std::size_t index);

inline constexpr Colour dark_background{0.094f, 0.102f, 0.122f};

/// A colour with the same contrast against `dark_background` as this one has against white.
Colour for_dark_background(Colour colour);

}  // namespace trine::plots

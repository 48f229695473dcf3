#include "engine/plots/colour.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace trine::plots {
namespace {

using std::numbers::pi;
using Linear = std::array<double, 3>;

/// Oklab in polar form (Ottosson 2020).
struct Oklch {
    double lightness, chroma, hue_degrees;
};

Linear to_linear(const Oklch& colour) {
    const double hue = colour.hue_degrees * pi / 180;
    const double a = colour.chroma * std::cos(hue), b = colour.chroma * std::sin(hue);
    const double l = std::pow(colour.lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = std::pow(colour.lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = std::pow(colour.lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return {4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
            -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
            -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s};
}

float encode(double linear) {
    return float(linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

/// Gamut mapping: a colour outside sRGB loses chroma and keeps its lightness, which encodes the value.
Colour to_srgb(Oklch colour) {
    constexpr double fading = 0.99;
    const auto is_shown = [](double channel) { return channel >= 0 && channel <= 1; };
    while (!std::ranges::all_of(to_linear(colour), is_shown)) colour.chroma *= fading;
    const Linear linear = to_linear(colour);
    return {encode(linear[0]), encode(linear[1]), encode(linear[2])};
}

/// Dark blue, through purple and orange, to pale yellow.
Oklch sequential(double share) {
    return {std::lerp(0.14, 0.97, share), 0.045 + 0.145 * std::sin(pi * share * (0.9 + 0.05 * share)),
            std::lerp(268.0, 465.0, share * (0.55 + 0.45 * share))};
}

Oklch diverging(double share) {
    const double size = std::abs(2 * share - 1);
    return {std::lerp(0.985, 0.36, size), 0.165 * std::sin(0.7 * pi * size),
            share < 0.5 ? std::lerp(228.0, 265.0, size) : std::lerp(55.0, 18.0, size)};
}

constexpr int table_steps = 1024;
using Table = std::array<Colour, table_steps + 1>;

Table tabulate(Oklch (*path)(double)) {
    Table table;
    for (int i = 0; i <= table_steps; ++i) table[i] = to_srgb(path(double(i) / table_steps));
    return table;
}

}  // namespace

Colour colour_of(ColourMap map, double share) {
    static const Table one_way = tabulate(sequential), two_ways = tabulate(diverging);
    const long index = share > 0 ? std::lround(std::min(share, 1.0) * table_steps) : 0;
    if (map == ColourMap::diverging) return two_ways[index];
    return one_way[map == ColourMap::reversed ? table_steps - index : index];
}

Colour line_colour(std::size_t index) {
    // Neighbours differ in lightness as well as hue, for the colour-blind.
    constexpr std::array<Oklch, distinct_line_colours> colours{{{0.50, 0.16, 255},
                                                                {0.68, 0.18, 45},
                                                                {0.60, 0.13, 165},
                                                                {0.47, 0.19, 345},
                                                                {0.78, 0.16, 90},
                                                                {0.74, 0.12, 225},
                                                                {0.40, 0.07, 60},
                                                                {0.72, 0.14, 310}}};
    return to_srgb(colours[index % colours.size()]);
}

Colour for_dark_background(Colour colour) {
    constexpr float greyest = 0.1f, min_luma = 0.6f;
    const float luma = 0.299f * colour[0] + 0.587f * colour[1] + 0.114f * colour[2];
    const bool is_grey = std::ranges::max(colour) - std::ranges::min(colour) < greyest;
    const float wanted = is_grey ? std::lerp(1.0f, 0.2f, luma) : std::max(luma, min_luma);
    for (float& channel : colour) channel = std::clamp(channel + wanted - luma, 0.0f, 1.0f);
    return colour;
}

}  // namespace trine::plots

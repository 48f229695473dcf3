// Plots with labelled axes, and figures made of them. All text is as lettering.h describes.
#pragma once

#include <optional>

#include "engine/plots/axis.h"
#include "engine/plots/canvas.h"

namespace trine::plots {

struct Line {
    std::string name;  ///< for the legend, if it has one
    Colour colour;
    std::vector<double> x, y;
    double weight = 1;  ///< thickness, as a multiple of the default
};

/// Values at the centres of a grid's cells.
struct Map {
    int columns = 0, rows = 0;
    Range x, y;                  ///< to the cells' outer edges
    std::vector<double> values;  ///< [row, column], from the lowest y. A NaN is left blank
    Axis scale;                  ///< of the colour bar
    ColourMap colours = ColourMap::sequential;
};

/// Text that stands just above a point.
struct Label {
    std::string text;
    double x, y;
};

struct Plot {
    std::string title;
    Axis x, y;
    bool equal_aspect = false;  ///< equal aspect: whether a unit has the same length on both axes
    std::optional<Map> map;
    std::vector<Line> lines;       ///< over the map
    std::vector<Label> labels;     ///< a label that would overlap an earlier one is left out
    std::optional<double> cursor;  ///< an x to mark
};

struct Figure {
    std::string title, remark;  ///< at the top left and the top right
    std::vector<Plot> plots;    ///< in rows
};

/// Fills the canvas. The layout depends on the plots' types and shapes and not on their values, so it is stable in a
/// video.
void draw(const Figure& figure, Canvas& canvas);

/// Fills the canvas with plots side by side, on `dark_background`. Labels have at most `largest_em` pixels per em.
void draw_row(std::span<const Plot> plots, Canvas& canvas, double largest_em);

}  // namespace trine::plots

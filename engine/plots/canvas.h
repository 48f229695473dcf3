// Lines, boxes and text on pixels. The top left pixel reaches from (0, 0) to (1, 1).
#pragma once

#include <span>
#include <string_view>

#include "engine/plots/colour.h"

namespace trine::plots {

struct Point {
    double x, y;
};

struct Box {
    int left, top, right, bottom;

    [[nodiscard]] int width() const { return right - left; }
    [[nodiscard]] int height() const { return bottom - top; }
    [[nodiscard]] Point centre() const { return {0.5 * (left + right), 0.5 * (top + bottom)}; }
};

enum class Align { start, middle, end };

struct Type {
    float size;  ///< pixels per em
    Colour colour;
    Align align = Align::middle;
    bool upward = false;
};

/// Drawing is clipped to its bounds.
class Canvas {
public:
    /// Draws on `rgba`, which is [height, width, 4].
    Canvas(std::span<float> rgba, int width, int height) : rgba_(rgba), bounds_{0, 0, width, height} {}

    [[nodiscard]] const Box& bounds() const { return bounds_; }

    void blend(int x, int y, const Colour& colour, float coverage = 1);
    void fill(const Box& box, const Colour& colour);
    /// Just outside the box.
    void outline(const Box& box, int thickness, const Colour& colour);
    /// An antialiased polyline, clipped to `clip`. A point that is not finite makes a gap.
    void stroke(std::span<const Point> points, double thickness, const Colour& colour, const Box& clip);
    /// `anchor` is at half the height of the capitals. lettering.h describes the markup.
    void write(std::string_view text, Point anchor, const Type& type);

private:
    std::span<float> rgba_;
    Box bounds_;
};

}  // namespace trine::plots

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
    float size;  ///< pixels to an em
    Colour colour;
    Align align = Align::middle;
    bool upward = false;
};

/// What falls outside it is left out.
class Canvas {
public:
    /// Draws on `rgba`, which is [height, width, 4].
    Canvas(std::span<float> rgba, int width, int height) : rgba_(rgba), bounds_{0, 0, width, height} {}

    [[nodiscard]] const Box& bounds() const { return bounds_; }

    void blend(int x, int y, const Colour& colour, float coverage = 1);
    void fill(const Box& box, const Colour& colour);
    /// Just outside the box.
    void outline(const Box& box, int thickness, const Colour& colour);
    /// A smooth line through the points, within `clip`. A point that is not finite breaks it.
    void stroke(std::span<const Point> points, double thickness, const Colour& colour, const Box& clip);
    /// `anchor` is halfway up the capitals. lettering.h describes the text.
    void write(std::string_view text, Point anchor, const Type& type);

private:
    std::span<float> rgba_;
    Box bounds_;
};

}  // namespace trine::plots

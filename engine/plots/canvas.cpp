#include "engine/plots/canvas.h"

#include <algorithm>
#include <cmath>

#include "engine/plots/lettering.h"

#include "foundation/assert.h"

namespace trine::plots {
namespace {

bool is_finite(const Point& point) { return std::isfinite(point.x) && std::isfinite(point.y); }

/// Min-max decimation: consecutive points within a fraction of a pixel's width are replaced by their first, last and
/// extremes.
std::vector<Point> thinned(std::span<const Point> points) {
    constexpr double sliver = 0.25;
    constexpr std::ptrdiff_t kept = 4;
    std::vector<Point> few;
    for (auto first = points.begin(); first != points.end();) {
        const auto is_apart = [&](const Point& point) {
            return !is_finite(*first) || !is_finite(point) || std::abs(point.x - first->x) > sliver;
        };
        const auto end = std::find_if(first + 1, points.end(), is_apart);
        if (end - first <= kept) {
            few.insert(few.end(), first, end);
        } else {
            const auto [top, bottom] = std::minmax_element(first, end, [](Point a, Point b) { return a.y < b.y; });
            few.insert(few.end(), {*first, *std::min(top, bottom), *std::max(top, bottom), *(end - 1)});
        }
        first = end;
    }
    return few;
}

double distance_to_segment(Point point, Point from, Point to) {
    const double dx = to.x - from.x, dy = to.y - from.y, x = point.x - from.x, y = point.y - from.y;
    const double squared = dx * dx + dy * dy;
    const double along = squared > 0 ? std::clamp((x * dx + y * dy) / squared, 0.0, 1.0) : 0;
    return std::sqrt((x - along * dx) * (x - along * dx) + (y - along * dy) * (y - along * dy));
}

Box around(Point a, Point b, double margin, const Box& clip) {
    const auto column = [&](double x) { return int(std::clamp<double>(x, clip.left, clip.right)); };
    const auto row = [&](double y) { return int(std::clamp<double>(y, clip.top, clip.bottom)); };
    return {column(std::min(a.x, b.x) - margin), row(std::min(a.y, b.y) - margin),
            column(std::max(a.x, b.x) + margin + 1), row(std::max(a.y, b.y) + margin + 1)};
}

}  // namespace

void Canvas::blend(int x, int y, const Colour& colour, float coverage) {
    TRINE_ASSERT(rgba_.size() >= std::size_t{4} * bounds_.width() * bounds_.height());
    if (x < 0 || y < 0 || x >= bounds_.right || y >= bounds_.bottom) return;
    float* pixel = &rgba_[4 * (std::size_t(y) * bounds_.right + x)];
    for (int channel = 0; channel < 3; ++channel)
        pixel[channel] = (1 - coverage) * pixel[channel] + coverage * colour[channel];
    pixel[3] = 1;
}

void Canvas::fill(const Box& box, const Colour& colour) {
    for (int y = box.top; y < box.bottom; ++y) {
        for (int x = box.left; x < box.right; ++x) blend(x, y, colour);
    }
}

void Canvas::outline(const Box& box, int thickness, const Colour& colour) {
    const Box outer{box.left - thickness, box.top - thickness, box.right + thickness, box.bottom + thickness};
    fill({outer.left, outer.top, outer.right, box.top}, colour);
    fill({outer.left, box.bottom, outer.right, outer.bottom}, colour);
    fill({outer.left, box.top, box.left, box.bottom}, colour);
    fill({box.right, box.top, outer.right, box.bottom}, colour);
}

void Canvas::stroke(std::span<const Point> points, double thickness, const Colour& colour, const Box& clip) {
    if (clip.width() <= 0 || clip.height() <= 0) return;
    // Each pixel is blended once, so that joints are no darker than the rest.
    std::vector<float> coverage(std::size_t(clip.width()) * clip.height());
    const std::vector<Point> path = thinned(points);
    const double reach = 0.5 * (thickness + 1);
    for (std::size_t i = 0; i < path.size(); ++i) {
        if (!is_finite(path[i])) continue;
        const Point from = path[i], to = i + 1 < path.size() && is_finite(path[i + 1]) ? path[i + 1] : from;
        const Box near = around(from, to, reach, clip);
        for (int y = near.top; y < near.bottom; ++y) {
            for (int x = near.left; x < near.right; ++x) {
                float& covered = coverage[std::size_t(y - clip.top) * clip.width() + (x - clip.left)];
                covered = std::max(covered, float(reach - distance_to_segment({x + 0.5, y + 0.5}, from, to)));
            }
        }
    }
    for (int i = 0; i < std::ssize(coverage); ++i) {
        if (coverage[i] == 0) continue;
        blend(clip.left + i % clip.width(), clip.top + i / clip.width(), colour, std::min(coverage[i], 1.0f));
    }
}

void Canvas::write(std::string_view text, Point anchor, const Type& type) {
    const double before = 0.5 * int(type.align) * width_of(text, type.size), below = 0.5 * capital_height * type.size;
    const int x = int(std::lround(anchor.x + (type.upward ? below : -before)));
    const int y = int(std::lround(anchor.y + (type.upward ? before : below)));
    for (const Dot& dot : letter(text, type.size)) {
        type.upward ? blend(x + dot.row, y - 1 - dot.column, type.colour, dot.coverage)
                    : blend(x + dot.column, y + dot.row, type.colour, dot.coverage);
    }
}

}  // namespace trine::plots

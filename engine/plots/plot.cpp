#include "engine/plots/plot.h"

#include <algorithm>
#include <cmath>

#include "engine/plots/lettering.h"
#include "engine/plots/map.h"
#include "foundation/rounding.h"

namespace trine::plots {
namespace {

struct Inks {
    Colour paper, ink, pencil, ruling;
    bool dark = false;
};

constexpr Inks on_white{{1, 1, 1}, {0.13f, 0.14f, 0.16f}, {0.42f, 0.44f, 0.47f}, {0.91f, 0.92f, 0.93f}};
constexpr Inks on_night{dark_background, {0.78f, 0.8f, 0.84f}, {0.6f, 0.63f, 0.68f}, {0.17f, 0.18f, 0.21f}, true};

// Lengths are in ems of the labels, which grow with the picture.
constexpr double left_margin = 4.6, right_margin = 1.3, bottom_margin = 3.5, row_height = 1.35;
constexpr double bar_gap = 0.6, bar_width = 0.75, bar_margin = 5.9, label_offset = 3.6, usual_tick_width = 2.2;
constexpr double tick_length = 0.32, tick_gap = 0.6, tick_size = 0.88, text_pitch_across = 3.6, text_pitch_up = 1.7;
constexpr double swatch_length = 1.2, swatch_gap = 0.35, legend_gap = 1;
constexpr double line_thickness = 0.11, hairline = 0.055, heading_size = 1.15, heading_height = 2.2;

constexpr double usual_aspect = 1.5;
constexpr Point ems_in_picture{56, 34}, min_ems_in_plot{25, 14};

enum class Side { left, right };

class PlotPainter {
public:
    PlotPainter(const Plot& plot, Canvas& canvas, double em, const Inks& inks)
        : plot_(plot), canvas_(canvas), em_(em), inks_(inks) {}

    void paint(const Box& cell, bool leave_room_for_bar) {
        frame_ = {cell.left + pixels(left_margin), cell.top,
                  cell.right - pixels(leave_room_for_bar ? bar_margin : right_margin),
                  cell.bottom - pixels(bottom_margin)};
        const std::vector<Point> legend = place_legend();
        const double rows_above = std::max(legend.empty() ? 0 : legend.back().y + 1, plot_.title.empty() ? 0.0 : 1.0);
        frame_.top += pixels(0.6 + row_height * rows_above);
        frame_.left += overhang(rule_upward(plot_.y));
        if (plot_.map) frame_.right -= overhang(rule_upward(plot_.map->scale));
        if (plot_.equal_aspect) keep_shape();
        if (frame_.width() <= 0 || frame_.height() <= 0) return;

        const AxisTicks across = rule(plot_.x, frame_.width() / (text_pitch_across * em_));
        const AxisTicks up = rule_upward(plot_.y);
        plot_.map ? paint_map(plot_, frame_, canvas_) : paint_grid(across, up);
        paint_lines();
        paint_labels();
        canvas_.outline(frame_, thin(), inks_.ink);
        paint_ruler_below(across);
        paint_ruler_beside(up, Side::left, frame_.left);
        if (plot_.map) paint_colour_bar(*plot_.map);
        paint_heading(legend, frame_.top - em_ * row_height * (rows_above - 0.3));
    }

private:
    [[nodiscard]] int pixels(double ems) const { return int(std::lround(ems * em_)); }
    [[nodiscard]] Colour pen_of(const Line& line) const {
        return inks_.dark ? for_dark_background(line.colour) : line.colour;
    }
    [[nodiscard]] int thin() const { return std::max(1, pixels(hairline)); }
    [[nodiscard]] Type small(Align align) const { return {float(tick_size * em_), inks_.ink, align}; }
    [[nodiscard]] double x_at(double share) const { return frame_.left + share * frame_.width(); }
    [[nodiscard]] double y_at(double share) const { return frame_.bottom - share * frame_.height(); }
    /// The first pixel of a thin line that is centred there.
    [[nodiscard]] int snap(double place) const { return int(std::lround(place - 0.5 * thin())); }
    [[nodiscard]] int length_of(const Tick& tick) const { return pixels(tick_length * (tick.text.empty() ? 0.6 : 1)); }
    [[nodiscard]] AxisTicks rule_upward(const Axis& axis) const {
        return rule(axis, frame_.height() / (text_pitch_up * em_));
    }

    /// How many pixels wider than the margin the labels of a vertical axis are.
    [[nodiscard]] int overhang(const AxisTicks& ruler) const {
        double widest = 0;
        for (const Tick& tick : ruler.ticks) widest = std::max<double>(widest, width_of(tick.text, tick_size));
        return pixels(std::max(0.0, widest - usual_tick_width));
    }

    /// Each legend entry's offset from the left in pixels, and its row. The legend follows the title, above the data.
    [[nodiscard]] std::vector<Point> place_legend() const {
        std::vector<Point> places;
        Point next{plot_.title.empty() ? 0 : width_of(plot_.title, float(em_)) + legend_gap * em_, 0};
        for (const Line& line : plot_.lines) {
            if (line.name.empty()) continue;
            const double width = (swatch_length + swatch_gap) * em_ + width_of(line.name, float(tick_size * em_));
            if (next.x > 0 && next.x + width > frame_.width()) next = {0, next.y + 1};
            places.push_back(next);
            next.x += width + legend_gap * em_;
        }
        return places;
    }

    void keep_shape() {
        const double aspect = plot_.x.range.size() / plot_.y.range.size();
        const int width = int(std::min<double>(frame_.width(), frame_.height() * aspect)), height = int(width / aspect);
        const int left = frame_.left + (frame_.width() - width) / 2, top = frame_.top + (frame_.height() - height) / 2;
        frame_ = {left, top, left + width, top + height};
    }

    void paint_grid(const AxisTicks& across, const AxisTicks& up) {
        for (const Tick& tick : across.ticks) {
            const int x = snap(x_at(tick.share));
            if (!tick.text.empty()) canvas_.fill({x, frame_.top, x + thin(), frame_.bottom}, inks_.ruling);
        }
        for (const Tick& tick : up.ticks) {
            const int y = snap(y_at(tick.share));
            if (!tick.text.empty()) canvas_.fill({frame_.left, y, frame_.right, y + thin()}, inks_.ruling);
        }
    }

    void paint_lines() {
        for (const Line& line : plot_.lines) {
            std::vector<Point> points(line.x.size());
            for (std::size_t i = 0; i < points.size(); ++i)
                points[i] = {x_at(plot_.x.share(line.x[i])), y_at(plot_.y.share(line.y[i]))};
            canvas_.stroke(points, line.weight * line_thickness * em_, pen_of(line), frame_);
        }
        if (!plot_.cursor) return;
        const double x = x_at(plot_.x.share(*plot_.cursor));
        canvas_.stroke(std::array{Point{x, y_at(0)}, Point{x, y_at(1)}}, thin(), inks_.pencil, frame_);
    }

    void paint_labels() {
        const Type type = small(Align::middle);
        std::vector<Point> taken;
        for (const Label& label : plot_.labels) {
            Point at{x_at(plot_.x.share(label.x)), y_at(plot_.y.share(label.y)) - 0.7 * type.size};
            const auto touches = [&](Point other) {
                return std::abs(other.x - at.x) < width_of(label.text, type.size) &&
                       std::abs(other.y - at.y) < type.size;
            };
            if (const auto other = std::ranges::find_if(taken, touches); other != taken.end())
                at.y = other->y - 1.01 * type.size;
            if (at.y < frame_.top || std::ranges::any_of(taken, touches)) continue;
            canvas_.write(label.text, at, type);
            taken.push_back(at);
        }
    }

    void paint_ruler_below(const AxisTicks& ruler) {
        for (const Tick& tick : ruler.ticks) {
            const int x = snap(x_at(tick.share));
            canvas_.fill({x, frame_.bottom, x + thin(), frame_.bottom + length_of(tick)}, inks_.ink);
            canvas_.write(tick.text, {x_at(tick.share), frame_.bottom + em_ * (tick_gap + 0.4)}, small(Align::middle));
        }
        canvas_.write(ruler.label, {frame_.centre().x, frame_.bottom + em_ * (tick_gap + 1.7)},
                      {float(em_), inks_.ink});
    }

    void paint_ruler_beside(const AxisTicks& ruler, Side side, int edge) {
        const int outward = side == Side::left ? -1 : 1;
        for (const Tick& tick : ruler.ticks) {
            const int y = snap(y_at(tick.share)), tip = edge + outward * length_of(tick);
            canvas_.fill({std::min(edge, tip), y, std::max(edge, tip), y + thin()}, inks_.ink);
            canvas_.write(tick.text, {edge + outward * tick_gap * em_, y_at(tick.share)},
                          small(side == Side::left ? Align::end : Align::start));
        }
        const double room = frame_.height() + 2 * em_, wanted = width_of(ruler.label, float(em_));
        canvas_.write(ruler.label, {edge + outward * (label_offset * em_ + overhang(ruler)), frame_.centre().y},
                      {.size = float(em_ * std::min(1.0, room / wanted)), .colour = inks_.ink, .upward = true});
    }

    void paint_colour_bar(const Map& map) {
        const Box bar{frame_.right + pixels(bar_gap), frame_.top, frame_.right + pixels(bar_gap + bar_width),
                      frame_.bottom};
        for (int y = bar.top; y < bar.bottom; ++y) {
            canvas_.fill({bar.left, y, bar.right, y + 1},
                         colour_of(map.colours, (bar.bottom - y - 0.5) / bar.height()));
        }
        canvas_.outline(bar, thin(), inks_.ink);
        paint_ruler_beside(rule_upward(map.scale), Side::right, bar.right);

        const auto [least, most] = range_of(map.values);
        if (most > map.scale.range.upper) paint_point(bar, bar.top - thin() - 1, -1, colour_of(map.colours, 1));
        if (least < map.scale.range.lower && !map.scale.logarithmic)
            paint_point(bar, bar.bottom + thin(), 1, colour_of(map.colours, 0));
    }

    /// A pointed end says that some values lie beyond the colour bar.
    void paint_point(const Box& bar, int first_row, int direction, const Colour& colour) {
        for (int row = 0; 2 * row < bar.width() + 2 * thin(); ++row) {
            const int y = first_row + direction * row;
            canvas_.fill({bar.left + row - thin(), y, bar.right - row + thin(), y + 1}, inks_.ink);
            canvas_.fill({bar.left + row, y, bar.right - row, y + 1}, colour);
        }
    }

    void paint_heading(const std::vector<Point>& legend, double first_row) {
        canvas_.write(plot_.title, {x_at(0), first_row}, {float(em_), inks_.ink, Align::start});
        auto place = legend.begin();
        for (const Line& line : plot_.lines) {
            if (line.name.empty()) continue;
            const Point from{frame_.left + place->x, first_row + place->y * row_height * em_};
            const Point to{from.x + swatch_length * em_, from.y};
            const Box around{int(from.x - em_), int(from.y - em_), int(to.x + em_), int(to.y + em_)};
            canvas_.stroke(std::array{from, to}, (line.weight + 0.5) * line_thickness * em_, pen_of(line), around);
            canvas_.write(line.name, {to.x + swatch_gap * em_, to.y}, small(Align::start));
            ++place;
        }
    }

    const Plot& plot_;
    Canvas& canvas_;
    double em_;
    const Inks& inks_;
    Box frame_{};  ///< the data area
};

struct Layout {
    int columns = 1, rows = 1;
    double em = 0;
};

Layout arrange(std::size_t plots, int columns, const Box& page, double largest_em) {
    const int rows = int(divide_up(plots, columns));
    return {columns, rows,
            std::min({largest_em, page.width() / (columns * min_ems_in_plot.x),
                      page.height() / (rows * min_ems_in_plot.y)})};
}

/// The area that the data would have if each plot kept the shape that suits it.
double useful_area(const std::vector<Plot>& plots, const Layout& layout, const Box& page) {
    double area = 0;
    for (const Plot& plot : plots) {
        const double aspect = plot.equal_aspect ? plot.x.range.size() / plot.y.range.size() : usual_aspect;
        const double width =
            double(page.width()) / layout.columns - layout.em * (left_margin + (plot.map ? bar_margin : right_margin));
        const double height = double(page.height()) / layout.rows - layout.em * (bottom_margin + row_height);
        area += std::pow(std::min(width, height * aspect), 2) / aspect;
    }
    return area;
}

Layout best_layout(const std::vector<Plot>& plots, const Box& page, double largest_em) {
    Layout best = arrange(plots.size(), 1, page, largest_em);
    for (int columns = 2; columns <= std::ssize(plots); ++columns) {
        const Layout layout = arrange(plots.size(), columns, page, largest_em);
        if (useful_area(plots, layout, page) > useful_area(plots, best, page)) best = layout;
    }
    return best;
}

}  // namespace

void draw(const Figure& figure, Canvas& canvas) {
    const Box whole = canvas.bounds();
    const double em = std::min(whole.width() / ems_in_picture.x, whole.height() / ems_in_picture.y);
    const double heading = 0.6 * heading_height * em;
    canvas.fill(whole, on_white.paper);
    canvas.write(figure.title, {em, heading}, {float(heading_size * em), on_white.ink, Align::start});
    canvas.write(figure.remark, {whole.right - em, heading}, {float(heading_size * em), on_white.pencil, Align::end});
    if (figure.plots.empty()) return;

    const Box page{int(em / 3), int(heading_height * em), whole.right - int(em / 3), whole.bottom};
    const Layout layout = best_layout(figure.plots, page, em);
    const auto edge = [](int start, int length, int index, int count) { return start + length * index / count; };
    for (int i = 0; i < std::ssize(figure.plots); ++i) {
        const int column = i % layout.columns, row = i / layout.columns;
        bool column_has_map =
            false;  // if so, all its plots leave room for a colour bar, so that their right edges align
        for (int j = column; j < std::ssize(figure.plots); j += layout.columns)
            column_has_map = column_has_map || figure.plots[j].map;
        const Box cell{edge(page.left, page.width(), column, layout.columns),
                       edge(page.top, page.height(), row, layout.rows),
                       edge(page.left, page.width(), column + 1, layout.columns),
                       edge(page.top, page.height(), row + 1, layout.rows)};
        PlotPainter(figure.plots[i], canvas, layout.em, on_white).paint(cell, column_has_map);
    }
}

void draw_row(std::span<const Plot> plots, Canvas& canvas, double largest_em) {
    const Box page = canvas.bounds();
    canvas.fill(page, on_night.paper);
    if (plots.empty()) return;
    const int count = int(plots.size());
    const double em = arrange(count, count, page, largest_em).em;
    for (int i = 0; i < count; ++i) {
        const Box cell{page.right * i / count, int(em / 2), page.right * (i + 1) / count, page.bottom};
        PlotPainter(plots[i], canvas, em, on_night).paint(cell, plots[i].map.has_value());
    }
}

}  // namespace trine::plots

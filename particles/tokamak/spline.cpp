#include "particles/tokamak/spline.h"

#include <algorithm>
#include <cmath>

#include "foundation/assert.h"

namespace trine::tokamak {
namespace {

/// With knots a unit apart, second derivatives satisfy m[i-1] + 4 m[i] + m[i+1] = 6 (y[i-1] - 2 y[i] + y[i+1]).
/// Not-a-knot ends make m linear over the first three knots and the last three.
std::vector<double> second_derivatives(std::span<const double> y) {
    TRINE_ASSERT(y.size() >= 4);
    const int last = int(y.size()) - 1;
    const auto second_difference = [&](int i) { return y[i - 1] - 2 * y[i] + y[i + 1]; };
    std::vector<double> m(y.size()), coupling(y.size());
    m[1] = second_difference(1);
    m[last - 1] = second_difference(last - 1);
    for (int i = 2; i < last - 1; ++i) {
        coupling[i] = 1 / (4 - coupling[i - 1]);
        m[i] = (6 * second_difference(i) - m[i - 1]) * coupling[i];
    }
    for (int i = last - 2; i > 1; --i) m[i] -= coupling[i] * m[i + 1];
    m[0] = 2 * m[1] - m[2];
    m[last] = 2 * m[last - 1] - m[last - 2];
    return m;
}

std::vector<Cubic> interpolate(std::span<const double> y) {
    const std::vector<double> m = second_derivatives(y);
    std::vector<Cubic> pieces(y.size() - 1);
    for (std::size_t i = 0; i < pieces.size(); ++i)
        pieces[i] = {y[i], y[i + 1] - y[i] - (2 * m[i] + m[i + 1]) / 6, m[i] / 2, (m[i + 1] - m[i]) / 6};
    return pieces;
}

struct Position {
    int piece;
    double t;
};

Position locate(const Knots& knots, double x) {
    const double along = (x - knots.first) / knots.spacing();
    const int piece = along > 0 ? int(std::min(along, knots.count - 2.0)) : 0;
    return {piece, along - piece};
}

double value_at(const Cubic& c, double t) { return c[0] + t * (c[1] + t * (c[2] + t * c[3])); }
double slope_at(const Cubic& c, double t) { return c[1] + t * (2 * c[2] + 3 * t * c[3]); }
double second_derivative_at(const Cubic& c, double t) { return 2 * c[2] + 6 * t * c[3]; }

}  // namespace

Spline::Spline(Knots knots, std::span<const double> values) : knots_(knots), pieces_(interpolate(values)) {}

double Spline::operator()(double x) const {
    const auto [piece, t] = locate(knots_, x);
    return value_at(pieces_[piece], t);
}

double Spline::slope(double x) const {
    const auto [piece, t] = locate(knots_, x);
    return slope_at(pieces_[piece], t) / knots_.spacing();
}

// Interpolation is linear in the values. So each row is interpolated along x, and then each coefficient along y.
BicubicSpline::BicubicSpline(Knots x, Knots y, std::span<const double> values)
    : x_(x), y_(y), patches_(std::size_t(x.count - 1) * (y.count - 1)) {
    TRINE_ASSERT(values.size() == std::size_t(x.count) * y.count);
    std::vector<std::vector<Cubic>> rows;
    for (int j = 0; j < y.count; ++j) rows.push_back(interpolate(values.subspan(std::size_t(j) * x.count, x.count)));

    std::vector<double> column(y.count);
    for (int i = 0; i < x.count - 1; ++i) {
        for (int x_power = 0; x_power < 4; ++x_power) {
            for (int j = 0; j < y.count; ++j) column[j] = rows[j][i][x_power];
            const std::vector<Cubic> pieces = interpolate(column);
            for (int j = 0; j < y.count - 1; ++j) {
                Patch& patch = patches_[std::size_t(j) * (x.count - 1) + i];
                for (int y_power = 0; y_power < 4; ++y_power) patch[y_power][x_power] = pieces[j][y_power];
            }
        }
    }
}

BicubicSpline::Jet BicubicSpline::operator()(double x, double y) const {
    const auto [i, s] = locate(x_, x);
    const auto [j, t] = locate(y_, y);
    const Patch& patch = patches_[std::size_t(j) * (x_.count - 1) + i];
    Cubic value, slope, second;
    for (int power = 0; power < 4; ++power) {
        value[power] = value_at(patch[power], s);
        slope[power] = slope_at(patch[power], s);
        second[power] = second_derivative_at(patch[power], s);
    }
    const double per_x = 1 / x_.spacing(), per_y = 1 / y_.spacing();
    return {.value = value_at(value, t),
            .x = value_at(slope, t) * per_x,
            .y = slope_at(value, t) * per_y,
            .xx = value_at(second, t) * per_x * per_x,
            .xy = slope_at(slope, t) * per_x * per_y,
            .yy = second_derivative_at(value, t) * per_y * per_y};
}

}  // namespace trine::tokamak

// Interpolating cubic splines on even grids, with not-a-knot ends. Beyond the grid, the last piece goes on.
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <vector>

namespace trine::tokamak {

/// Evenly spaced knots, of which there are at least four.
struct Knots {
    double first = 0, last = 1;
    int count = 0;

    [[nodiscard]] double spacing() const { return (last - first) / (count - 1); }
    [[nodiscard]] double at(int i) const { return first + i * spacing(); }
};

/// The coefficients of 1, t, t^2 and t^3, where t runs from 0 to 1 between two knots.
using Cubic = std::array<double, 4>;

class Spline {
public:
    Spline() = default;
    Spline(Knots knots, std::span<const double> values);
    template <std::invocable<double> Function>
    static Spline of(Knots knots, Function function) {
        std::vector<double> values(knots.count);
        for (int i = 0; i < knots.count; ++i) values[i] = function(knots.at(i));
        return {knots, values};
    }

    double operator()(double x) const;
    [[nodiscard]] double slope(double x) const;

    [[nodiscard]] const Knots& knots() const { return knots_; }
    [[nodiscard]] const std::vector<Cubic>& pieces() const { return pieces_; }

private:
    Knots knots_;
    std::vector<Cubic> pieces_;
};

class BicubicSpline {
public:
    /// A value and its derivatives.
    struct Jet {
        double value, x, y, xx, xy, yy;
    };
    /// A cubic in x for each power of y.
    using Patch = std::array<Cubic, 4>;

    BicubicSpline() = default;
    /// x varies fastest, in the values and the patches.
    BicubicSpline(Knots x, Knots y, std::span<const double> values);

    Jet operator()(double x, double y) const;

    [[nodiscard]] const Knots& x() const { return x_; }
    [[nodiscard]] const Knots& y() const { return y_; }
    [[nodiscard]] const std::vector<Patch>& patches() const { return patches_; }

private:
    Knots x_, y_;
    std::vector<Patch> patches_;
};

}  // namespace trine::tokamak

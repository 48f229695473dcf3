#include "tests/particles/geqdsk_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace trine::test {
namespace {

using tokamak::Knots, tokamak::Outline;

constexpr double mu_0 = 2e-7 * tokamak::full_turn;

std::string array_text(const std::vector<double>& values, const GeqdskStyle& style) {
    std::string text;
    for (std::size_t i = 0; i < values.size(); ++i) {
        text += fmt::format(fmt::runtime(style.number), values[i]);
        if ((i + 1) % style.per_line == 0 || i + 1 == values.size()) text += '\n';
    }
    return text;
}

std::string outline_text(const Outline& outline, const GeqdskStyle& style) {
    std::vector<double> values;
    for (const PoloidalPoint point : outline) {
        values.push_back(point.R * style.metres);
        values.push_back(point.Z * style.metres);
    }
    return array_text(values, style);
}

Outline closed(Outline outline) {
    if (!outline.empty()) outline.push_back(outline.front());
    return outline;
}

}  // namespace

std::string geqdsk_text(const tokamak::Equilibrium& equilibrium, const GeqdskStyle& style) {
    const double metres = style.metres, F_unit = style.tesla * metres, flux_unit = style.flux_factor * F_unit * metres;
    const Knots R = {equilibrium.flux.x().first, equilibrium.flux.x().last, style.columns};
    const Knots Z = {equilibrium.flux.y().first, equilibrium.flux.y().last, style.rows};
    const Outline edge = trace_boundary(equilibrium, 128);
    const double current = style.current_factor * enclosed_current(equilibrium, edge) * F_unit / mu_0;

    std::vector<double> F, FF_slope, q, psi;
    for (int i = 0; i < style.columns; ++i) {
        const double x = i / (style.columns - 1.0);
        F.push_back(equilibrium.toroidal(x) * F_unit);
        FF_slope.push_back(F.back() * equilibrium.toroidal.slope(x) * F_unit / (equilibrium.edge_flux * flux_unit));
        q.push_back(style.q_factor * std::abs(equilibrium.safety_factor(std::clamp(x, 1e-4, 0.995))));
    }
    for (int j = 0; j < Z.count; ++j) {
        for (int i = 0; i < R.count; ++i)
            psi.push_back(style.axis_flux + equilibrium.flux(R.at(i), Z.at(j)).value * flux_unit);
    }

    const double axis_R = equilibrium.axis.R * metres, axis_Z = equilibrium.axis.Z * metres;
    const double inner = style.axis_flux, outer = inner + equilibrium.edge_flux * flux_unit;
    const auto [first, second] = style.swaps_fluxes ? std::pair(outer, inner) : std::pair(inner, outer);
    const std::vector<double> zeros(style.columns);
    const std::vector<std::vector<double>> header = {{(R.last - R.first) * metres, (Z.last - Z.first) * metres, metres,
                                                      R.first * metres, (Z.first + Z.last) / 2 * metres},
                                                     {axis_R, axis_Z, first, second, F.back() / metres},
                                                     {current, inner, 0, axis_R, 0},
                                                     {axis_Z, 0, outer, 0, 0}};

    std::string text = fmt::format("{:<48}{:4}{:4}{:4}\n", "  TRINE", 0, R.count, Z.count);
    for (const std::vector<double>& row : header) text += array_text(row, style);
    for (const std::vector<double>& array : {F, zeros, FF_slope, zeros, psi, q}) text += array_text(array, style);
    const Outline boundary = style.boundary.value_or(closed(edge));
    const Outline limiter = style.limiter.value_or(closed(equilibrium.wall));
    text += fmt::format("{:5}{:5}\n", boundary.size(), limiter.size());
    return text + outline_text(boundary, style) + outline_text(limiter, style);
}

}  // namespace trine::test

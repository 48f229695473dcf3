#include "particles/tokamak/equilibrium.h"

#include <algorithm>
#include <cmath>

#include "foundation/error.h"

namespace trine::tokamak {
namespace {

bool on_grid(const BicubicSpline& flux, PoloidalPoint at) {
    return at.R >= flux.x().first && at.R <= flux.x().last && at.Z >= flux.y().first && at.Z <= flux.y().last;
}

/// psi(r) from d psi/dr = r / (q sqrt(1 - r^2)), by Simpson's rule.
Spline circular_flux(double minor_radius, const std::function<double(double)>& q) {
    const Knots knots{0, minor_radius, 513};
    const auto slope = [&](double r) { return r / (q(r / minor_radius) * std::sqrt(1 - r * r)); };
    std::vector<double> flux(knots.count);
    for (int i = 1; i < knots.count; ++i) {
        const double from = knots.at(i - 1), to = std::min(knots.at(i), minor_radius);
        flux[i] = flux[i - 1] + (to - from) / 6 * (slope(from) + 4 * slope((from + to) / 2) + slope(to));
    }
    return {knots, flux};
}

}  // namespace

std::array<double, 3> Equilibrium::field(PoloidalPoint at) const {
    const BicubicSpline::Jet psi = flux(at.R, at.Z);
    return {-psi.y / at.R, toroidal(std::clamp(psi.value / edge_flux, 0.0, 1.0)) / at.R, psi.x / at.R};
}

double Equilibrium::field_strength(PoloidalPoint at) const {
    const auto [radial, around, vertical] = field(at);
    return std::sqrt(radial * radial + around * around + vertical * vertical);
}

PoloidalPoint Equilibrium::along_ray(double angle, double distance) const {
    return {axis.R + distance * std::cos(angle), axis.Z + distance * std::sin(angle)};
}

// Marches out a cell at a time, and then closes in by Newton's method, kept within the bracket.
double Equilibrium::distance_to(double normalised, double angle, double beyond) const {
    constexpr int max_iterations = 60;
    constexpr double tolerance = 1e-12;
    const double cosine = std::cos(angle), sine = std::sin(angle);
    const double stride = std::min(flux.x().spacing(), flux.y().spacing());
    const auto point = [&](double distance) -> PoloidalPoint {
        return {axis.R + distance * cosine, axis.Z + distance * sine};
    };

    double inside = beyond, outside = beyond + stride;
    for (double highest = normalised_flux(point(inside));; inside = outside, outside += stride) {
        const double here = normalised_flux(point(outside));
        if (here >= normalised) break;
        if (!on_grid(flux, point(outside)) || !(here > highest)) {
            throw input_error(
                "the surface at normalised flux {:.3g} does not close: {:.0f} degrees around the axis, {}", normalised,
                angle / full_turn * 360, here > highest ? "it leaves the grid" : "the flux turns back before it");
        }
        highest = here;
    }

    double distance = (inside + outside) / 2;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        const PoloidalPoint at = point(distance);
        const BicubicSpline::Jet psi = flux(at.R, at.Z);
        const double excess = psi.value / edge_flux - normalised;
        const double change = excess * edge_flux / (psi.x * cosine + psi.y * sine);
        if (std::abs(change) < tolerance) break;
        (excess < 0 ? inside : outside) = distance;
        distance -= change;
        if (!(distance > inside && distance < outside)) distance = (inside + outside) / 2;
    }
    return distance;
}

double Equilibrium::local_pitch(double angle, double distance) const {
    const PoloidalPoint at = along_ray(angle, distance);
    const auto [radial, around, vertical] = field(at);
    return (around / at.R) * distance / (vertical * std::cos(angle) - radial * std::sin(angle));
}

double Equilibrium::safety_factor(double normalised) const {
    constexpr int rays = 720;
    double sum = 0;
    for (int ray = 0; ray < rays; ++ray) {
        const double angle = full_turn * ray / rays;
        sum += local_pitch(angle, distance_to(normalised, angle));
    }
    return sum / rays;
}

Equilibrium circular_equilibrium(double minor_radius, const std::function<double(double)>& q) {
    constexpr int grid_points = 129, wall_points = 360;
    const Spline inside = circular_flux(minor_radius, q);
    // Beyond the edge, where q may have no meaning, psi goes on as a parabola.
    const double near = minor_radius - inside.knots().spacing();
    const double edge = inside(minor_radius), slope = inside.slope(minor_radius);
    const double second_derivative = (slope - inside.slope(near)) / (minor_radius - near);
    const auto flux_at = [&](double r) {
        const double beyond = r - minor_radius;
        return beyond < 0 ? inside(r) : edge + beyond * (slope + beyond * second_derivative / 2);
    };

    const double reach = 1.1 * minor_radius;
    const Knots along_r{1 - reach, 1 + reach, grid_points}, along_z{-reach, reach, grid_points};
    std::vector<double> flux;
    for (int j = 0; j < grid_points; ++j) {
        for (int i = 0; i < grid_points; ++i) flux.push_back(flux_at(std::hypot(along_r.at(i) - 1, along_z.at(j))));
    }

    Equilibrium circles{.flux = {along_r, along_z, flux},
                        .edge_flux = edge,
                        .toroidal = Spline::of({0, 1, 4}, [](double) { return 1.0; }),
                        .axis = {1, 0}};
    for (int i = 0; i < wall_points; ++i)
        circles.wall.push_back(circles.along_ray(full_turn * i / wall_points, minor_radius));
    return circles;
}

}  // namespace trine::tokamak

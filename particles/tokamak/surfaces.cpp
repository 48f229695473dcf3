#include "particles/tokamak/surfaces.h"

#include <algorithm>
#include <cmath>

namespace trine::tokamak {
namespace {

constexpr int traced_surfaces = 96, rays = 256;
/// To be periodic, tables repeat this many rays at each end. A spline's end condition decays 3.7-fold for each knot.
constexpr int overlap = 12;
constexpr Knots radii{last_radius / traced_surfaces, last_radius, traced_surfaces};
constexpr Knots angles{-full_turn * overlap / rays, full_turn*(rays + overlap) / rays, rays + 2 * overlap + 1};

using Loop = std::array<double, rays>;

double wrap(double angle) { return angle - full_turn * std::floor(angle / full_turn); }
double around(const Loop& loop, int ray) { return loop[(ray + rays) % rays]; }

void append_row(std::vector<double>& table, const Loop& loop) {
    for (int i = 0; i < angles.count; ++i) table.push_back(around(loop, i - overlap));
}

/// theta* - angle: the integral of local_pitch / q - 1 up to each ray, by the cubic through the four nearest values.
Loop angle_shift(const Loop& local_pitch, double q) {
    Loop shift{};
    for (int ray = 1; ray < rays; ++ray) {
        const double mean = (13 * (local_pitch[ray - 1] + local_pitch[ray]) - around(local_pitch, ray - 2) -
                             around(local_pitch, ray + 1)) /
                            24;
        shift[ray] = shift[ray - 1] + (mean / q - 1) * full_turn / rays;
    }
    return shift;
}

}  // namespace

FluxSurfaces::FluxSurfaces(Equilibrium equilibrium) : equilibrium_(std::move(equilibrium)) {
    measure_widths();
    trace_surfaces();
}

void FluxSurfaces::measure_widths() {
    const auto half_width = [&](double normalised) {
        return (equilibrium_.distance_to(normalised, 0) + equilibrium_.distance_to(normalised, full_turn / 2)) / 2;
    };
    minor_radius_ = half_width(1);
    radius_ =
        Spline::of({0, 1, 129}, [&](double root) { return root > 0 ? half_width(root * root) / minor_radius_ : 0; });
}

void FluxSurfaces::trace_surfaces() {
    std::vector<double> distances, shifts, safety_factors;
    Loop distance{}, local_pitch{};
    for (int surface = 0; surface < radii.count; ++surface) {
        const double flux = flux_at(radii.at(surface));
        double q = 0;
        for (int ray = 0; ray < rays; ++ray) {
            const double angle = full_turn * ray / rays;
            distance[ray] = equilibrium_.distance_to(flux, angle, distance[ray]);
            local_pitch[ray] = equilibrium_.local_pitch(angle, distance[ray]);
            q += local_pitch[ray] / rays;
        }
        append_row(distances, distance);
        append_row(shifts, angle_shift(local_pitch, q));
        safety_factors.push_back(q);
    }
    distance_ = {angles, radii, distances};
    angle_shift_ = {angles, radii, shifts};
    q_ = {radii, safety_factors};
}

double FluxSurfaces::radius_of(double normalised_flux) const {
    return radius_(std::sqrt(std::max(normalised_flux, 0.0)));
}

double FluxSurfaces::flux_at(double radius) const {
    double below = 0, above = 1;
    for (int halving = 0; halving < 48; ++halving) {
        const double root = (below + above) / 2;
        (radius_(root) < radius ? below : above) = root;
    }
    return below * above;
}

double FluxSurfaces::radius_per_flux(double normalised_flux) const {
    const double root = std::sqrt(normalised_flux);
    return radius_.slope(root) / (2 * root * equilibrium_.edge_flux);
}

PoloidalPoint FluxSurfaces::point(double radius, double angle) const {
    return equilibrium_.along_ray(angle, distance_(wrap(angle), radius).value);
}

double FluxSurfaces::area_element(double radius, double angle) const {
    const BicubicSpline::Jet distance = distance_(wrap(angle), radius);
    return distance.value * distance.y;
}

double FluxSurfaces::straight_angle(double radius, double angle) const {
    return angle + angle_shift_(wrap(angle), radius).value;
}

double FluxSurfaces::straight_angle(PoloidalPoint at) const {
    return straight_angle(radius_of(at), std::atan2(at.Z - equilibrium_.axis.Z, at.R - equilibrium_.axis.R));
}

}  // namespace trine::tokamak

#include "particles/tokamak/outlines.h"

#include <algorithm>
#include <cmath>

#include "trine/error.h"

namespace trine::tokamak {
namespace {

template <class Visit>
void for_each_edge(const Outline& outline, Visit visit) {
    for (std::size_t i = 0; i < outline.size(); ++i) visit(outline[i], outline[(i + 1) % outline.size()]);
}

PoloidalPoint between(PoloidalPoint a, PoloidalPoint b, double t) {
    return {std::lerp(a.R, b.R, t), std::lerp(a.Z, b.Z, t)};
}

/// The part where a coordinate is on one side of a limit: a step of Sutherland and Hodgman's method.
Outline cut(const Outline& outline, double PoloidalPoint::*coordinate, double limit, double side) {
    Outline kept;
    for_each_edge(outline, [&](PoloidalPoint a, PoloidalPoint b) {
        const double from = side * (a.*coordinate - limit), to = side * (b.*coordinate - limit);
        if (from >= 0) kept.push_back(a);
        if ((from >= 0) == (to >= 0)) return;
        kept.push_back(between(a, b, from / (from - to)));
        kept.back().*coordinate = limit;
    });
    return kept;
}

}  // namespace

Outline without_repeats(Outline outline) {
    const auto same = [](PoloidalPoint a, PoloidalPoint b) { return a.R == b.R && a.Z == b.Z; };
    outline.erase(std::unique(outline.begin(), outline.end(), same), outline.end());
    if (outline.size() > 1 && same(outline.front(), outline.back())) outline.pop_back();
    return outline;
}

Outline clipped(Outline outline, const Knots& R, const Knots& Z) {
    outline = cut(cut(outline, &PoloidalPoint::R, R.first, 1), &PoloidalPoint::R, R.last, -1);
    return cut(cut(outline, &PoloidalPoint::Z, Z.first, 1), &PoloidalPoint::Z, Z.last, -1);
}

bool encloses(const Outline& outline, PoloidalPoint point) {
    bool inside = false;
    for_each_edge(outline, [&](PoloidalPoint a, PoloidalPoint b) {
        if ((a.Z > point.Z) == (b.Z > point.Z)) return;
        if (between(a, b, (point.Z - a.Z) / (b.Z - a.Z)).R > point.R) inside = !inside;
    });
    return inside;
}

Outline trace_surface(const Equilibrium& equilibrium, double normalised_flux, int points) {
    Outline outline;
    for (int i = 0; i < points; ++i) {
        const double angle = full_turn * i / points;
        outline.push_back(equilibrium.along_ray(angle, equilibrium.distance_to(normalised_flux, angle)));
    }
    return outline;
}

Outline trace_boundary(const Equilibrium& equilibrium, int points) {
    try {
        return trace_surface(equilibrium, 1, points);
    } catch (const InputError&) {
        return trace_surface(equilibrium, 0.99, points);
    }
}

double enclosed_current(const Equilibrium& equilibrium, const Outline& outline) {
    double circulation = 0;
    for_each_edge(outline, [&](PoloidalPoint a, PoloidalPoint b) {
        const std::array<double, 3> field = equilibrium.field(between(a, b, 0.5));
        circulation += field[0] * (b.R - a.R) + field[2] * (b.Z - a.Z);
    });
    return -circulation;  // with R to the right and Z up, phi points away from the viewer
}

}  // namespace trine::tokamak

#include "particles/tokamak/device_field.h"

#include <cmath>

namespace trine::tokamak {
namespace {

void append(std::vector<kernel::vec4>& to, std::span<const Cubic> cubics) {
    for (const Cubic& c : cubics) to.push_back(to_vec4(c[0], c[1], c[2], c[3]));
}

}  // namespace

DeviceField::DeviceField(const Deck& deck, Queue& queue) {
    const Equilibrium& equilibrium = deck.equilibrium();
    std::vector<kernel::vec4> flux, toroidal;
    for (const BicubicSpline::Patch& patch : equilibrium.flux.patches()) append(flux, patch);
    append(toroidal, equilibrium.toroidal.pieces());
    flux_ = queue.upload(flux);
    toroidal_ = queue.upload(toroidal);

    const Knots &x = equilibrium.flux.x(), &z = equilibrium.flux.y();
    view_ = {.flux = flux_.ptr(),
             .toroidal = toroidal_.ptr(),
             .grid = {.corner = from_axis(equilibrium, {x.first, z.first}),
                      .cells_per_length = {float(1 / x.spacing()), float(1 / z.spacing())},
                      .columns = x.count - 1,
                      .rows = z.count - 1},
             .toroidal_pieces = int(toroidal.size()),
             .inverse_edge_flux = float(1 / equilibrium.edge_flux),
             .larmor_radius = float(deck.larmor_radius)};
}

kernel::vec2 from_axis(const Equilibrium& equilibrium, PoloidalPoint at) {
    return {float(at.R - equilibrium.axis.R), float(at.Z - equilibrium.axis.Z)};
}

kernel::vec4 to_state(const Equilibrium& equilibrium, PoloidalPoint at, double phi, double parallel_speed) {
    const kernel::vec2 place = from_axis(equilibrium, at);
    return to_vec4(place.x, place.y, std::remainder(phi / full_turn, 1), parallel_speed);
}

OrbitPoint from_state(const Deck& deck, kernel::vec4 state, double moment, double time) {
    const Equilibrium& equilibrium = deck.equilibrium();
    const PoloidalPoint at{equilibrium.axis.R + state.x, equilibrium.axis.Z + state.y};
    const double v = state.w, strength = equilibrium.field_strength(at), b_phi = equilibrium.field(at)[1] / strength;
    return {.time = time,
            .R = at.R,
            .Z = at.Z,
            .phi = full_turn * state.z,
            .parallel_speed = v,
            .energy = v * v / 2 + moment * strength,
            .toroidal_momentum = equilibrium.flux(at.R, at.Z).value + deck.larmor_radius * v * at.R * b_phi};
}

}  // namespace trine::tokamak

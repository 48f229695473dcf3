// Systems of units. Normalised units measure by c, the electron's mass and charge, and one length.
#pragma once

#include <cmath>

namespace trine::particles {

namespace si {  // CODATA 2022
inline constexpr double c = 299792458, e = 1.602176634e-19, electron_mass = 9.1093837139e-31;
inline constexpr double proton_mass = 1.67262192595e-27, epsilon0 = 8.8541878188e-12, hbar = 1.054571817e-34;
inline constexpr double electron_rest_energy = electron_mass * c * c / e;  // in eV
}  // namespace si

/// The size of one system's units in another's.
struct Units {
    double length = 1, time = 1, density = 1, mass = 1, charge = 1;

    [[nodiscard]] double speed() const { return length / time; }
    [[nodiscard]] double energy() const { return mass * speed() * speed(); }
    [[nodiscard]] double electric() const { return energy() / (charge * length); }
    [[nodiscard]] double potential() const { return energy() / charge; }
    [[nodiscard]] double magnetic() const { return electric() / speed(); }
    [[nodiscard]] double charge_density() const { return charge * density; }
    [[nodiscard]] double current() const { return charge_density() * speed(); }
    /// The unit of a macroparticle's weight: a density times the volume of a cell of that many dimensions.
    [[nodiscard]] double weight(int dimensions) const { return density * std::pow(length, dimensions); }
};

/// In SI, the normalised units whose length is this many metres: the skin depth of their density.
inline Units normalised_in_si(double metres) {
    const double density = si::epsilon0 * si::electron_mass * si::c * si::c / (si::e * si::e * metres * metres);
    return {metres, metres / si::c, density, si::electron_mass, si::e};
}

/// The skin depth c / omega_p in metres, for an electron density in m^-3.
inline double skin_depth(double density) { return std::sqrt(normalised_in_si(1).density / density); }

}  // namespace trine::particles

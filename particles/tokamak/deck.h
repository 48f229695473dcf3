// A tokamak deck, read and checked. docs/tokamak.md describes its keys.
#pragma once

#include "particles/tokamak/surfaces.h"

namespace trine::tokamak {

inline constexpr int max_toroidal_number = 2000, max_ring_points = 16;

/// The ions' density and temperature in units of their values at radius 0.5, as functions of the radius.
struct Profiles {
    Spline log_density, log_temperature;
    /// -d ln / dr with r in R0, as in R0 / L_n. A deck may give them apart from the profiles.
    Spline density_gradient, temperature_gradient;
};

enum class Polarisation { pade, long_wavelength };

struct MeshSettings {
    double inner = 0.2, outer = 0.8;  ///< the radii of the annulus's two boundaries
    double spacing = 3;               ///< in Larmor radii
    int order = 2;
};

struct FilterSettings {
    double knot_spacing = 1.8;  ///< in Larmor radii
    int harmonics = 5;          ///< poloidal harmonics kept on each side of m = n q
};

struct MarkerSettings {
    int count = 262144, ring_points = 4;
    std::uint64_t seed = 0;
    double temperature = 1.4;  ///< of the markers' Maxwellian, over the ions'
    double margin = 5;         ///< in Larmor radii, beyond each boundary of the mesh
};

struct Gyrokinetic {
    std::vector<int> toroidal_numbers;
    Profiles profiles;
    double electron_temperature = 1;  ///< over the ions'
    Polarisation polarisation = Polarisation::pade;
    std::optional<Spline> envelope;  ///< of the first perturbation, as a function of the radius
    MeshSettings mesh;
    FilterSettings filter;
    MarkerSettings markers;
};

struct OrbitStart {
    PoloidalPoint at;
    double phi = 0, speed = 1;
    double pitch = 0;  ///< the parallel speed over the speed
};

struct Deck {
    std::string source, text;
    std::vector<std::string> settings;
    std::filesystem::path equilibrium_file;  ///< empty for circles

    std::shared_ptr<const FluxSurfaces> surfaces;
    double larmor_radius = 0;  ///< rho = v_th / (Omega R0)
    double thermal_speed = 0;  ///< in m/s, if the deck gave the temperature in keV

    double dt = 0;
    std::int64_t steps = 0;
    /// The steps between snapshots of the potential, or points of a path. 0 leaves only the last, and a path's first.
    std::int64_t every = 0;

    std::optional<Gyrokinetic> gyrokinetic;  ///< absent in a deck of orbits
    std::vector<OrbitStart> orbits;
    int punctures = 0;  ///< the most punctures of the plane phi = 0 that are kept for each orbit

    [[nodiscard]] const Equilibrium& equilibrium() const { return surfaces->equilibrium(); }
    /// The Larmor radius over the minor radius.
    [[nodiscard]] double rho_star() const { return larmor_radius / surfaces->minor_radius(); }
};

/// An equilibrium's file is found from the deck's folder; or, for `parse_deck`, the working one.
Deck read_deck(const std::filesystem::path& file, const std::vector<std::string>& settings = {});
Deck parse_deck(std::string_view text, const std::vector<std::string>& settings = {});

}  // namespace trine::tokamak

// Plasmas as splats.
#pragma once

#include "engine/live/live_tokamak.h"
#include "engine/live/plasma_plots.h"
#include "trine/splats.h"

namespace trine::engine {

struct CloudLook {
    static constexpr const char* flat = "flat";  ///< in place of a coordinate

    std::array<std::string, 3> coordinates;  ///< along x, y and z, which is up
    bool by_energy = false;                  ///< or else a species has one colour
    float size = 1;
    std::vector<bool> hidden;  ///< [species]

    bool operator==(const CloudLook&) const = default;
};

/// What the faces of a cloud's box stand for. The box is about the origin.
struct CloudFrame {
    Eigen::Vector3f half_size;
    std::array<plots::Range, 3> ranges;
    plots::Range energies;  ///< gamma - 1, at the ends of the colours, which are logarithmic
};

CloudFrame frame_of(const PlasmaMoment& moment, const CloudLook& look);
plots::Colour species_colour(std::size_t index);
plots::Colour energy_colour(double share);
Splats particle_cloud(const PlasmaMoment& moment, const CloudLook& look);

struct TorusLook {
    float cut_degrees = 110;  ///< of the wedge that is left out of a mode
    float depth = 0.5f;       ///< of its surface, from the mesh's inner rim to its outer
    float trail = 0.15f;      ///< the share of the time so far for which orbits are drawn
    bool wall = true;

    bool operator==(const TorusLook&) const = default;
};

/// In units of R0, with Z up.
Splats torus_cloud(const TokamakMoment& moment, const TorusLook& look);

}  // namespace trine::engine

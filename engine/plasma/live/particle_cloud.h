// A plasma's particles as splats.
#pragma once

#include "engine/plasma/live/plasma_plots.h"
#include "trine/splats.h"

namespace trine::engine {

/// To splats of degree 0.
void add_splat(Splats& splats, const Eigen::Vector3f& mean, const Eigen::Vector3f& scales, const plots::Colour& colour,
               float opacity, const Eigen::Quaternionf& rotation = Eigen::Quaternionf::Identity());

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

}  // namespace trine::engine

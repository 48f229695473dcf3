// A plasma's particles as splats.
#pragma once

#include "engine/plasma/live/plasma_plots.h"
#include "engine/playback/cloud_splats.h"

namespace trine::engine {

struct CloudStyle {
    static constexpr const char* flat = "flat";  ///< as a coordinate: leaves that axis unused

    std::array<std::string, 3> coordinates;  ///< along x, y and z, which is up
    bool by_energy = false;                  ///< colour by kinetic energy, and not by species
    float size = 1;
    std::vector<bool> hidden;  ///< [species]

    bool operator==(const CloudStyle&) const = default;
};

/// The cloud's box, which is centred on the origin, and the data ranges that it spans.
struct CloudBounds {
    Eigen::Vector3f half_size;
    std::array<plots::Range, 3> ranges;
    plots::Range energies;  ///< gamma - 1 at the ends of the logarithmic colour scale
};

CloudBounds bounds_of(const PlasmaSnapshot& snapshot, const CloudStyle& style);
Splats particle_cloud(const PlasmaSnapshot& snapshot, const CloudStyle& style);

}  // namespace trine::engine

#include "engine/plasma/live/particle_cloud.h"

#include "splatting/formats/encodings.h"

namespace trine::engine {
namespace {

using Eigen::Vector3f;
using plots::Colour, plots::Range;

/// Out to a round number, so that it holds still from one moment to the next.
double rounded_up(double size) { return size > 0 ? std::exp2(std::ceil(2 * std::log2(size)) / 2) : 1; }

}  // namespace

void add_splat(Splats& splats, const Vector3f& mean, const Vector3f& scales, const Colour& colour, float opacity,
               const Eigen::Quaternionf& rotation) {
    splats.means.push_back(mean);
    splats.scales.push_back(scales);
    splats.rotations.push_back(rotation);
    splats.opacities.push_back(opacity);
    splats.harmonics.push_back(splatting::harmonic_from_colour(Vector3f(colour.data())));
}

plots::Colour species_colour(std::size_t index) { return plots::for_night(plots::line_colour(index)); }

plots::Colour energy_colour(double share) {
    constexpr double darkest = 0.25;  // that shows against the night
    return plots::colour_of(plots::ColourMap::sequential, std::lerp(darkest, 1, std::clamp(share, 0.0, 1.0)));
}

CloudFrame frame_of(const PlasmaMoment& moment, const CloudLook& look) {
    constexpr float momentum_size = 0.45f, thinnest = 0.25f, decades = 3;
    Extents most;
    for (std::size_t s = 0; s < moment.extents.size(); ++s) {
        if (look.hidden[s]) continue;
        for (int axis = 0; axis < 3; ++axis) most.u[axis] = std::max(most.u[axis], moment.extents[s].u[axis]);
        most.energy = std::max(most.energy, moment.extents[s].energy);
    }
    double longest = 0;
    for (const Range& side : moment.box) longest = std::max(longest, side.size());

    CloudFrame frame{.half_size = Vector3f::Zero(),
                     .energies = {rounded_up(most.energy) * std::pow(10, -decades), rounded_up(most.energy)}};
    for (int axis = 0; axis < 3 && !moment.species.empty(); ++axis) {
        const std::string& name = look.coordinates[axis];
        if (name == CloudLook::flat) continue;
        const int along = name.back() - 'x';
        const bool is_momentum = name.front() == 'u';
        frame.ranges[axis] =
            is_momentum ? Range{-rounded_up(most.u[along]), rounded_up(most.u[along])} : moment.box[along];
        frame.half_size[axis] =
            is_momentum ? momentum_size : std::max(float(moment.box[along].size() / longest), thinnest);
    }
    return frame;
}

Splats particle_cloud(const PlasmaMoment& moment, const CloudLook& look) {
    constexpr float largest = 0.012f, total_width = 0.7f, opacity = 0.7f;
    const CloudFrame frame = frame_of(moment, look);
    const plots::Axis energies{.range = frame.energies, .logarithmic = true};
    Splats splats;
    for (std::size_t s = 0; s < moment.species.size(); ++s) {
        const PlasmaParticles& particles = moment.species[s];
        const std::size_t count = look.hidden[s] ? 0 : particles.weight.size(), first = splats.size();
        const Vector3f scales =
            Vector3f::Constant(look.size * std::min(total_width / std::sqrt(float(count)), largest));
        const Colour own = species_colour(s);
        for (std::size_t i = 0; i < count; ++i) {
            add_splat(splats, Vector3f::Zero(), scales,
                      look.by_energy ? energy_colour(energies.share(kinetic_energy(particles, i))) : own, opacity);
        }
        for (int axis = 0; axis < 3; ++axis) {
            if (look.coordinates[axis] == CloudLook::flat) continue;
            const std::vector<double>& values = values_of(particles, look.coordinates[axis]);
            const plots::Axis side{.range = frame.ranges[axis]};
            for (std::size_t i = 0; i < count; ++i)
                splats.means[first + i][axis] = frame.half_size[axis] * float(2 * side.share(values[i]) - 1);
        }
    }
    return splats;
}

}  // namespace trine::engine

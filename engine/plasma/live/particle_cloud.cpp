#include "engine/plasma/live/particle_cloud.h"

namespace trine::engine {
namespace {

using Eigen::Vector3f;
using plots::Colour, plots::Range;

/// Rounds up to a power of sqrt(2), so that the box does not jitter between snapshots.
double rounded_up(double size) { return size > 0 ? std::exp2(std::ceil(2 * std::log2(size)) / 2) : 1; }

}  // namespace

CloudBounds bounds_of(const PlasmaSnapshot& snapshot, const CloudStyle& style) {
    constexpr float momentum_size = 0.45f, thinnest = 0.25f, decades = 3;
    Extents most;
    for (std::size_t s = 0; s < snapshot.extents.size(); ++s) {
        if (style.hidden[s]) continue;
        for (int axis = 0; axis < 3; ++axis) most.u[axis] = std::max(most.u[axis], snapshot.extents[s].u[axis]);
        most.energy = std::max(most.energy, snapshot.extents[s].energy);
    }
    double longest = 0;
    for (const Range& side : snapshot.box) longest = std::max(longest, side.size());

    CloudBounds frame{.half_size = Vector3f::Zero(),
                      .energies = {rounded_up(most.energy) * std::pow(10, -decades), rounded_up(most.energy)}};
    for (int axis = 0; axis < 3 && !snapshot.species.empty(); ++axis) {
        const std::string& name = style.coordinates[axis];
        if (name == CloudStyle::flat) continue;
        const int along = name.back() - 'x';
        const bool is_momentum = name.front() == 'u';
        frame.ranges[axis] =
            is_momentum ? Range{-rounded_up(most.u[along]), rounded_up(most.u[along])} : snapshot.box[along];
        frame.half_size[axis] =
            is_momentum ? momentum_size : std::max(float(snapshot.box[along].size() / longest), thinnest);
    }
    return frame;
}

Splats particle_cloud(const PlasmaSnapshot& snapshot, const CloudStyle& style) {
    constexpr float largest = 0.012f, total_width = 0.7f, opacity = 0.7f;
    const CloudBounds frame = bounds_of(snapshot, style);
    const plots::Axis energies{.range = frame.energies, .logarithmic = true};
    Splats splats;
    for (std::size_t s = 0; s < snapshot.species.size(); ++s) {
        const PlasmaParticles& particles = snapshot.species[s];
        const std::size_t count = style.hidden[s] ? 0 : particles.weight.size(), first = splats.size();
        const Vector3f scales =
            Vector3f::Constant(style.size * std::min(total_width / std::sqrt(float(count)), largest));
        const Colour own = category_colour(s);
        for (std::size_t i = 0; i < count; ++i) {
            add_splat(splats, Vector3f::Zero(), scales,
                      style.by_energy ? magnitude_colour(energies.share(kinetic_energy(particles, i))) : own, opacity);
        }
        for (int axis = 0; axis < 3; ++axis) {
            if (style.coordinates[axis] == CloudStyle::flat) continue;
            const std::vector<double>& values = values_of(particles, style.coordinates[axis]);
            const plots::Axis side{.range = frame.ranges[axis]};
            for (std::size_t i = 0; i < count; ++i)
                splats.means[first + i][axis] = frame.half_size[axis] * float(2 * side.share(values[i]) - 1);
        }
    }
    return splats;
}

}  // namespace trine::engine

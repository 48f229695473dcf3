// A particle-in-cell plasma on a device. trine/plasma.h documents what it has in common with Plasma.
#pragma once

#include "compute/archive.h"
#include "particles/pic/estimate.h"
#include "trine/plasma.h"

namespace trine::particles {

/// If ranks share it, all must make each call that is not const, and the first gets the fields and particles.
class Simulation {
public:
    virtual ~Simulation() = default;

    [[nodiscard]] virtual const Deck& deck() const = 0;
    [[nodiscard]] virtual const ResourceEstimate& estimate() const = 0;
    [[nodiscard]] virtual Queue& queue() = 0;
    [[nodiscard]] virtual Ranks& ranks() const = 0;

    virtual void step(std::int64_t count) = 0;
    [[nodiscard]] virtual std::int64_t steps() const = 0;
    [[nodiscard]] double time() const { return double(steps()) * deck().dt; }

    /// A periodic axis has a point for each cell. Another has one more, unless the component lies between its nodes.
    [[nodiscard]] PlasmaField field(std::string_view name) { return slice(name, {}); }
    /// In 3D, just the plane across z at that share of the way, if one is given. Only that leaves the device.
    [[nodiscard]] virtual PlasmaField slice(std::string_view name, std::optional<double> share) = 0;
    [[nodiscard]] PlasmaParticles particles(std::string_view species) { return sample(species, 1); }
    /// About that share of them, and the same ones at every step. Only those leave the device.
    [[nodiscard]] virtual PlasmaParticles sample(std::string_view species, double share) = 0;
    /// Of all species.
    [[nodiscard]] virtual std::int64_t particle_count() = 0;
    /// It costs a pass over the particles, so ask for many steps at once.
    [[nodiscard]] virtual std::vector<PlasmaSample> history(std::int64_t first) = 0;
    /// Frees the samples that have been read, up to that step.
    virtual void forget_history(std::int64_t before) = 0;
    /// Saves or restores it. The history of one that was restored begins with its next step.
    virtual void serialise(Archive& archive) = 0;
    /// How far the window has moved along x.
    [[nodiscard]] virtual double window_offset() const = 0;
    /// What the fields and particles take now.
    [[nodiscard]] virtual std::uint64_t device_bytes() const = 0;
};

/// Whether a sample of that share has the particle.
bool is_sampled(std::uint32_t id, double share);

std::unique_ptr<Simulation> make_simulation(Deck deck, std::unique_ptr<Queue> queue, Ranks& ranks = Ranks::alone());

/// How that many ranks would divide it, in words.
std::string describe_decomposition(const Deck& deck, int ranks);

}  // namespace trine::particles

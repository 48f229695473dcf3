// A particle-in-cell (PIC) simulation on a device. simulation.cpp has the step, and trine/plasma.h documents the
// functions that Plasma forwards here.
#pragma once

#include "compute/archive.h"
#include "compute/jobs.h"
#include "particles/pic/estimate.h"
#include "trine/plasma.h"

namespace trine::particles {

/// Under MPI every non-const call is collective, and only the first rank receives fields and particles.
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

    /// A periodic axis has a point for each cell. Any other has one more, unless the component is staggered along it.
    [[nodiscard]] PlasmaField field(std::string_view name) { return slice(name, {}); }
    /// In 3D, if a `fraction` is given, downloads only the xy plane at that fraction of the box's length in z.
    [[nodiscard]] virtual PlasmaField slice(std::string_view name, std::optional<double> fraction) = 0;
    [[nodiscard]] PlasmaParticles particles(std::string_view species) { return sample(species, 1); }
    /// Downloads about that fraction of the macroparticles, and the same ones at every step.
    [[nodiscard]] virtual PlasmaParticles sample(std::string_view species, double fraction) = 0;
    /// The macroparticles of all species.
    [[nodiscard]] virtual std::int64_t particle_count() = 0;
    /// Energies and modes from step `first` on. A call costs a pass over the particles, so ask for many steps at once.
    [[nodiscard]] virtual std::vector<PlasmaSample> history(std::int64_t first) = 0;
    /// Frees the samples of the steps before this one.
    virtual void forget_history(std::int64_t before) = 0;
    /// Saves or restores the state. After a restore, the history begins with the next step.
    virtual void serialise(Archive& archive) = 0;
    /// How far the moving window has travelled along x, in the deck's units.
    [[nodiscard]] virtual double window_offset() const = 0;
    /// The memory that the fields and particles now occupy.
    [[nodiscard]] virtual std::uint64_t device_bytes() const = 0;
};

/// Whether `sample` with that fraction includes the particle.
bool is_sampled(std::uint32_t id, double fraction);

inline Job job_of(const Deck& deck) { return deck.float64 ? Job::float64_plasma : Job::plasma; }

std::unique_ptr<Simulation> make_simulation(Deck deck, std::unique_ptr<Queue> queue, Ranks& ranks = Ranks::alone());

/// The domain decomposition over that many ranks, as a phrase for the user.
std::string describe_decomposition(const Deck& deck, int ranks);

}  // namespace trine::particles

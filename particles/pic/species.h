// One species of macroparticles: loading them, running passes of kernels/advance.h over them, and reading them back.
#pragma once

#include "particles/pic/estimate.h"
#include "particles/pic/fields.h"
#include "particles/pic/kernels/advance_arguments.h"
#include "particles/pic/loading.h"
#include "particles/pic/particle_exchange.h"
#include "particles/pic/sources.h"
#include "particles/pic/tiled_particles.h"
#include "particles/pic/window_injection.h"
#include "trine/plasma.h"

namespace trine::particles {

/// One launch of kernels/advance.h: its stages, and what they read and write.
struct ParticlePass {
    int stages = 0;    ///< a union of the stages in kernels/advance_arguments.h
    double steps = 1;  ///< the length of the momentum push, in time steps
    bool window_moves = false;
    std::int64_t window_cells = 0;  ///< the cells that the moving window has travelled, at the end of the pass
    std::int64_t step = 0;          ///< the steps that are done at the end of the pass
    const Fields* fields = nullptr;
    const Sources* sources = nullptr;
    kernel::Ptr<kernel::int64> accumulators{};
    int accumulator = 0;  ///< the one that receives the kinetic energy
};

class ParticleSpecies {
public:
    /// Loads the initial particles.
    ParticleSpecies(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, int species,
                    const ResourceEstimate& estimate);

    void run(const ParticlePass& pass);
    void serialise(Archive& archive);

    /// The magnitude of the peak charge density, in the kernels' units. It is 0 for tracers.
    [[nodiscard]] double peak_charge() const;
    /// The kinetic energy that an accumulated 1 stands for, in the deck's units.
    [[nodiscard]] double energy_unit() const;
    /// On this rank.
    [[nodiscard]] std::int64_t count() { return particles_->count(); }
    /// Downloads about that fraction of the particles, in the deck's units. The first rank receives those of all ranks.
    [[nodiscard]] PlasmaParticles read(std::int64_t window_cells, double fraction);
    [[nodiscard]] std::size_t bytes() const;

private:
    [[nodiscard]] kernel::AdvanceArgs arguments(const ParticlePass& pass) const;
    void load_into(ParticleSet& set, const LoadPlan& plan, const LoadFront& front);
    /// Sorts the particles, adding the plasma that the moving window has reached and the particles `received` from
    /// other ranks.
    void inject(const LoadFront& front, std::int64_t received);
    /// The physical particles that a weight of 1 stands for, in the deck's units.
    [[nodiscard]] double weight_unit() const;

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    const Species& settings_;
    Loader loader_;
    WindowInjection injection_;
    std::int64_t columns_loaded_;
    double peak_density_ = 0;
    std::array<float, 3> base_u_{};  // float32 stores u less this, and so resolves small changes of a fast drift
    std::optional<TiledParticles> particles_;
    ParticleSet injected_;  // staging for the particles that enter in a step
    std::optional<ParticleExchange> exchange_;
};

}  // namespace trine::particles

// One species of macroparticles: loading them, running passes of kernels/advance.h over them, and reading them back.
#pragma once

#include "foundation/rounding.h"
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

/// A particle of a bunch, or one that injection or ionisation makes.
struct NewParticle {
    int cell = 0;  ///< its code
    Point fraction{}, u{};
    double weight = 0;                ///< in the deck's units
    std::optional<std::uint32_t> id;  ///< if it keeps its parent's
};

/// [species]. Every rank makes all of them, in the same order, and keeps its own.
using Births = std::vector<std::vector<NewParticle>>;

inline Grid teams_for(const kernel::ParticleRange& range) {
    return {std::max(1, divide_up(range.capacity, kernel::RANGE_PER_TEAM))};
}

class ParticleSpecies {
public:
    /// Loads the initial particles.
    ParticleSpecies(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, int species,
                    const ResourceEstimate& estimate);

    /// A pass that moves the particles must be followed by `settle`.
    void run(const ParticlePass& pass);
    /// Until then, kernels may change the moved particles, or remove some and lower their tiles' counts.
    [[nodiscard]] kernel::ParticleRange pushed() const { return with_base(particles_->stored()); }
    [[nodiscard]] kernel::Ptr<kernel::uint> tile_counts() const { return particles_->counts(); }
    /// Exchanges particles between slabs, adds the new ones and the plasma that a moving window has reached, and sorts.
    /// If there is a `visit_created`, it is shown this rank's additions.
    void settle(const ParticlePass& pass, std::span<const NewParticle> births,
                const std::function<void(const kernel::ParticleRange&)>& visit_created);
    /// Between steps: packs this rank's particles into one range, in which kernels may change their u.
    kernel::ParticleRange compact();
    /// The set that holds that range.
    [[nodiscard]] ParticleSet& compact_set() { return particles_->last_written(); }
    void serialise(Archive& archive);

    [[nodiscard]] const Species& settings() const { return settings_; }
    [[nodiscard]] const std::array<float, 3>& base_u() const { return base_u_; }
    /// The physical particles that a weight of 1 stands for, in the deck's units; and their density in one cell.
    [[nodiscard]] double weight_unit() const;
    [[nodiscard]] double density_unit() const { return peak_density_ / settings_.per_cell; }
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
    [[nodiscard]] std::uint32_t new_id();
    /// This rank's share of them, as they are stored.
    [[nodiscard]] HostParticles own_share(std::span<const NewParticle> made);
    /// The columns of plasma that a moving window has newly reached.
    [[nodiscard]] LoadPlan plan_injection(const LoadFront& front);
    [[nodiscard]] kernel::ParticleRange with_base(kernel::ParticleRange range) const;

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    const Species& settings_;
    Loader loader_;
    WindowInjection injection_;
    std::int64_t columns_loaded_;
    double escape_length_, peak_density_ = 0;
    std::array<float, 3> base_u_{};  // float32 stores u less this, and so resolves small changes of a fast drift
    std::optional<TiledParticles> particles_;
    ParticleSet injected_;  // staging for the particles that enter in a step
    Buffer<std::uint32_t> created_count_;
    std::optional<ParticleExchange> exchange_;
};

}  // namespace trine::particles

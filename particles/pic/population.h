// One species: making its particles, passing over them, and reading them.
#pragma once

#include "particles/pic/ferry.h"
#include "particles/pic/fields.h"
#include "particles/pic/inflow.h"
#include "particles/pic/kernels/advance.h"
#include "particles/pic/sources.h"
#include "particles/pic/tiled_particles.h"
#include "trine/plasma.h"

namespace trine::particles {

/// What a pass does, and what it works on.
struct Pass {
    int stages = 0;    ///< of kernels/advance.h
    double steps = 1;  ///< the length of the push
    bool window_moves = false;
    std::int64_t travel = 0;  ///< the cells that the window has moved once the pass is done
    double time = 0;          ///< by then, in the kernels' units
    const Fields* fields = nullptr;
    const Sources* sources = nullptr;
    kernel::Ptr<kernel::int64> tallies{};
    int tally = 0;  ///< of the kinetic energy
};

class Population {
public:
    /// Fills the box. `peak_density` is the greatest that is expected, and `peak_count` the number.
    Population(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, int species, double peak_density,
               std::int64_t peak_count);

    void run(const Pass& pass);
    void serialise(Archive& archive);

    /// The greatest charge density, without its sign, in the kernels' units.
    [[nodiscard]] double peak_charge() const;
    /// The kinetic energy that a tally of 1 stands for, in the deck's units.
    [[nodiscard]] double energy_unit() const;
    /// On this rank.
    [[nodiscard]] std::int64_t count() { return particles_->count(); }
    /// The first rank gets those of all.
    [[nodiscard]] PlasmaParticles read(std::int64_t travel, double share);
    [[nodiscard]] std::size_t bytes() const;

private:
    [[nodiscard]] kernel::AdvanceArgs arguments(const Pass& pass) const;
    void fill(ParticleSet& set, const Census& census, double progress);
    /// Lists the particles, together with those that the window has now reached and those that the ferry has brought.
    void admit(double progress, std::int64_t ferried);
    /// The real particles, in the deck's units, that a weight of 1 stands for.
    [[nodiscard]] double weight_unit() const;

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    const Species& species_;
    Loader loader_;
    Inflow inflow_;
    std::int64_t columns_loaded_;
    double peak_density_ = 0;
    std::optional<TiledParticles> particles_;
    ParticleSet entering_;
    std::optional<Ferry> ferry_;
};

}  // namespace trine::particles

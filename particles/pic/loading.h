// Particle loading: creates a species' macroparticles from the deck's profiles, on the host.
#pragma once

#include <functional>

#include "compute/archive.h"
#include "particles/pic/domain.h"
#include "particles/pic/momenta.h"
#include "particles/pic/particle_set.h"

namespace trine::particles {

/// A range of columns to load, split into chunks for threads. A column is all the cells at one x, and column 0 is where
/// the box starts.
struct LoadPlan {
    std::int64_t first_column = 0, columns = 0;
    std::vector<std::int64_t> offsets{0};         ///< [chunk]: its first index in this rank's particles; then the total
    std::vector<std::int64_t> global_offsets{0};  ///< the same, among all ranks' particles
    double peak_density = 0;

    [[nodiscard]] std::int64_t count() const { return offsets.back(); }
    [[nodiscard]] std::int64_t total() const { return global_offsets.back(); }
};

/// Where and how particles enter.
struct LoadFront {
    double plasma_offset = 0;  ///< the box begins this many cells into the plasma
    std::optional<double>
        speed;  ///< over c, of the plane through which they are injected; or they fill a volume at once
};

/// Every cell gets the same number of macroparticles, whose weights follow the density; none where that is at most
/// `least_density`. A particle depends only on the seed, its species, its cell and its number in the cell. Its position
/// does not depend on the species, so that equal profiles of opposite charge cancel.
class Loader {
public:
    Loader(const Mesh& mesh, const Domain& domain, const Deck& deck, int species, double least_density, int threads);

    /// Counts the particles that those columns will have.
    [[nodiscard]] LoadPlan make_plan(std::int64_t first_column, std::int64_t columns);

    /// Calls take(particles, index of the first) for each chunk of this rank's particles, one call at a time and in any
    /// order. Weights are relative to `peak_density`.
    void load(const LoadPlan& plan, double peak_density, const LoadFront& front,
              const std::function<void(HostParticles&, std::int64_t)>& take);
    /// For a particle that is made elsewhere.
    std::uint32_t take_id() { return std::uint32_t(next_id_++); }
    void serialise(Archive& archive) { archive.serialise("made", next_id_); }

private:
    struct Site;

    void for_chunks(const LoadPlan& plan, const std::function<void(const Species&, std::int64_t)>& work);
    template <class Visit>
    void for_sites(const LoadPlan& plan, std::int64_t chunk, const Species& species, Visit visit) const;
    [[nodiscard]] bool is_own(const Site& site) const;
    [[nodiscard]] Point position_in_cell(std::uint64_t serial, int number) const;
    [[nodiscard]] MomentumDeviates deviates(const Site& site) const;

    const Mesh& mesh_;
    const Domain& domain_;
    const Species& species_;
    std::vector<Species> copies_;  // one for each thread, whose formulas it alone evaluates
    std::optional<Index> lattice_;
    double least_density_;
    std::uint64_t position_key_, momentum_key_;
    std::int64_t chunk_cells_, next_id_ = 0;
};

}  // namespace trine::particles

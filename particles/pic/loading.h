// Making a species' particles from its deck, on the host.
#pragma once

#include <functional>

#include "compute/archive.h"
#include "particles/pic/domain.h"

namespace trine::particles {

/// As in kernel::ParticleArrays.
struct HostParticles {
    std::vector<int> cell;
    std::array<std::vector<double>, 3> fraction, u;
    std::vector<double> weight;
    std::vector<std::uint32_t> id;
};

/// Columns of cells, counted along x from where the box starts, and how many particles each piece of them has.
struct Census {
    std::int64_t first_column = 0, columns = 0;
    std::vector<std::int64_t> begins{0};   ///< of each piece's particles on this rank, and the end of the last
    std::vector<std::int64_t> numbers{0};  ///< the same, of all ranks' particles
    double peak_density = 0;

    [[nodiscard]] std::int64_t count() const { return begins.back(); }
    [[nodiscard]] std::int64_t total() const { return numbers.back(); }
};

/// A cell gets the same number of particles whatever its density, which sets their weight; none where that is zero.
/// A particle depends only on the seed, its species, its cell and its number there.
class Loader {
public:
    Loader(const Mesh& mesh, const Domain& domain, const Deck& deck, int species, int threads);

    [[nodiscard]] Census census(std::int64_t first_column, std::int64_t columns);

    /// Hands over this rank's particles in pieces, one at a time and in any order, each with its first place among
    /// them. Weights are shares of `peak_density`, and the box begins `progress` cells into the plasma.
    void make(const Census& census, double peak_density, double progress,
              const std::function<void(const HostParticles&, std::int64_t)>& take);
    /// The count that ids go on from.
    void serialise(Archive& archive) { archive.serialise("made", made_); }

private:
    struct Site;

    void for_pieces(const Census& census, const std::function<void(const Species&, std::int64_t)>& work);
    template <class Visit>
    void for_sites(const Census& census, std::int64_t piece, const Species& species, Visit visit) const;
    [[nodiscard]] bool is_own(const Site& site) const;
    [[nodiscard]] Point place_in_cell(std::uint64_t serial, int number) const;
    [[nodiscard]] Point normal_deviates(std::uint64_t serial) const;
    [[nodiscard]] double uniform(std::uint64_t serial, int draw) const;

    const Mesh& mesh_;
    const Domain& domain_;
    const Species& species_;
    std::vector<Species> copies_;  // one for each thread, whose formulas it alone evaluates
    std::optional<Index> lattice_;
    std::uint64_t key_;
    std::int64_t piece_cells_, made_ = 0;
};

}  // namespace trine::particles

// One species' macroparticles on the device, binned by tile as kernels/tiles.h describes.
#pragma once

#include "compute/scan.h"
#include "particles/pic/domain.h"
#include "particles/pic/kernels/particle_range.h"
#include "particles/pic/particle_set.h"

namespace trine::particles {

class TiledParticles {
public:
    static constexpr std::int64_t max_particles = std::int64_t{1} << 30;
    static constexpr std::size_t bytes_per_tile = 5 * sizeof(int);

    /// A capacity with spare slots, so that injecting particles seldom needs the true count or a new allocation.
    static std::int64_t with_headroom(std::int64_t count) { return std::min(count + count / 8, max_particles); }

    /// Starts empty. `per_cell` decides how many teams share a tile.
    TiledParticles(Queue& queue, const Mesh& mesh, std::int64_t capacity, int per_cell);

    /// For a pass over the particles. A pass that stores them must follow `start_storing`, and be followed by `sort`.
    [[nodiscard]] kernel::TileBins bins() const;
    [[nodiscard]] int teams() const { return mesh_.tiles() * teams_per_tile_; }
    /// Returns the per-tile counts, zeroed, for the pass to fill.
    kernel::Ptr<kernel::uint> start_storing();
    /// Bins the stored particles by their new tiles, with the first `count` of `injected`. It may allocate.
    void sort(const ParticleSet* injected = nullptr, std::int64_t count = 0);

    /// What the latest pass has stored, before the `sort` or after it.
    [[nodiscard]] kernel::ParticleRange stored() const;
    /// Before that `sort`: the per-tile counts.
    [[nodiscard]] kernel::Ptr<kernel::uint> counts() const { return counts_.ptr(); }

    /// Before the first `sort` this set is unused, so the initial particles may be loaded there and then injected.
    [[nodiscard]] ParticleSet& last_written() { return sets_[0]; }
    /// Waits for the device.
    [[nodiscard]] std::int64_t count();
    /// Downloads about that fraction of the particles, and the same ones each time. A pass must just have stored them
    /// without moving them, or the result would lack injected particles and include absorbed ones.
    [[nodiscard]] HostParticles read(double fraction);
    /// Saving has the same precondition as `read`. Restoring multiplies the weights by `weight_factor`.
    void serialise(Archive& archive, const Domain& domain, double weight_factor);
    [[nodiscard]] std::size_t bytes() const;

private:
    [[nodiscard]] std::int64_t total_of(const Buffer<std::uint32_t>& offsets);
    /// Which of a checkpoint's `all` particles belong to this rank.
    [[nodiscard]] std::vector<Range> own_saved_ranges(Archive& archive, const Domain& domain, std::size_t all) const;
    void reserve(std::int64_t injected);
    void migrate(int stage, const ParticleSet& from, std::int64_t injected);

    Queue& queue_;
    const Mesh& mesh_;
    int teams_per_tile_;
    std::array<ParticleSet, 2> sets_;
    std::array<Buffer<std::uint32_t>, 2> offsets_;
    Buffer<std::uint32_t> counts_;
    Buffer<int> incoming_, retained_;
    Scan scan_;
    std::int64_t count_bound_ = 0;  // an upper bound on the number of particles
    bool stored_ = false;           // whether a pass has written sets_[1] since the last sort
};

}  // namespace trine::particles

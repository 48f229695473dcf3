// A species' particles on the device, listed by tile as kernels/tiles.h describes.
#pragma once

#include "compute/scan.h"
#include "particles/pic/loading.h"
#include "particles/pic/reals.h"

namespace trine::particles {

/// The arrays behind a kernel::ParticleArrays.
class ParticleSet {
public:
    ParticleSet() = default;
    ParticleSet(Device& device, const Mesh& mesh, std::size_t capacity);

    static std::size_t bytes_each(const Mesh& mesh);
    [[nodiscard]] std::size_t capacity() const { return cell_.size(); }
    [[nodiscard]] kernel::ParticleArrays arrays() const;

    void write(Queue& queue, const HostParticles& particles, std::size_t first);
    [[nodiscard]] HostParticles read(Queue& queue, std::size_t count) const;
    void copy_from(Queue& queue, ParticleSet& other);
    void serialise(Archive& archive, std::size_t count);
    void scale_weights(Queue& queue, std::size_t count, double factor);

private:
    Buffer<int> cell_;
    std::array<Reals, 3> fraction_, u_;
    Reals weight_;
    Buffer<std::uint32_t> id_;
};

class TiledParticles {
public:
    static constexpr std::int64_t most_particles = std::int64_t{1} << 30;
    static constexpr std::size_t bytes_per_tile = 5 * sizeof(int);

    /// With some to spare, the host seldom has to ask how many there really are.
    static std::int64_t room_to_grow(std::int64_t count) { return std::min(count + count / 8, most_particles); }

    /// With no particles, and room for that many. `per_cell` says how many teams a tile deserves.
    TiledParticles(Queue& queue, const Mesh& mesh, std::int64_t room, int per_cell);

    /// For a pass over them. One that stores them must begin with `start_storing` and be followed by `list`.
    [[nodiscard]] kernel::TileLists lists() const;
    [[nodiscard]] int teams() const { return mesh_.tiles() * slices_; }
    /// Returns the counts that the pass must fill.
    kernel::Ptr<kernel::uint> start_storing();
    /// Lists the particles by their new tiles, together with the first `count` of `newcomers`. It may take more memory.
    void list(const ParticleSet* newcomers = nullptr, std::int64_t count = 0);

    /// Before the first `list` it is free, and may serve as the newcomers.
    [[nodiscard]] ParticleSet& last_written() { return sets_[0]; }
    /// These two wait. Until a pass has stored them, `read` lacks the newcomers and may have absorbed particles.
    /// A share below 1 takes about that many, and the same ones each time.
    [[nodiscard]] std::int64_t count();
    [[nodiscard]] HostParticles read(double share);
    /// Saving needs a pass that has just stored them where they were. Restoring multiplies their weights.
    void serialise(Archive& archive, const Domain& domain, double weight_factor);
    [[nodiscard]] std::size_t bytes() const;

private:
    [[nodiscard]] std::int64_t total_of(const Buffer<std::uint32_t>& begins);
    /// Of all that were saved.
    [[nodiscard]] std::vector<Range> own_among(Archive& archive, const Domain& domain, std::size_t all) const;
    void make_room(std::int64_t newcomers);
    void migrate(int stage, const ParticleSet& from, std::int64_t newcomers);

    Queue& queue_;
    const Mesh& mesh_;
    int slices_;
    std::array<ParticleSet, 2> sets_;
    std::array<Buffer<std::uint32_t>, 2> begins_;
    Buffer<std::uint32_t> counts_;
    Buffer<int> arrivals_, stayers_;
    Scan scan_;
    std::int64_t at_most_ = 0;  // what the host knows of their number without asking
    bool stored_ = false;
};

}  // namespace trine::particles

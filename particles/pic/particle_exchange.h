// Sends the macroparticles that have left this rank's slab to the neighbouring ranks, and receives theirs. They are
// packed on the device, and travel through the host.
#pragma once

#include "particles/pic/kernels/particle_exchange.h"
#include "particles/pic/tiled_particles.h"

namespace trine::particles {

class ParticleExchange {
public:
    ParticleExchange(Queue& queue, const Mesh& mesh, const Domain& domain);

    /// Call it after a pass has stored the particles and filled `counts`, and before they are sorted. Returns how many
    /// particles this rank has received.
    std::int64_t exchange(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts);
    /// Writes the received particles to the set, from index `first` on.
    void unpack(const ParticleSet& set, std::int64_t first);

private:
    /// Packed particles, as kernels/particle_exchange.h lays them out.
    struct Message {
        std::vector<int> integers;
        std::vector<kernel::real> reals;

        void clear() {
            integers.clear();
            reals.clear();
        }
    };

    void pack(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts, Side side);
    void reserve(int records);
    void launch(const char* name, int teams, kernel::ParticleExchangeArgs args);
    [[nodiscard]] int received_count() const { return int(received_.integers.size() / size_.integers); }

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    ParticleSize size_;
    std::size_t real_words_;  // in one particle's record of reals
    int capacity_ = 0;        // of the two device buffers, in records
    Buffer<int> integers_;
    Buffer<kernel::real> reals_;
    Buffer<int> outgoing_count_;
    Message sent_, received_;
};

}  // namespace trine::particles

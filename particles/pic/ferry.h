// Takes a species' particles to the slabs that they have moved into. They are packed on the device.
#pragma once

#include "particles/pic/domain.h"
#include "particles/pic/kernels/ferry.h"
#include "particles/pic/tiled_particles.h"

namespace trine::particles {

class Ferry {
public:
    Ferry(Queue& queue, const Mesh& mesh, const Domain& domain);

    /// After a pass has stored the particles, with those counts, and before they are listed. Returns how many have
    /// come.
    std::int64_t cross(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts);
    /// Puts those into the set, from that place on.
    void unload(const ParticleSet& set, std::int64_t first);

private:
    struct Passengers {
        std::vector<int> labels;
        std::vector<kernel::real> values;

        [[nodiscard]] int count() const { return int(labels.size() / kernel::PASSENGER_LABELS); }
    };

    void embark(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts, Side side);
    void make_seats(int count);
    void launch(const char* name, int teams, kernel::FerryArgs args);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    std::size_t value_words_;  // of each passenger
    int seats_ = 0;
    Buffer<int> labels_, wanted_;
    Buffer<kernel::real> values_;
    Passengers going_, coming_;
};

}  // namespace trine::particles

// The host's part of MCMC densification (relocate.h): it shares out the copies among all ranks' chunks, and passes them
// between ranks. The result does not depend on the number of ranks.
#pragma once

#include "splatting/training/relocate.h"
#include "splatting/training/trained_splats.h"

namespace trine::splatting {

class Densifier {
public:
    /// Dead splats beyond `max_copies` wait for a later call.
    Densifier(Queue& queue, Ranks& ranks, const TrainedSplats& splats, int max_copies);

    /// Collective. Relocates the dead splats, and adds new ones up to `count`, unless none is alive.
    void densify(TrainedSplats& splats, int count, std::uint32_t seed);

private:
    using Plans = std::vector<kernel::ChunkPlan>;  // for all ranks' chunks, and one more for the totals

    [[nodiscard]] Plans gather_weights(const TrainedSplats& splats);
    void exchange_copies(const Plans& plans);

    Queue& queue_;
    Ranks& ranks_;
    int max_copies_;
    Buffer<int> weights_;
    Buffer<kernel::ChunkPlan> plans_;
    Buffer<kernel::vec4> copies_;
};

}  // namespace trine::splatting

// One rank's share of the splats that are being trained, with Adam's moments. parameters.h has the layout.
#pragma once

#include "compute/archive.h"
#include "splatting/training/parameters.h"
#include "trine/splats.h"

namespace trine::splatting {

/// A rank has a block of the chunks. Splats are dealt to all chunks in turn, so ranks' shares stay even as they grow.
class TrainedSplats {
public:
    TrainedSplats(Queue& queue, Ranks& ranks, int chunks, const Splats& initial);

    /// Of all ranks.
    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] int chunks() const { return chunks_; }
    [[nodiscard]] Range own_chunks() const { return own_; }
    /// How many of `count` splats are in that chunk.
    [[nodiscard]] int chunk_size(int chunk, int count) const { return (count + chunks_ - 1 - chunk) / chunks_; }
    /// The new slots must have been filled.
    void set_count(int count);

    [[nodiscard]] kernel::ParameterSet parameters(int degree) const;
    [[nodiscard]] kernel::Ptr<kernel::vec4> first_moments() const { return first_moments_.ptr(); }
    [[nodiscard]] kernel::Ptr<kernel::vec4> second_moments() const { return second_moments_.ptr(); }

    /// Collective. The first rank gets all splats but the dead ones, and the others get none.
    [[nodiscard]] Splats gather() const;
    void serialise(Archive& archive);

private:
    Queue& queue_;
    Ranks& ranks_;
    int chunks_, count_ = 0;
    Range own_;
    Buffer<kernel::vec4> quads_, first_moments_, second_moments_;
    Buffer<int> chunk_sizes_;
};

}  // namespace trine::splatting

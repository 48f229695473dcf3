// Orders a set's splats by importance. Every budget draws a prefix of that one order.
#pragma once

#include "splatting/budget/cluster.h"
#include "splatting/budget/contribution.h"

namespace trine::splatting {

struct Ranking {
    std::vector<int> ranks;                        ///< [splat]
    std::vector<kernel::PackedMergeDelta> deltas;  ///< [level from 1, rank]
};

/// Each level of detail drops the half of the splats that contribute least for their work. A dropped splat is merged
/// into the most similar of its nearest kept neighbours, which inherits its contribution. Only moving splats need
/// opacity histories.
Ranking rank_splats(const Splats& splats, const Contributions& contributions,
                    std::span<const OpacityHistory> histories = {});

}  // namespace trine::splatting

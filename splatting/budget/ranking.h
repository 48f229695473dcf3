// One order of a set's splats, of which every budget draws the first.
#pragma once

#include "splatting/budget/cluster.h"
#include "splatting/budget/contribution.h"

namespace trine::splatting {

struct Ranking {
    std::vector<int> ranks;                   ///< [splat]
    std::vector<kernel::PackedCover> covers;  ///< [level from 1, rank]
};

/// Each level drops the half that gives least for its work. The most like of its kept neighbours absorbs each dropped
/// splat, and inherits its contribution. Only splats that come and go need presences.
Ranking rank_splats(const Splats& splats, const Contributions& contributions, std::span<const Presence> presences = {});

}  // namespace trine::splatting

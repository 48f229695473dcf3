// A deck, with every default resolved, for people and scripts.
#pragma once

#include "engine/output/run_files.h"
#include "particles/pic/estimate.h"

namespace trine::engine {

Json settings_of(const particles::Deck& deck);

/// Step 0, every Kth step, and the last.
std::int64_t count_snapshots(const particles::Deck& deck);

/// Roughly, if the box is as full as it will ever be.
double bytes_per_snapshot(const particles::Deck& deck, const particles::ResourceEstimate& estimate);
/// Of all snapshots.
double disk_bytes(const particles::Deck& deck, const particles::ResourceEstimate& estimate);
/// If every species had its peak at once.
std::int64_t most_particles(const particles::ResourceEstimate& estimate);

}  // namespace trine::engine

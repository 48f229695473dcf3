// A deck's resolved settings and the size of its output, for a manifest and for `trine info`.
#pragma once

#include "engine/output/disk_forecast.h"
#include "engine/output/run_files.h"
#include "particles/pic/estimate.h"

namespace trine::engine {

Json settings_of(const particles::Deck& deck);

/// Counts step 0, every Kth step, and the last.
std::int64_t count_snapshots(const particles::Deck& deck);

/// An estimate, with every species at its peak count.
double bytes_per_snapshot(const particles::Deck& deck, const particles::ResourceEstimate& estimate);
/// An estimate for all snapshots together.
double disk_bytes(const particles::Deck& deck, const particles::ResourceEstimate& estimate);
/// The same, with the history, and a checkpoint.
DiskForecast disk_forecast(const particles::Deck& deck, const particles::ResourceEstimate& estimate);
/// The sum of the species' peak counts.
std::int64_t max_particles(const particles::ResourceEstimate& estimate);

}  // namespace trine::engine

// A tokamak's settings, resource estimate and results, for a manifest, a summary and `trine info`.
#pragma once

#include "engine/output/disk_forecast.h"
#include "engine/output/run_files.h"
#include "engine/tokamak/records.h"
#include "particles/gyro/simulation.h"

namespace trine::engine {

/// The deck, with every default resolved.
Json settings_of(const tokamak::Deck& deck);
/// A row of the spectrum.
Json describe(const ModeRecord& mode);
Json describe(const std::vector<ModeRecord>& modes);
/// The number of lost orbits, and the largest drifts of the invariants.
Json describe(const OrbitsRecord& record);

/// Prefixes the text with "n = 3: ".
std::string about_mode(int n, const std::string& warning);

/// The maximum over the toroidal numbers, with every warning. A warning that they all have is given once.
tokamak::ResourceEstimate estimate_all(const tokamak::Deck& deck);
/// An estimate, without checkpoints.
double disk_bytes(const tokamak::Deck& deck, const tokamak::ResourceEstimate& estimate);
/// The same, with the history, and a checkpoint.
DiskForecast disk_forecast(const tokamak::Deck& deck, const tokamak::ResourceEstimate& estimate);

}  // namespace trine::engine

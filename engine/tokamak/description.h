// A tokamak's deck, its needs and its results, for people and scripts.
#pragma once

#include "engine/output/run_files.h"
#include "engine/tokamak/records.h"
#include "particles/gyro/simulation.h"

namespace trine::engine {

/// The deck, with every default resolved.
Json settings_of(const tokamak::Deck& deck);
/// A row of the spectrum.
Json describe(const ModeRecord& mode);
Json describe(const std::vector<ModeRecord>& modes);
/// How many were lost, and the largest drifts.
Json describe(const OrbitsRecord& record);

/// With "n = 3: " before it.
std::string about_mode(int n, const std::string& warning);

/// The most that any toroidal number needs, and every warning. One that they all have is given once.
tokamak::ResourceEstimate estimate_all(const tokamak::Deck& deck);
/// Roughly, and without checkpoints.
double disk_bytes(const tokamak::Deck& deck, const tokamak::ResourceEstimate& estimate);

}  // namespace trine::engine

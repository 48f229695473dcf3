// A tokamak as a Timeline: a mode or orbits, simulated from a deck or replayed from a run; or an equilibrium alone.
#pragma once

#include "engine/playback/timeline.h"
#include "engine/tokamak/records.h"
#include "particles/tokamak/deck.h"

namespace trine::engine {

inline constexpr std::size_t max_drawn_orbits = 256;

/// Has either a mode or `orbits`. An equilibrium alone has a record with no orbits.
struct TokamakSnapshot final : Snapshot {
    std::shared_ptr<const MeshRecord> mesh;
    ModeRecord mode;
    PotentialRecord potential;
    std::shared_ptr<const OrbitsRecord> orbits;
};

/// Simulates the deck's first toroidal number. Orbits are instead integrated to their end before this returns: `go_on`
/// receives the fraction that is done, and returns false to stop early.
std::unique_ptr<Timeline> simulate_tokamak(tokamak::Deck deck, std::shared_ptr<Device> device,
                                           std::vector<std::string>& notes, const std::function<bool(double)>& go_on);

/// A scan's modes are played one after another.
std::unique_ptr<Timeline> replay_tokamak(const std::filesystem::path& folder);

/// The paths up to that time, of at most `max_drawn_orbits` orbits.
OrbitsRecord orbits_until(const OrbitsRecord& record, double time);

/// From a G-EQDSK file.
std::shared_ptr<const TokamakSnapshot> equilibrium_snapshot(const std::filesystem::path& file,
                                                            std::vector<std::string>& notes);

}  // namespace trine::engine

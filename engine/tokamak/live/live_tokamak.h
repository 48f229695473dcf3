// A tokamak to watch: a mode as it grows, orbits as they are traced, either from its run, or a bare equilibrium.
#pragma once

#include "engine/playback/timeline.h"
#include "engine/tokamak/records.h"
#include "particles/tokamak/deck.h"

namespace trine::engine {

inline constexpr std::size_t most_drawn_orbits = 256;

/// It has a mode, or else orbits, of which those of an equilibrium are none.
struct TokamakMoment final : Moment {
    std::shared_ptr<const MeshRecord> mesh;
    ModeRecord mode;
    PotentialRecord potential;
    std::shared_ptr<const OrbitsRecord> orbits;
};

/// Of a deck's first toroidal number. Orbits are followed to their end first; `go_on` hears the share
/// that is done, and may end them early.
std::unique_ptr<Live> simulate_tokamak(tokamak::Deck deck, std::shared_ptr<Device> device,
                                       std::vector<std::string>& notes, const std::function<bool(double)>& go_on);

/// The modes of a scan follow each other.
std::unique_ptr<Live> replay_tokamak(const std::filesystem::path& folder);

/// What has been traced by then, of as many orbits as a plot can show.
OrbitsRecord orbits_until(const OrbitsRecord& record, double time);

/// From a G-EQDSK file.
std::shared_ptr<const TokamakMoment> look_at_equilibrium(const std::filesystem::path& file,
                                                         std::vector<std::string>& notes);

}  // namespace trine::engine

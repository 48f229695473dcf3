// A particle-in-cell plasma as a Timeline: simulated from a deck, or replayed from its run.
#pragma once

#include "engine/plasma/panels.h"
#include "engine/playback/timeline.h"

namespace trine::engine {

/// What all snapshots share.
struct PlasmaDescription {
    PlasmaLayout layout;
    std::vector<Column> columns;
    std::vector<std::string> components;  ///< of the fields that can be shown
    std::string default_component;
};

/// What the viewer wants in each snapshot.
struct PlasmaQuery {
    std::string component;
    Plane plane;
    std::int64_t max_particles = 0;

    bool operator==(const PlasmaQuery&) const = default;
};

/// The largest magnitudes of momentum and kinetic energy among some particles.
struct Extents {
    std::array<double, 3> u{};
    double energy = 0;
};

/// gamma - 1.
double kinetic_energy(const PlasmaParticles& particles, std::size_t index);

struct PlasmaSnapshot final : Snapshot {
    std::int64_t simulated_steps = 0;
    PlasmaQuery query;
    std::optional<SnapshotFile::Field> field;
    std::vector<plots::Range> box;         ///< [axis], if there are particles
    std::vector<PlasmaParticles> species;  ///< a sample of each species in the layout
    std::vector<Extents> extents;          ///< of those samples
    std::int64_t particles = 0;            ///< the total, of which `species` is a sample
    History history;                       ///< decimated
};

class PlasmaView {
public:
    virtual ~PlasmaView() = default;

    std::shared_ptr<const PlasmaDescription> description;
    PlasmaQuery query;
};

/// Both results also derive from PlasmaView.
std::unique_ptr<Timeline> simulate_plasma(particles::Deck deck, std::shared_ptr<Device> device,
                                          std::vector<std::string>& notes);
std::unique_ptr<Timeline> replay_plasma(const std::filesystem::path& folder);

}  // namespace trine::engine

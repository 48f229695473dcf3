// A particle-in-cell plasma to watch: as it is simulated, or from its run.
#pragma once

#include "engine/plasma/panels.h"
#include "engine/playback/timeline.h"

namespace trine::engine {

/// What stays the same from moment to moment.
struct PlasmaSubject {
    Outline outline;
    std::vector<Column> columns;
    std::vector<std::string> components;  ///< of the fields that can be shown
    std::string usual_component;
};

/// What a moment should hold.
struct PlasmaProbe {
    std::string component;
    Plane plane;
    std::int64_t most_particles = 0;

    bool operator==(const PlasmaProbe&) const = default;
};

/// The greatest sizes among some particles.
struct Extents {
    std::array<double, 3> u{};
    double energy = 0;
};

/// gamma - 1.
double kinetic_energy(const PlasmaParticles& particles, std::size_t index);

struct PlasmaMoment final : Moment {
    std::int64_t simulated_steps = 0;
    PlasmaProbe probe;
    std::optional<SnapshotFile::Field> field;
    std::vector<plots::Range> box;         ///< [axis], if there are particles
    std::vector<PlasmaParticles> species;  ///< a sample of each of the outline's
    std::vector<Extents> extents;          ///< of those samples
    std::int64_t particles = 0;            ///< in all
    History history;                       ///< thinned
};

class WatchedPlasma {
public:
    virtual ~WatchedPlasma() = default;

    std::shared_ptr<const PlasmaSubject> subject;
    PlasmaProbe probe;
};

/// Both are also a WatchedPlasma.
std::unique_ptr<Live> simulate_plasma(particles::Deck deck, std::shared_ptr<Device> device,
                                      std::vector<std::string>& notes);
std::unique_ptr<Live> replay_plasma(const std::filesystem::path& folder);

}  // namespace trine::engine

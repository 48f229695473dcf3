// The fields and particles that a deck's output names, copied to the host.
#pragma once

#include "engine/plasma/names.h"
#include "particles/pic/simulation.h"

namespace trine::engine {

struct SnapshotData {
    std::int64_t step = 0;
    double window_offset = 0;                      ///< how far the moving window has moved
    std::vector<std::vector<PlasmaField>> fields;  ///< [the output's field][component]
    std::vector<PlasmaParticles> particles;        ///< [the output's species]
    std::vector<PlasmaField> histograms;
};

inline SnapshotData download_snapshot(particles::Simulation& simulation) {
    const particles::Output& output = simulation.deck().output;
    SnapshotData snapshot{simulation.steps(), simulation.window_offset()};
    for (const std::string& name : output.fields) {
        std::vector<PlasmaField>& field = snapshot.fields.emplace_back();
        for (const std::string& component : components_of(name)) field.push_back(simulation.field(component));
    }
    for (const std::string& name : output.particles) snapshot.particles.push_back(simulation.particles(name));
    for (const particles::Histogram& one : output.histograms) snapshot.histograms.push_back(simulation.field(one.name));
    return snapshot;
}

}  // namespace trine::engine

#include "engine/plasma/plasma_simulation.h"

#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "engine/plasma/description.h"
#include "engine/plasma/plasma_recorder.h"
#include "engine/plasma/snapshot_data.h"

namespace trine::engine {

PlasmaSimulation::PlasmaSimulation(particles::Deck deck, std::shared_ptr<Device> device, Ranks& ranks)
    : deck_(std::make_shared<particles::Deck>(std::move(deck))),
      device_(std::move(device)),
      ranks_(ranks),
      solver_(particles::make_simulation(*deck_, device_->make_queue(), ranks_)) {}

particles::Simulation& PlasmaSimulation::solver() const {
    if (!solver_) throw make_error("the plasma could not be set up again; reset it");
    return *solver_;
}

void PlasmaSimulation::restart() {
    solver_.reset();  // two might not fit on the device
    particle_steps_ = 0;
    solver_ = particles::make_simulation(*deck_, device_->make_queue(), ranks_);
}

void PlasmaSimulation::advance(int count) {
    solver().step(count);
    particle_steps_ += double(solver().particle_count()) * count;
}

void PlasmaSimulation::serialise(Archive& archive) {
    archive.serialise("particle_steps", particle_steps_);
    archive.within("plasma", [&] { solver().serialise(archive); });
}

void PlasmaSimulation::handle_command(int command) {
    switch (WorkerCommand(command)) {
        case download_snapshot_command: download_snapshot(solver()); break;
        case download_history_command: std::ignore = solver().history(step()); break;
        case count_particles_command: std::ignore = solver().particle_count(); break;
    }
    release_history(step());
}

Json PlasmaSimulation::manifest() {
    Json settings = settings_of(*deck_);
    settings.update(settings_of(device_->info()));
    settings["ranks"] = ranks_.size();
    Json history = Json::array();
    for (const Column& column : history_columns(*deck_))
        history.push_back({{"name", column.name}, {"unit", column.unit}, {"unit_si", column.unit_si}});
    Json inputs = values_of(deck_->text, deck_->settings, {"time.steps", "time.end", "output.every"});
    for (const auto& [key, file] : deck_->files) inputs["files"][key] = Checksum().add_file(file).text();
    return {{"settings", settings},
            {"warnings", solver().estimate().warnings},
            {"peak_densities", solver().estimate().peak_density},
            {"history", history},
            {"inputs", inputs}};
}

std::unique_ptr<Recorder> PlasmaSimulation::make_recorder(OutputFolder& output) {
    return std::make_unique<PlasmaRecorder>(*this, output);
}

}  // namespace trine::engine

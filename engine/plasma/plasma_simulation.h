// The particle-in-cell solver, as a Simulation.
#pragma once

#include "engine/plasma/plasma_files.h"
#include "engine/run/simulation.h"
#include "particles/pic/simulation.h"

namespace trine::engine {

class PlasmaSimulation : public Simulation {
public:
    enum WorkerCommand { download_snapshot_command, download_history_command, count_particles_command };

    PlasmaSimulation(particles::Deck deck, std::shared_ptr<Device> device, Ranks& ranks = Ranks::alone());

    [[nodiscard]] Queue& queue() override { return solver().queue(); }
    [[nodiscard]] std::vector<Queue*> queues() override {
        return solver_ ? Simulation::queues() : std::vector<Queue*>();
    }
    [[nodiscard]] Ranks& ranks() override { return ranks_; }
    [[nodiscard]] Schedule schedule() const override { return {deck_->steps, deck_->output.every}; }
    [[nodiscard]] std::int64_t step() const override { return solver_ ? solver_->steps() : 0; }
    void advance(int count) override;
    void serialise(Archive& archive) override;
    void handle_command(int command) override;

    [[nodiscard]] const RunFormat& format() const override { return plasma_format; }
    [[nodiscard]] Json manifest() override;
    [[nodiscard]] KeptInputs take_kept_inputs() override {
        return {.texts = {{deck_file, deck_->text}}, .large = deck_->files};
    }
    [[nodiscard]] std::unique_ptr<Recorder> make_recorder(OutputFolder& output) override;

    /// Throws Error after a reset that failed.
    [[nodiscard]] particles::Simulation& solver() const;
    [[nodiscard]] const std::shared_ptr<const particles::Deck>& deck() const { return deck_; }
    /// The sum over all steps of the number of particles.
    [[nodiscard]] double particle_steps() const { return particle_steps_; }
    /// Frees the solver's history before that step, which has been recorded.
    virtual void release_history(std::int64_t end_step) { solver().forget_history(end_step); }

protected:
    void restart() override;

private:
    std::shared_ptr<const particles::Deck> deck_;
    std::shared_ptr<Device> device_;
    Ranks& ranks_;
    std::unique_ptr<particles::Simulation> solver_;
    double particle_steps_ = 0;
};

}  // namespace trine::engine

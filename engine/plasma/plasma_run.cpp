#include "engine/plasma/plasma_run.h"

#include "engine/plasma/plasma_writer.h"
#include "engine/plasma/snapshot_data.h"

namespace trine::engine {
namespace {

class PlasmaStepper final : public Stepper {
public:
    /// Only the first rank has a writer.
    PlasmaStepper(particles::Simulation& simulation, PlasmaWriter* writer) : simulation_(simulation), writer_(writer) {}

    Queue& queue() override { return simulation_.queue(); }
    Ranks& ranks() override { return simulation_.ranks(); }
    [[nodiscard]] std::int64_t steps() const override { return simulation_.steps(); }
    [[nodiscard]] double particle_steps() const { return particle_steps_; }
    Pending flush() override { return writer_->flush(); }
    void take_up(std::int64_t first_step) override { writer_->take_up(first_step); }

    void step(int count) override {
        simulation_.step(count);
        particle_steps_ += double(simulation_.particle_count()) * count;
    }

    void record() override {
        const particles::Deck& deck = simulation_.deck();
        if (steps() > 0) writer_->poll();
        simulation_.forget_history(writer_->rows());
        if (steps() % deck.output.every == 0 || steps() == deck.steps) writer_->save_snapshot();
    }

    void serialise(Archive& archive) override {
        archive.serialise("particle_steps", particle_steps_);
        archive.within("plasma", [&] { simulation_.serialise(archive); });
    }

    void obey(Order order) override {
        if (order == Order::snapshot) take_snapshot(simulation_);
        if (order == Order::history) std::ignore = simulation_.history(steps());
        if (order == Order::count) std::ignore = simulation_.particle_count();
        simulation_.forget_history(steps());
    }

private:
    particles::Simulation& simulation_;
    PlasmaWriter* writer_;
    double particle_steps_ = 0;
};

}  // namespace

std::optional<PlasmaOutcome> record(particles::Simulation& simulation, const RunTarget& target,
                                    Supervisor& supervisor) {
    const particles::Deck& deck = simulation.deck();
    PlasmaWriter writer(target, simulation);
    if (writer.claim().is_complete()) return {};
    PlasmaStepper stepper(simulation, &writer);
    const RunProgress progress = run_course(stepper, {deck.steps, deck.output.every}, writer.claim(), supervisor);
    if (progress.steps == deck.steps) {
        give(simulation.ranks(), {Order::count});
        writer.finish({{"seconds", progress.seconds},
                       {"stepping_seconds", progress.stepping_seconds},
                       {"particle_steps", std::uint64_t(stepper.particle_steps())},
                       {"particles", simulation.particle_count()}});
    }
    return PlasmaOutcome{progress, stepper.particle_steps(), writer.snapshots(), writer.claim().bytes()};
}

void serve(particles::Simulation& simulation) {
    PlasmaStepper stepper(simulation, nullptr);
    serve(stepper);
}

}  // namespace trine::engine

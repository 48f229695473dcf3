#include "engine/tokamak/tokamak_run.h"

namespace trine::engine {
namespace {

/// Its few files are small, and are written as they come.
template <class Simulation>
class TokamakStepper final : public Stepper {
public:
    TokamakStepper(Simulation& simulation, Ranks& ranks, std::function<void()> before_steps)
        : simulation_(simulation), ranks_(ranks), before_steps_(std::move(before_steps)) {}

    Queue& queue() override { return simulation_.queue(); }
    Ranks& ranks() override { return ranks_; }
    [[nodiscard]] std::int64_t steps() const override { return simulation_.steps(); }
    void record() override {}
    Pending flush() override { return {}; }
    void keep(Archive& archive) override { simulation_.keep(archive); }

    void step(int count) override {
        before_steps_();
        simulation_.step(count);
    }

private:
    Simulation& simulation_;
    Ranks& ranks_;
    std::function<void()> before_steps_;
};

}  // namespace

RunProgress record_mode(tokamak::Simulation& simulation, int n, TokamakWriter& writer, Supervisor& supervisor) {
    const tokamak::Deck& deck = writer.deck();
    // The mode's own file has the last potential, so a snapshot waits until more steps are sure to come.
    TokamakStepper stepper(simulation, simulation.ranks(), [&] {
        if (deck.every > 0 && simulation.steps() % deck.every == 0) writer.save_potential(simulation, n);
    });
    const RunProgress progress =
        run_course(stepper, {deck.steps, deck.every, fmt::format("n{}", n)}, writer.claim(), supervisor);
    give(simulation.ranks(), {Order::dismiss});
    writer.save_mode(simulation, n);
    return progress;
}

void serve(tokamak::Simulation& simulation) {
    TokamakStepper stepper(simulation, simulation.ranks(), [] {});
    serve(stepper);
}

RunProgress follow(tokamak::OrbitFollower& follower, TokamakWriter& writer, Supervisor& supervisor) {
    TokamakStepper stepper(follower, Ranks::alone(), [] {});
    return run_course(stepper, {writer.deck().steps}, writer.claim(), supervisor);
}

}  // namespace trine::engine

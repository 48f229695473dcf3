#include "engine/tokamak/tokamak_run.h"

namespace trine::engine {
namespace {

// A tokamak's few files are small, and are written as they come.

class ModeStepper final : public Stepper {
public:
    /// Only the first rank has a writer.
    ModeStepper(tokamak::Simulation& simulation, int n, TokamakWriter* writer)
        : simulation_(simulation), n_(n), writer_(writer) {}

    Queue& queue() override { return simulation_.queue(); }
    Ranks& ranks() override { return simulation_.ranks(); }
    [[nodiscard]] std::int64_t steps() const override { return simulation_.steps(); }
    void record() override {}
    Pending flush() override { return {}; }
    void serialise(Archive& archive) override { simulation_.serialise(archive); }

    // The mode's own file has the last potential, so a snapshot waits until more steps are sure to come.
    void step(int count) override {
        const std::int64_t every = writer_ != nullptr ? writer_->deck().every : 0;
        if (every > 0 && steps() % every == 0) writer_->save_potential(simulation_, n_);
        simulation_.step(count);
    }

    void take_up(std::int64_t first_step) override {
        writer_->take_up(n_, first_step);
        writer_->save_inputs();
    }

private:
    tokamak::Simulation& simulation_;
    int n_;
    TokamakWriter* writer_;
};

/// Orbits are saved only together with a checkpoint or at their end, so no file is ever ahead. Their length is an
/// input, so it cannot be cut.
class OrbitStepper final : public Stepper {
public:
    OrbitStepper(tokamak::OrbitFollower& follower, TokamakWriter& writer) : follower_(follower), writer_(writer) {}

    Queue& queue() override { return follower_.queue(); }
    Ranks& ranks() override { return Ranks::alone(); }
    [[nodiscard]] std::int64_t steps() const override { return follower_.steps(); }
    void step(int count) override { follower_.step(count); }
    void record() override {}
    Pending flush() override { return {}; }
    void serialise(Archive& archive) override { follower_.serialise(archive); }
    void take_up(std::int64_t /*first_step*/) override { writer_.save_inputs(); }

private:
    tokamak::OrbitFollower& follower_;
    TokamakWriter& writer_;
};

}  // namespace

RunProgress record_mode(tokamak::Simulation& simulation, int n, TokamakWriter& writer, Supervisor& supervisor) {
    const tokamak::Deck& deck = writer.deck();
    ModeStepper stepper(simulation, n, &writer);
    const RunProgress progress =
        run_course(stepper, {deck.steps, deck.every, fmt::format("n{}", n)}, writer.claim(), supervisor);
    give(simulation.ranks(), {Order::dismiss});
    writer.save_mode(simulation, n);
    return progress;
}

void serve(tokamak::Simulation& simulation) {
    ModeStepper stepper(simulation, 0, nullptr);
    serve(stepper);
}

RunProgress follow(tokamak::OrbitFollower& follower, TokamakWriter& writer, Supervisor& supervisor) {
    OrbitStepper stepper(follower, writer);
    return run_course(stepper, {writer.deck().steps}, writer.claim(), supervisor);
}

}  // namespace trine::engine

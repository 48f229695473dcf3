#include "engine/tokamak/tokamak_simulations.h"

#include "engine/output/json.h"

namespace trine::engine {
namespace {

class SingleModeRecorder final : public ModeRecorder {
public:
    using ModeRecorder::ModeRecorder;

    void finish(const std::optional<RunProgress>& progress) override {
        ModeRecorder::finish(progress);
        writer_->save_spectrum();
        if (simulation_.step() == writer_->deck().steps)
            writer_->output().finish({{"spectrum", describe(writer_->modes())}});
    }
};

/// The orbits are written only when a process ends, with its last checkpoint, so no file is ever ahead of that.
class OrbitRecorder final : public Recorder {
public:
    OrbitRecorder(tokamak::OrbitFollower& follower, const TokamakInputs& inputs, OutputFolder& output)
        : follower_(follower), writer_(output, inputs) {}

    void finish(const std::optional<RunProgress>& progress) override {
        summary_ = describe(writer_.save_orbits(follower_.orbits()));
        if (progress) summary_["seconds"] = progress->seconds;
        if (follower_.steps() == writer_.deck().steps) writer_.output().finish(summary_);
    }

    void report(const RunProgress& progress, Console& console) override {
        const std::string orbits = counted(writer_.deck().orbits.size(), "orbit");
        console.write_result(fmt::format("{} of {} lost to the wall", summary_["lost"].get<int>(), orbits));
        console.write_result(
            fmt::format("Largest drift: {:.2g} of the energy, and {:.2g} of the edge's flux in the toroidal momentum",
                        summary_["energy_drift"].get<double>(), summary_["momentum_drift"].get<double>()));
        console.say("Took {:.3g} s with recording", progress.seconds);
        console.say("Wrote {}: {}, {}", writer_.output().folder().string(), orbits,
                    rounded(double(writer_.output().bytes()), "B"));
    }

private:
    tokamak::OrbitFollower& follower_;
    TokamakWriter writer_;
    Json summary_;
};

}  // namespace

ModeSimulation::ModeSimulation(TokamakInputs inputs, int n, std::shared_ptr<Device> device, Ranks& ranks)
    : inputs_(std::move(inputs)),
      n_(n),
      device_(std::move(device)),
      ranks_(ranks),
      solver_(std::make_unique<tokamak::Simulation>(inputs_.deck, n_, device_->make_queue(), ranks_)) {}

Schedule ModeSimulation::schedule() const { return {inputs_.deck->steps, inputs_.deck->every, fmt::format("n{}", n_)}; }

tokamak::Simulation& ModeSimulation::solver() const {
    if (!solver_) throw make_error("the mode could not be set up again; reset it");
    return *solver_;
}

void ModeSimulation::restart() {
    solver_.reset();  // two might not fit on the device
    solver_ = std::make_unique<tokamak::Simulation>(inputs_.deck, n_, device_->make_queue(), ranks_);
}

std::unique_ptr<Recorder> ModeSimulation::make_recorder(OutputFolder& output) {
    return std::make_unique<SingleModeRecorder>(*this, std::make_shared<TokamakWriter>(output, inputs_));
}

// Nothing counts as missing: users delete snapshots to make room, and the checkpoint holds the whole history.
SavedOutput ModeRecorder::saved_output(std::int64_t /*next_step*/) const {
    const int n = simulation_.n();
    SavedOutput saved;
    for (const std::int64_t step : snapshots_in(writer_->output().folder(), n))
        saved.files.push_back({snapshot_file(n, step), step, step});
    if (const std::optional<ModeRecord> mode = writer_->saved_mode(n)) {
        const std::int64_t step = mode->history.back().step;
        saved.files.push_back({.name = mode_file(n), .first_step = step, .last_step = step, .index = xdmf_file(n)});
    }
    return saved;
}

// The mode's own file holds the last potential, so a snapshot is written only once more steps are sure to follow.
void ModeRecorder::before_advance() {
    const std::int64_t every = writer_->deck().every;
    if (every > 0 && simulation_.step() % every == 0) writer_->save_potential(simulation_.solver(), simulation_.n());
}

void ModeRecorder::finish(const std::optional<RunProgress>& /*progress*/) {
    writer_->save_mode(simulation_.solver(), simulation_.n());
}

std::unique_ptr<Recorder> OrbitSimulation::make_recorder(OutputFolder& output) {
    return std::make_unique<OrbitRecorder>(follower_, inputs_, output);
}

}  // namespace trine::engine

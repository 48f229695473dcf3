// One gyrokinetic mode, and a set of guiding-centre orbits, as Simulations.
#pragma once

#include "engine/run/simulation.h"
#include "engine/tokamak/tokamak_writer.h"
#include "particles/tokamak/orbits.h"

namespace trine::engine {

/// The mode of one toroidal number n.
class ModeSimulation : public Simulation {
public:
    ModeSimulation(TokamakInputs inputs, int n, std::shared_ptr<Device> device, Ranks& ranks = Ranks::alone());

    [[nodiscard]] Queue& queue() override { return solver().queue(); }
    [[nodiscard]] std::vector<Queue*> queues() override {
        return solver_ ? Simulation::queues() : std::vector<Queue*>();
    }
    [[nodiscard]] Ranks& ranks() override { return ranks_; }
    [[nodiscard]] Schedule schedule() const override;
    [[nodiscard]] std::int64_t step() const override { return solver_ ? solver_->steps() : 0; }
    void advance(int count) override { solver().step(count); }
    void serialise(Archive& archive) override { solver().serialise(archive); }

    [[nodiscard]] const RunFormat& format() const override { return tokamak_format; }
    [[nodiscard]] Json manifest() override { return inputs_.manifest(device_->info(), ranks_.size()); }
    [[nodiscard]] KeptInputs take_kept_inputs() override { return inputs_.kept(); }
    /// For a run of this mode alone.
    [[nodiscard]] std::unique_ptr<Recorder> make_recorder(OutputFolder& output) override;

    /// Throws Error after a reset that failed.
    [[nodiscard]] tokamak::Simulation& solver() const;
    [[nodiscard]] int n() const { return n_; }

protected:
    void restart() override;

    TokamakInputs inputs_;

private:
    int n_;
    std::shared_ptr<Device> device_;
    Ranks& ranks_;
    std::unique_ptr<tokamak::Simulation> solver_;
};

/// Writes one mode's files. It leaves the spectrum and the summary to its caller, since a run may have more modes.
class ModeRecorder : public Recorder {
public:
    ModeRecorder(ModeSimulation& simulation, std::shared_ptr<TokamakWriter> writer)
        : simulation_(simulation), writer_(std::move(writer)) {}

    [[nodiscard]] SavedOutput saved_output(std::int64_t next_step) const override;
    void before_advance() override;
    void finish(const std::optional<RunProgress>& progress) override;

protected:
    ModeSimulation& simulation_;
    std::shared_ptr<TokamakWriter> writer_;
};

class OrbitSimulation final : public Simulation {
public:
    OrbitSimulation(TokamakInputs inputs, Device& device)
        : inputs_(std::move(inputs)), queue_(device.make_queue()), follower_(*inputs_.deck, *queue_) {}

    [[nodiscard]] Queue& queue() override { return *queue_; }
    [[nodiscard]] Schedule schedule() const override { return {inputs_.deck->steps}; }
    [[nodiscard]] std::int64_t step() const override { return follower_.steps(); }
    void advance(int count) override { follower_.step(count); }
    void serialise(Archive& archive) override { follower_.serialise(archive); }

    [[nodiscard]] const RunFormat& format() const override { return tokamak_format; }
    [[nodiscard]] Json manifest() override { return inputs_.manifest(queue_->device().info()); }
    [[nodiscard]] KeptInputs take_kept_inputs() override { return inputs_.kept(); }
    [[nodiscard]] std::unique_ptr<Recorder> make_recorder(OutputFolder& output) override;

private:
    TokamakInputs inputs_;
    std::unique_ptr<Queue> queue_;
    tokamak::OrbitFollower follower_;
};

}  // namespace trine::engine

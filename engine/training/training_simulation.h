// A SplatTrainer as a Simulation.
#pragma once

#include "engine/run/simulation.h"
#include "engine/training/history.h"
#include "engine/training/kind.h"
#include "engine/training/training_files.h"
#include "splatting/training/splat_trainer.h"

namespace trine::engine {

/// The mean of the photos' scores.
Evaluation mean_of(std::span<const PhotoScore> scores, int step);

class TrainingSimulation : public Simulation {
public:
    TrainingSimulation(TrainingSettings settings, std::shared_ptr<const Dataset> dataset, Device& device,
                       Ranks& ranks = Ranks::alone());

    [[nodiscard]] Queue& queue() override { return *queue_; }
    [[nodiscard]] Ranks& ranks() override { return ranks_; }
    [[nodiscard]] Schedule schedule() const override { return {plan_.steps, every_}; }
    [[nodiscard]] std::int64_t step() const override { return trainer_ ? trainer_->steps() : 0; }
    void advance(int count) override;
    void serialise(Archive& archive) override;
    void handle_command(int command) override;

    [[nodiscard]] const RunFormat& format() const override { return training_format; }
    [[nodiscard]] Json manifest() override;
    [[nodiscard]] KeptInputs take_kept_inputs() override;
    [[nodiscard]] std::unique_ptr<Recorder> make_recorder(OutputFolder& output) override;

    /// Throws Error after a reset that failed.
    [[nodiscard]] splatting::SplatTrainer& trainer() const;
    /// Whether the held-out photos are scored at this step, and the history is written.
    [[nodiscard]] bool is_record_due() const { return step() % every_ == 0 || step() == plan_.steps; }
    [[nodiscard]] TrainingHistory history() const { return {trainer().history(), evaluations_, trainer().exposures()}; }
    /// On the first rank, which calls on the others.
    [[nodiscard]] Splats splats();
    [[nodiscard]] std::vector<PhotoScore> scores();

protected:
    void restart() override;

private:
    static constexpr int default_records = 20;
    enum WorkerCommand { send_splats, send_scores };

    TrainingSettings settings_;
    std::shared_ptr<const Dataset> dataset_;
    std::unique_ptr<Queue> queue_;
    Ranks& ranks_;
    std::unique_ptr<splatting::SplatTrainer> trainer_;
    splatting::TrainingPlan plan_;
    int every_;
    std::vector<Evaluation> evaluations_;
};

}  // namespace trine::engine

#include "trine/trainer.h"

#include "compute/jobs.h"
#include "splatting/training/splat_trainer.h"

namespace trine {

struct Trainer::Parts {
    Parts(Dataset dataset, const TrainingOptions& options, const DeviceChoice& given)
        : queue(open_queue(choice_for(Job::training, given))),
          choice(choice_of(queue->device(), given)),
          trainer(std::make_shared<const Dataset>(std::move(dataset)), options, *queue) {}

    std::unique_ptr<Queue> queue;
    DeviceChoice choice;
    splatting::SplatTrainer trainer;
};

Trainer::Trainer(Dataset dataset, const TrainingOptions& options, const DeviceChoice& device)
    : parts_(std::make_unique<Parts>(std::move(dataset), options, device)) {}
Trainer::Trainer(Trainer&& other) noexcept = default;
Trainer& Trainer::operator=(Trainer&& other) noexcept = default;
Trainer::~Trainer() = default;

DeviceChoice Trainer::device() const { return parts_->choice; }
int Trainer::steps() const { return parts_->trainer.steps(); }
int Trainer::total_steps() const { return parts_->trainer.plan().steps; }

void Trainer::step(int count) {
    if (count < 0) throw input_error("the number of steps must not be negative, and is {}", count);
    parts_->trainer.step(std::min(count, total_steps() - steps()));
    parts_->queue->finish();
}

Splats Trainer::splats() { return parts_->trainer.splats(); }
std::vector<TrainingSample> Trainer::history() { return parts_->trainer.history(); }
std::vector<PhotoScore> Trainer::evaluate() { return parts_->trainer.evaluate(); }

}  // namespace trine

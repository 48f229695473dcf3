#include "engine/training/training_simulation.h"

#include "engine/output/provenance.h"
#include "engine/training/dataset_record.h"
#include "engine/training/training_recorder.h"

namespace trine::engine {

Evaluation mean_of(std::span<const PhotoScore> scores, int step) {
    double psnr = 0, ssim = 0;
    for (const PhotoScore& score : scores) {
        psnr += score.psnr;
        ssim += score.ssim;
    }
    return {double(step), psnr / double(scores.size()), ssim / double(scores.size())};
}

TrainingSimulation::TrainingSimulation(TrainingSettings settings, std::shared_ptr<const Dataset> dataset,
                                       Device& device, Ranks& ranks)
    : settings_(std::move(settings)),
      dataset_(std::move(dataset)),
      queue_(device.make_queue()),
      ranks_(ranks),
      trainer_(std::make_unique<splatting::SplatTrainer>(dataset_, settings_.options, *queue_, ranks)),
      plan_(trainer_->plan()),
      every_(settings_.every.value_or(std::max(plan_.steps / default_records, 1))) {}

// The viewer's batches may pass a record.
void TrainingSimulation::advance(int count) {
    for (const std::int64_t end = step() + count; step() < end;) {
        trainer().step(int(clip_to_interval(end - step(), step(), every_)));
        if (is_record_due() && !plan_.held_out.empty())
            evaluations_.push_back(mean_of(trainer().evaluate(), int(step())));
    }
}

void TrainingSimulation::serialise(Archive& archive) {
    trainer().serialise(archive);
    if (!plan_.held_out.empty()) archive.serialise_as<double>("evaluations", evaluations_);
}

void TrainingSimulation::handle_command(int command) {
    if (command == send_splats) std::ignore = trainer().splats();
    if (command == send_scores) std::ignore = trainer().evaluate();
}

Splats TrainingSimulation::splats() {
    command_workers(send_splats);
    return trainer().splats();
}

std::vector<PhotoScore> TrainingSimulation::scores() {
    command_workers(send_scores);
    return trainer().evaluate();
}

Json TrainingSimulation::manifest() {
    Json settings = {{"dataset", std::filesystem::absolute(settings_.dataset)},
                     {"scale", settings_.photos.scale ? Json(*settings_.photos.scale) : Json()},
                     {"steps", plan_.steps},
                     {"every", every_},
                     {"splats", plan_.splats},
                     {"hold_out", plan_.hold_out},
                     {"batch", plan_.batch},
                     {"exposure", plan_.exposure},
                     {"seed", plan_.seed}};
    settings.update(settings_of(queue_->device().info()));
    return {{"settings", settings},
            {"inputs", inputs_of(*dataset_)},
            {"schedule_steps", plan_.steps},
            {"ranks", ranks_.size()}};
}

KeptInputs TrainingSimulation::take_kept_inputs() { return {.texts = {{cameras_copy, transforms_of(*dataset_)}}}; }

std::unique_ptr<Recorder> TrainingSimulation::make_recorder(OutputFolder& output) {
    return std::make_unique<TrainingRecorder>(*this, output);
}

splatting::SplatTrainer& TrainingSimulation::trainer() const {
    if (!trainer_) throw make_error("training could not be set up again; reset it");
    return *trainer_;
}

void TrainingSimulation::restart() {
    trainer_.reset();  // two might not fit on the device
    evaluations_.clear();
    trainer_ = std::make_unique<splatting::SplatTrainer>(dataset_, settings_.options, *queue_, ranks_);
}

}  // namespace trine::engine

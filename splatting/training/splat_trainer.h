// Trains splats on one device, or on one for each rank. A step is:
//
//   for each photo of the batch
//     project_forward.h   projects the splats to footprints
//     render/             sorts, bins and blends those
//     loss_forward.h, loss_backward.h   find the loss, and its gradient in the picture
//     batch_backward.h    takes that back to the footprints
//   optimise.h            takes those back to the splats, and steps Adam
//   end_step.h            steps the exposures
//   relocate.h            now and then, moves dead splats and adds new ones
//
// On one rank, only densification and streamed photos make the host wait.
#pragma once

#include "splatting/training/batch_renderer.h"
#include "splatting/training/densifier.h"
#include "splatting/training/photo_loss.h"
#include "splatting/training/photo_store.h"
#include "splatting/training/plan.h"
#include "splatting/training/scene_frame.h"

namespace trine::splatting {

/// With several ranks, each has the whole data set, and every call that is not const is collective.
class SplatTrainer {
public:
    /// By default, photos take what room the device has left. Throws InputError.
    SplatTrainer(std::shared_ptr<const Dataset> dataset, const TrainingOptions& options, Queue& queue,
                 Ranks& ranks = Ranks::alone(), std::optional<std::size_t> max_photo_bytes = {});

    [[nodiscard]] const TrainingPlan& plan() const { return plan_; }
    [[nodiscard]] int steps() const { return step_; }
    [[nodiscard]] int splat_count() const { return splats_.count(); }
    [[nodiscard]] int streamed_photos() const { return photos_.streamed(); }
    [[nodiscard]] std::vector<TrainingSample> history() const;
    [[nodiscard]] std::vector<float> exposures() const { return loss_.exposures(); }

    /// The steps may still be running when it returns.
    void step(int count);
    [[nodiscard]] std::vector<PhotoScore> evaluate();
    /// In the data set's frame. Only the first rank gets any.
    [[nodiscard]] Splats splats();
    void serialise(Archive& archive);

private:
    void render_and_differentiate();
    void optimise();
    [[nodiscard]] Comparison comparison(int view, int photo);
    [[nodiscard]] Eigen::Vector3f background_of(int view, int photo) const;
    [[nodiscard]] kernel::Ptr<const int> batch_on_device() const;
    /// A random number for one purpose, in this step.
    [[nodiscard]] std::uint64_t random(int purpose) const;

    std::shared_ptr<const Dataset> dataset_;
    Queue& queue_;
    TrainingPlan plan_;
    SceneFrame frame_;
    TrainedSplats splats_;
    BatchRenderer renderer_;
    PhotoLoss loss_;
    Densifier densifier_;
    std::vector<int> order_;
    Buffer<int> order_on_device_;
    Buffer<kernel::vec2> history_;
    std::vector<bool> is_transparent_;
    PhotoStore photos_;
    int step_ = 0;
};

}  // namespace trine::splatting

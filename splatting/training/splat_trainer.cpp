#include "splatting/training/splat_trainer.h"

#include "compute/random.h"
#include "splatting/arrays.h"
#include "splatting/checks.h"
#include "splatting/training/initial_splats.h"

TRINE_DECLARE_KERNEL(optimise, OptimiseArgs)

namespace trine::splatting {
namespace {

// The loss has these times the mean opacity, and times the mean scale.
constexpr float opacity_weight = 0.01f, scale_weight = 0.003f;
constexpr float noise_per_rate = 7.5e5f;

enum Purpose { for_noise, for_densifying, for_backgrounds };

std::vector<Camera> cameras_of(const Dataset& dataset) {
    std::vector<Camera> cameras;
    for (const Photo& photo : dataset.photos) cameras.push_back(photo.camera);
    return cameras;
}

TrainingPlan checked_plan(const Dataset& dataset, const TrainingOptions& options, const DeviceInfo& device, int ranks) {
    for (const auto& [camera, pixels] : dataset.photos) {
        check(camera);
        if (pixels.size() == std::size_t(camera.width) * camera.height) continue;
        throw input_error("camera '{}' is {}x{}, and its photo has {} pixels", camera.name, camera.width, camera.height,
                          pixels.size());
    }
    for (const SparsePoint& point : dataset.points) {
        if (!point.position.allFinite() || !point.colour.allFinite())
            throw input_error("the sparse points must be finite");
    }
    TrainingPlan plan(cameras_of(dataset), options, ranks);
    plan.require_room(device, ranks);
    return plan;
}

std::vector<Camera> local_cameras(const Dataset& dataset, const SceneFrame& frame) {
    std::vector<Camera> cameras = cameras_of(dataset);
    for (Camera& camera : cameras) camera = frame.to_local(camera);
    return cameras;
}

std::vector<bool> transparency_of(const Dataset& dataset) {
    const auto is_transparent = [](std::uint32_t pixel) { return pixel >> 24 != UINT8_MAX && pixel != Photo::ignored; };
    std::vector<bool> flags;
    for (const Photo& photo : dataset.photos) flags.push_back(std::ranges::any_of(photo.pixels, is_transparent));
    return flags;
}

/// A device that shares the host's memory would only hold a second copy.
std::size_t room_for_photos(const DeviceInfo& device, std::size_t taken) {
    const std::size_t usable = device.memory_bytes / 4 * 3;
    const bool shares_memory = device.backend == Backend::cpu || device.software || device.integrated;
    return shares_memory ? 0 : usable - std::min(taken, usable);
}

}  // namespace

SplatTrainer::SplatTrainer(std::shared_ptr<const Dataset> dataset, const TrainingOptions& options, Queue& queue,
                           Ranks& ranks, std::optional<std::size_t> max_photo_bytes)
    : dataset_(std::move(dataset)),
      queue_(queue),
      plan_(checked_plan(*dataset_, options, queue.device().info(), ranks.size())),
      frame_(*dataset_),
      splats_(queue, ranks, plan_.chunks(), initial_splats(*dataset_, frame_, plan_)),
      renderer_(queue, ranks, local_cameras(*dataset_, frame_), plan_.chunks(), plan_.batch, plan_.max_pixels),
      loss_(queue, ranks, local_cameras(*dataset_, frame_), plan_.training, plan_.batch, plan_.max_pixels),
      densifier_(queue, ranks, splats_, plan_.max_copies()),
      order_(plan_.photo_order()),
      order_on_device_(queue.upload(order_)),
      history_(queue.device(), plan_.steps),
      is_transparent_(transparency_of(*dataset_)),
      photos_(queue, dataset_->photos,
              max_photo_bytes.value_or(room_for_photos(queue.device().info(), plan_.device_bytes(ranks.size())))) {}

void SplatTrainer::step(int count) {
    TRINE_ASSERT(count <= plan_.steps - step_);
    for (int i = 0; i < count; ++i) {
        render_and_differentiate();
        optimise();
        ++step_;
        if (plan_.densifies_after(step_)) {
            densifier_.densify(splats_, plan_.splats_after(step_, splats_.count()),
                               std::uint32_t(random(for_densifying)));
        }
        queue_.start();
    }
}

void SplatTrainer::render_and_differentiate() {
    const auto photos = std::span(order_).subspan(std::size_t(step_) * plan_.batch, plan_.batch);
    renderer_.render(splats_.parameters(plan_.degree_at(step_)), photos, BatchRenderer::Pass::forward_and_backward,
                     [&](int view) {
                         loss_.differentiate(comparison(view, photos[view]), background_of(view, photos[view]),
                                             renderer_.gradient());
                     });
}

void SplatTrainer::optimise() {
    const kernel::LearningRates rates = plan_.rates_at(step_);
    queue_.run("optimise", kernel::optimise, {int(splats_.own_chunks().count)},
               {.set = splats_.parameters(plan_.degree_at(step_)),
                .views = renderer_.records(batch_on_device()),
                .first_moments = splats_.first_moments(),
                .second_moments = splats_.second_moments(),
                .adam = TrainingPlan::adam_at(step_ + 1, plan_.batch),
                .rates = rates,
                .opacity_penalty = opacity_weight / float(splats_.count()),
                .scale_penalty = scale_weight / (3 * float(splats_.count())),
                .noise_rate = noise_per_rate * rates.mean,
                .seed = std::uint32_t(random(for_noise)),
                .first_splat = int(splats_.own_chunks().first) * kernel::CHUNK});

    // An exposure is stepped once in each epoch.
    const int epoch = step_ * plan_.batch / int(plan_.training.size());
    loss_.end_step(batch_on_device(), TrainingPlan::adam_at(epoch + 1, 1), plan_.exposure_rate_at(step_),
                   {history_.ptr().at + step_});
}

std::vector<PhotoScore> SplatTrainer::evaluate() {
    std::vector<PhotoScore> scores;
    for (std::span<const int> left = plan_.held_out; !left.empty();) {
        const std::span<const int> photos = left.first(std::min<std::size_t>(plan_.batch, left.size()));
        renderer_.render(splats_.parameters(plan_.degree_at(step_)), photos, BatchRenderer::Pass::forward,
                         [&](int view) { loss_.score(comparison(view, photos[view])); });
        const std::vector<PhotoScore> of_batch = loss_.take_scores();
        for (std::size_t view = 0; view < photos.size(); ++view)
            scores.push_back({dataset_->photos[photos[view]].camera.name, of_batch[view].psnr, of_batch[view].ssim});
        left = left.subspan(photos.size());
    }
    return scores;
}

Splats SplatTrainer::splats() {
    Splats splats = splats_.gather();
    frame_.to_world(splats);
    keep_if(splats, [&](std::size_t i) { return is_valid(splats, i); });
    return splats;
}

std::vector<TrainingSample> SplatTrainer::history() const {
    std::vector<kernel::vec2> stored(step_);
    queue_.download(stored, history_);
    std::vector<TrainingSample> samples;
    for (const kernel::vec2& sample : stored) samples.push_back({sample.x, float(psnr_of(sample.y))});
    return samples;
}

void SplatTrainer::serialise(Archive& archive) {
    archive.serialise("step", step_);
    if (step_ < 0 || step_ > plan_.steps)
        throw input_error("the run has reached step {}, and cannot be cut to {}", step_, plan_.steps);
    archive.serialise_as<float>("history", history_, step_);
    archive.within("splats", [&] { splats_.serialise(archive); });
    archive.within("exposures", [&] { loss_.serialise(archive); });
}

Comparison SplatTrainer::comparison(int view, int photo) {
    const Camera& camera = dataset_->photos[photo].camera;
    return {view, photo, camera.width, camera.height, renderer_.rgba(), photos_.pixels(photo)};
}

// Over a random colour, the splats can match a transparent photo only by having its alpha.
Eigen::Vector3f SplatTrainer::background_of(int view, int photo) const {
    Eigen::Vector3f colour = Eigen::Vector3f::Zero();
    for (int channel = 0; channel < 3 && is_transparent_[photo]; ++channel)
        colour[channel] = float(to_unit_interval(split_mix(random(for_backgrounds), 3 * view + channel)));
    return colour;
}

kernel::Ptr<const int> SplatTrainer::batch_on_device() const {
    return {order_on_device_.ptr().at + std::size_t(step_) * plan_.batch};
}

std::uint64_t SplatTrainer::random(int purpose) const { return split_mix(split_mix(~plan_.seed, step_), purpose); }

}  // namespace trine::splatting

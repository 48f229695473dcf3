#include "splatting/training/plan.h"

#include "compute/random.h"
#include "foundation/error.h"
#include "foundation/rounding.h"
#include "splatting/training/batch_renderer.h"
#include "splatting/training/photo_loss.h"

namespace trine::splatting {
namespace {

constexpr int short_run = 7000, full_run = 30'000, max_photos = 10'000'000;  // photos in a whole run
constexpr int min_chunks = 16;  // so that small runs can have several ranks

// Shares of the run.
constexpr double degree_interval = 1.0 / 30, first_densification = 1.0 / 60, last_densification = 0.8;
constexpr double last_growth = 0.25, cooldown = 0.25;

// The defaults grow with the data set. Steps and splats beyond what its views determine fit each photo's own noise and
// shadows, and other views get worse.
int default_photos_in_run(std::size_t photos) {
    constexpr std::size_t epochs = 120;
    return int(std::clamp<std::size_t>(epochs * photos, short_run, full_run));
}

int default_splats(std::size_t photos, std::size_t pixels) {
    constexpr std::size_t per_photo = 8000, pixels_per_splat = 16, fewest = 1000, most = 1'000'000;
    return int(std::clamp(std::min(per_photo * photos, pixels / pixels_per_splat), fewest, most));
}

void require_within(const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value < least || value > most)
        throw input_error("{} must be from {} to {}, and is {}", name, least, most, value);
}

}  // namespace

TrainingPlan::TrainingPlan(std::span<const Camera> cameras, const TrainingOptions& options, int ranks)
    : batch(options.batch.value_or(std::min(ranks, TrainingOptions::max_batch))),
      hold_out(options.hold_out),
      exposure(options.exposure),
      seed(options.seed) {
    if (hold_out < 0 || hold_out == 1) throw input_error("the hold-out must be 0, or 2 or more, and is {}", hold_out);
    std::size_t pixels = 0;
    for (int photo = 0; photo < std::ssize(cameras); ++photo) {
        const bool is_held_out = hold_out > 0 && photo % hold_out == 0;
        (is_held_out ? held_out : training).push_back(photo);
        const std::size_t own = std::size_t(cameras[photo].width) * cameras[photo].height;
        max_pixels = std::max(max_pixels, own);
        pixels += is_held_out ? 0 : own;
    }
    if (training.empty()) throw input_error("there is no photo {}to train on", cameras.empty() ? "" : "left ");

    require_within("the batch", batch, 1, TrainingOptions::max_batch);
    steps = options.steps.value_or(divide_up(default_photos_in_run(training.size()), batch));
    require_within("the number of steps", steps, 0, max_photos / batch);
    splats = options.splats.value_or(default_splats(training.size(), pixels));
    require_within("the number of splats", splats, 1, TrainingOptions::max_splats);
}

int TrainingPlan::chunks() const { return std::max(divide_up(splats, kernel::CHUNK), min_chunks); }
int TrainingPlan::max_copies() const { return divide_up(splats, 8); }

std::size_t TrainingPlan::device_bytes(int ranks) const {
    constexpr std::size_t splat_bytes = kernel::SPLAT_QUADS * sizeof(kernel::vec4);
    const int own_chunks = divide_up(chunks(), ranks);
    const std::size_t with_moments_and_weight = 3 * splat_bytes + sizeof(int);
    return std::size_t(own_chunks) * kernel::CHUNK * with_moments_and_weight + max_copies() * splat_bytes +
           BatchRenderer::bytes_for(chunks(), own_chunks, batch, max_pixels) + PhotoLoss::bytes_for(max_pixels);
}

void TrainingPlan::require_room(const DeviceInfo& device, int ranks) const {
    constexpr int max_own_splats = 16'000'000;  // Vulkan addresses 4 GiB of a buffer
    if (ranks > chunks())
        throw input_error("{} splats can be shared among at most {} ranks, not {}", splats, chunks(), ranks);
    if (const std::int64_t most = std::min(max_own_splats, TrainingOptions::max_splats / batch); splats > most * ranks)
        throw input_error("with a batch of {}, a rank can have {} splats; give fewer, or use more ranks", batch, most);
    if (device_bytes(ranks) <= device.memory_bytes) return;
    throw input_error(
        "training {} splats needs {:.3g} GB, and {} has {:.3g} GB; give fewer splats or a smaller scale, or use more "
        "GPUs",
        splats, double(device_bytes(ranks)) / 1e9, device.name, double(device.memory_bytes) / 1e9);
}

// A Fisher-Yates shuffle for each epoch. The standard library's would differ between its versions.
std::vector<int> TrainingPlan::photo_order() const {
    std::vector<int> order, epoch = training;
    while (std::ssize(order) < std::int64_t(steps) * batch) {
        for (std::size_t i = epoch.size() - 1; i > 0; --i)
            std::swap(epoch[i], epoch[split_mix(seed, order.size() + i) % (i + 1)]);
        order.insert(order.end(), epoch.begin(), epoch.end());
    }
    return order;
}

int TrainingPlan::degree_at(int step) const {
    return std::min(int(progress(step) / degree_interval), Splats::highest_degree);
}

kernel::AdamStep TrainingPlan::adam_at(int update, int photos) {
    const double beta1 = std::pow(0.9, photos), beta2 = std::pow(0.999, photos);
    return {.beta1 = float(beta1),
            .beta2 = float(beta2),
            .epsilon = float(1e-15 / std::sqrt(photos)),
            .first_unbias = float(1 / (1 - std::pow(beta1, update))),
            .second_unbias = float(1 / (1 - std::pow(beta2, update)))};
}

// Each rate falls exponentially. In the cooldown it also falls linearly to 0, or the splats would end biased towards
// the last few photos. A run that is n times shorter than a full one starts sqrt(n) times faster, up to a limit.
kernel::LearningRates TrainingPlan::rates_at(int step) const {
    constexpr double max_boost = 4, last_share = 0.3, last_share_for_means = 0.015;
    const double boost = std::clamp(std::sqrt(double(full_run) / (double(steps) * batch)), 1.0, max_boost);
    const double cooling = std::min((1 - progress(step)) / cooldown, 1.0);
    const auto rate = [&](double first, double share) {
        return float(cooling * std::sqrt(batch) * first * std::pow(share, progress(step)));
    };
    return {.mean = rate(3.2e-4 * boost, last_share_for_means),
            .opacity = rate(3.5e-2 * std::sqrt(boost), last_share),
            .rotation = rate(2e-3 * boost, last_share),
            .scale = rate(5e-3 * boost, last_share),
            .colour = rate(5e-3 * boost, last_share),
            .harmonics = rate(6e-4 * boost, last_share)};
}

float TrainingPlan::exposure_rate_at(int step) const {
    constexpr double rate_for_one_epoch = 0.02, last_share = 0.1;
    const double epochs = std::max(double(steps) * batch / double(training.size()), 1.0);
    return exposure ? float(rate_for_one_epoch / std::sqrt(epochs) * std::pow(last_share, progress(step))) : 0;
}

int TrainingPlan::densification_interval() const {
    constexpr int most_rounds = 300, fewest_rounds = 30, fewest_photos = 20;
    return std::max({steps / most_rounds, std::min(fewest_photos / batch, steps / fewest_rounds), 1});
}

bool TrainingPlan::densifies_after(int done) const {
    return done % densification_interval() == 0 && progress(done) >= first_densification &&
           progress(done) <= last_densification;
}

// The count grows by equal factors, so as to reach the cap at `last_growth`.
int TrainingPlan::splats_after(int done, int count) const {
    const double rounds_left = std::max(std::floor((last_growth * steps - done) / densification_interval()) + 1, 1.0);
    const double wanted = std::ceil(count * std::pow(double(splats) / count, 1 / rounds_left));
    return std::min({int(wanted), splats, count + max_copies()});
}

}  // namespace trine::splatting

#include "splatting/training/photo_loss.h"

#include "foundation/rounding.h"
#include "splatting/render/own_frame.h"

TRINE_DECLARE_KERNEL(loss_forward, LossArgs)
TRINE_DECLARE_KERNEL(loss_backward, LossArgs)
TRINE_DECLARE_KERNEL(end_step, EndStepArgs)

namespace trine::splatting {
namespace {

static_assert(Photo::ignored == kernel::IGNORED_PIXEL);

int loss_tiles(const Comparison& comparison) {
    return divide_up(comparison.width, kernel::LOSS_TILE_WIDTH) *
           divide_up(comparison.height, kernel::LOSS_TILE_HEIGHT);
}

/// Splits the photos along their widest coordinate, as a k-d tree does, until each group is small. The cut is at the
/// widest gap near the median, so that photos from one place stay together. A view's coordinates are its camera's
/// position, and the point a unit ahead of it.
void split_into_groups(std::span<const Camera> cameras, std::span<int> photos,
                       std::vector<kernel::ExposureGroup>& groups) {
    constexpr std::size_t largest_group = 7;
    if (photos.size() <= largest_group) {
        for (const int photo : photos) groups[photo] = {photos.front(), 1 / float(photos.size())};
        return;
    }
    const auto view_of = [&](int photo) {
        const Camera& camera = cameras[photo];
        return (Eigen::Vector<float, 6>() << camera.position, camera.position + camera.rotation.col(2)).finished();
    };
    Eigen::AlignedBox<float, 6> bounds;
    for (const int photo : photos) bounds.extend(view_of(photo));
    int widest = 0;
    bounds.sizes().maxCoeff(&widest);
    std::ranges::stable_sort(photos, {}, [&](int photo) { return view_of(photo)[widest]; });
    const auto gap_before = [&](std::size_t i) { return view_of(photos[i])[widest] - view_of(photos[i - 1])[widest]; };
    std::size_t cut = photos.size() / 2;
    for (std::size_t margin = (photos.size() + 2) / 3, i = margin; i + margin <= photos.size(); ++i)
        cut = gap_before(i) > gap_before(cut) ? i : cut;
    split_into_groups(cameras, photos.first(cut), groups);
    split_into_groups(cameras, photos.subspan(cut), groups);
}

/// A group has the index of one of its photos. A held-out photo is alone in its group.
std::vector<kernel::ExposureGroup> exposure_groups(std::span<const Camera> cameras, std::span<const int> training) {
    std::vector<kernel::ExposureGroup> groups(cameras.size());
    for (int photo = 0; photo < std::ssize(cameras); ++photo) groups[photo] = {photo, 1};
    std::vector<int> photos(training.begin(), training.end());
    split_into_groups(cameras, photos, groups);
    return groups;
}

}  // namespace

PhotoLoss::PhotoLoss(Queue& queue, Ranks& ranks, std::span<const Camera> cameras, std::span<const int> training,
                     int views, std::size_t max_pixels)
    : queue_(queue),
      all_reduce_(queue, ranks),
      partials_(queue.device(), partial_planes * max_pixels),
      totals_(queue.device(), std::size_t(views) * kernel::LOSS_TOTALS),
      exposures_(queue.device(), 3 * cameras.size()),
      first_moments_(queue.device(), exposures_.size()),
      second_moments_(queue.device(), exposures_.size()),
      group_means_(queue.device(), exposures_.size()),
      groups_(exposure_groups(cameras, training)),
      groups_on_device_(queue.upload(groups_)) {
    queue.zero(totals_);
    for (Buffer<kernel::vec4>* rows : {&exposures_, &first_moments_, &second_moments_, &group_means_})
        queue.zero(*rows);
}

kernel::LossArgs PhotoLoss::arguments(const Comparison& comparison) const {
    return {.rgba = comparison.rgba,
            .photo = comparison.pixels,
            .exposure = {exposures_.ptr().at + 3 * std::size_t(comparison.photo)},
            .group_mean = {group_means_.ptr().at + 3 * std::size_t(groups_[comparison.photo].index)},
            .partials = partials_.ptr(),
            .totals = {totals_.ptr().at + std::size_t(comparison.view) * kernel::LOSS_TOTALS},
            .width = comparison.width,
            .height = comparison.height};
}

void PhotoLoss::differentiate(const Comparison& comparison, const Eigen::Vector3f& background,
                              kernel::Ptr<kernel::vec4> gradient) {
    kernel::LossArgs args = arguments(comparison);
    args.gradient = gradient;
    args.background = to_kernel(background);
    queue_.run("loss forward", kernel::loss_forward, {3 * loss_tiles(comparison)}, args);
    queue_.run("loss backward", kernel::loss_backward, {loss_tiles(comparison)}, args);
}

void PhotoLoss::end_step(kernel::Ptr<const int> photos, kernel::AdamStep adam, float rate,
                         kernel::Ptr<kernel::vec2> history) {
    all_reduce_.add_up(totals_);
    queue_.run("end step", kernel::end_step, {1},
               {.totals = totals_.ptr(),
                .photos = photos,
                .exposures = exposures_.ptr(),
                .groups = groups_on_device_.ptr(),
                .group_means = group_means_.ptr(),
                .first_moments = first_moments_.ptr(),
                .second_moments = second_moments_.ptr(),
                .history = history,
                .adam = adam,
                .rate = rate,
                .views = int(totals_.size()) / kernel::LOSS_TOTALS});
}

void PhotoLoss::score(const Comparison& comparison) {
    kernel::LossArgs args = arguments(comparison);
    args.clamps = 1;
    queue_.run("loss forward", kernel::loss_forward, {3 * loss_tiles(comparison)}, args);
}

std::vector<PhotoScore> PhotoLoss::take_scores() {
    all_reduce_.add_up(totals_);
    const std::vector<kernel::int64> totals = queue_.download(totals_);
    queue_.zero(totals_);
    std::vector<PhotoScore> scores;
    for (std::size_t first = 0; first < totals.size(); first += kernel::LOSS_TOTALS) {
        const auto mean = [&](int sum, int count) {
            return double(totals[first + sum]) / double(totals[first + count]);
        };
        scores.push_back({.psnr = psnr_of(mean(kernel::TOTAL_SQUARED, kernel::TOTAL_SAMPLES)),
                          .ssim = 1 - mean(kernel::TOTAL_DISSIMILARITY, kernel::TOTAL_WINDOWS)});
    }
    return scores;
}

std::vector<float> PhotoLoss::exposures() const {
    std::vector<float> values;
    const std::vector<kernel::vec4> rows = queue_.download(exposures_), means = queue_.download(group_means_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t channel = i % 3;
        const kernel::vec4 row = rows[i] - means[3 * std::size_t(groups_[i / 3].index) + channel];
        values.insert(values.end(),
                      {row.x + float(channel == 0), row.y + float(channel == 1), row.z + float(channel == 2), row.w});
    }
    return values;
}

void PhotoLoss::serialise(Archive& archive) {
    archive.serialise_as<float>("rows", exposures_, exposures_.size());
    archive.serialise_as<float>("first_moments", first_moments_, exposures_.size());
    archive.serialise_as<float>("second_moments", second_moments_, exposures_.size());
    archive.serialise_as<float>("group_means", group_means_, exposures_.size());
}

}  // namespace trine::splatting

#include "splatting/cameras/subject.h"

#include <algorithm>
#include <random>

#include "foundation/assert.h"
#include "splatting/checks.h"

namespace trine::splatting {
namespace {

constexpr std::size_t sample_size = 20'000;
constexpr std::size_t min_to_judge = 16;  // among fewer splats, none counts as a floater
constexpr double visible_deviations = 2;

// The subject holds at least the nearest `core_share` of the weight. It ends at a gap, where doubling the distance adds
// next to nothing; or else, as a landscape does, at some multiple of the median distance.
constexpr double core_share = 0.2, gap_width = 2, gap_share = 0.02, max_medians = 3.5;

/// Stratified sampling. The choice within a stratum is random, or a scene that repeats could alias.
Subject stratified_sample(const Splats& splats) {
    const std::size_t stride = splats.size() / sample_size + 1;
    std::minstd_rand random;
    Subject samples;
    for (std::size_t start = 0; start < splats.size(); start += stride) {
        const std::size_t i = std::min(start + random() % stride, splats.size() - 1);
        const SplatSample sample{.position = splats.origin + splats.means[i].cast<double>(),
                                 .radius = visible_deviations * splats.scales[i].cwiseAbs().maxCoeff(),
                                 .weight = double(stride) * splats.opacities[i]};
        const bool finite = sample.position.allFinite() && std::isfinite(sample.radius + sample.weight);
        if (finite && sample.weight > 0) samples.push_back(sample);
    }
    return samples;
}

/// Drops what lies beyond the subject's end, as seen from the median position.
void drop_outliers(Subject& samples) {
    Eigen::Vector3d centre;
    for (int axis = 0; axis < 3; ++axis) {
        centre[axis] = quantile(samples, 0.5, [&](const SplatSample& sample) { return sample.position[axis]; });
    }
    const auto distance = [&](const SplatSample& sample) { return (sample.position - centre).norm() + sample.radius; };
    std::ranges::sort(samples, {}, distance);
    const double furthest = max_medians * quantile(samples, 0.5, distance);
    const double core = quantile(samples, core_share, distance);

    std::size_t kept = 0, ahead = 0;
    double weight = 0, weight_ahead = 0;
    while (kept < samples.size() && distance(samples[kept]) <= furthest) {
        const double reach = distance(samples[kept]);
        weight += samples[kept++].weight;
        while (ahead < samples.size() && distance(samples[ahead]) <= gap_width * reach) {
            weight_ahead += samples[ahead++].weight;
        }
        if (reach >= core && kept >= min_to_judge && weight_ahead - weight < gap_share * weight) break;
    }
    samples.resize(kept);
}

}  // namespace

Subject subject_of(const Splats& splats) {
    check(splats);
    Subject samples = stratified_sample(splats);
    if (samples.size() < min_to_judge) return samples;
    drop_outliers(samples);
    drop_outliers(samples);  // the outliers biased the first centre
    return samples;
}

double quantile(const Subject& subject, double share, const std::function<double(const SplatSample&)>& value) {
    TRINE_ASSERT(!subject.empty());
    std::vector<std::pair<double, double>> ranked;
    double wanted = 0;
    for (const SplatSample& sample : subject) {
        ranked.emplace_back(value(sample), sample.weight);
        wanted += share * sample.weight;
    }
    auto begin = ranked.begin(), end = ranked.end();
    while (end - begin > 1) {
        const auto middle = begin + (end - begin) / 2;
        std::nth_element(begin, middle, end);
        double below = 0;
        for (auto each = begin; each != middle; ++each) below += each->second;
        if (below >= wanted) {
            end = middle;
        } else {
            begin = middle;
            wanted -= below;
        }
    }
    return begin->first;
}

}  // namespace trine::splatting

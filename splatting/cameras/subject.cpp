#include "splatting/cameras/subject.h"

#include <algorithm>
#include <random>

#include "splatting/checks.h"

namespace trine::splatting {
namespace {

constexpr std::size_t sample_size = 20'000;
constexpr std::size_t fewest_to_judge = 16;  // among fewer splats, none counts as a floater
constexpr double visible_deviations = 2;

// The subject holds at least the core. It ends at a gap, where doubling the distance adds next to nothing;
// or else, as a landscape does, at some multiple of the median distance.
constexpr double core_share = 0.2, gap_width = 2, gap_share = 0.02, most_medians = 3.5;

/// One splat from each run of equal length. The choice is random, or a scene that repeats could alias.
Subject sample(const Splats& splats) {
    const std::size_t stride = splats.size() / sample_size + 1;
    std::minstd_rand random;
    Subject specks;
    for (std::size_t start = 0; start < splats.size(); start += stride) {
        const std::size_t i = std::min(start + random() % stride, splats.size() - 1);
        const Speck speck{.position = splats.means[i].cast<double>(),
                          .radius = visible_deviations * splats.scales[i].cwiseAbs().maxCoeff(),
                          .weight = double(stride) * splats.opacities[i]};
        const bool finite = speck.position.allFinite() && std::isfinite(speck.radius + speck.weight);
        if (finite && speck.weight > 0) specks.push_back(speck);
    }
    return specks;
}

/// Drops what lies beyond the subject's end, as seen from the median position.
void drop_outliers(Subject& specks) {
    Eigen::Vector3d centre;
    for (int axis = 0; axis < 3; ++axis) {
        centre[axis] = quantile(specks, 0.5, [&](const Speck& speck) { return speck.position[axis]; });
    }
    const auto distance = [&](const Speck& speck) { return (speck.position - centre).norm() + speck.radius; };
    std::ranges::sort(specks, {}, distance);
    const double furthest = most_medians * quantile(specks, 0.5, distance);
    const double core = quantile(specks, core_share, distance);

    std::size_t kept = 0, ahead = 0;
    double weight = 0, weight_ahead = 0;
    while (kept < specks.size() && distance(specks[kept]) <= furthest) {
        const double reach = distance(specks[kept]);
        weight += specks[kept++].weight;
        while (ahead < specks.size() && distance(specks[ahead]) <= gap_width * reach) {
            weight_ahead += specks[ahead++].weight;
        }
        if (reach >= core && kept >= fewest_to_judge && weight_ahead - weight < gap_share * weight) break;
    }
    specks.resize(kept);
}

}  // namespace

Subject subject_of(const Splats& splats) {
    check(splats);
    Subject specks = sample(splats);
    if (specks.size() < fewest_to_judge) return specks;
    drop_outliers(specks);
    drop_outliers(specks);  // the first centre was drawn aside by what has now gone
    return specks;
}

double quantile(const Subject& subject, double share, const std::function<double(const Speck&)>& value) {
    std::vector<std::pair<double, double>> ranked;
    double wanted = 0;
    for (const Speck& speck : subject) {
        ranked.emplace_back(value(speck), speck.weight);
        wanted += share * speck.weight;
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

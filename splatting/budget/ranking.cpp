#include "splatting/budget/ranking.h"

#include <nanoflann.hpp>
#include <numeric>

#include "splatting/arrays.h"

namespace trine::splatting {
namespace {

constexpr float fixed_work = 4;  // projecting and sorting a splat, in tiles blended
constexpr float faintest = 1.0f / 255;
// Candidates for a merge. Moving splats need more, since most neighbours are visible at other times.
constexpr std::size_t usual_neighbours = 8, max_neighbours = 32;
// For each halving. With one round, a region that is seen a little less than others would lose all its splats.
constexpr int rounds = 3;
constexpr int no_target = -1, unranked = -1;

/// A k-d tree of the kept clusters that dropped ones can be merged into.
class MergeTargets {
public:
    MergeTargets(std::span<const Cluster> clusters, std::span<const int> kept, std::size_t neighbours)
        : clusters_(clusters), neighbours_(neighbours) {
        std::ranges::copy_if(kept, back_inserter(targets_), [&](int i) { return clusters[i].opacity > faintest; });
        means_.resize(std::ssize(targets_), 3);
        for (int k = 0; k < means_.rows(); ++k) means_.row(k) = clusters[targets_[k]].mean;
        if (!targets_.empty()) tree_.emplace(3, means_);
    }

    [[nodiscard]] int target_for(const Cluster& source) const {
        if (!tree_ || !(source.opacity > faintest)) return no_target;
        std::array<Eigen::Index, max_neighbours> nearest{};
        std::array<float, max_neighbours> distances{};
        tree_->query(source.mean.data(), std::min(neighbours_, targets_.size()), nearest.data(), distances.data());

        int best = no_target;
        float least = INFINITY;
        for (const Eigen::Index k : std::span(nearest).first(std::min(neighbours_, targets_.size()))) {
            const float dissimilarity = clusters_[targets_[k]].dissimilarity(source);
            if (dissimilarity < least) std::tie(best, least) = std::tie(targets_[k], dissimilarity);
        }
        return best;
    }

private:
    using Points = Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor>;

    std::span<const Cluster> clusters_;
    std::size_t neighbours_;
    std::vector<int> targets_;
    Points means_;
    std::optional<nanoflann::KDTreeEigenMatrixAdaptor<Points, 3, nanoflann::metric_L2_Simple>> tree_;
};

/// The times at which the splats that merge into one cluster are dropped, as fractions of a halving.
class DropTimes {
public:
    void add(float when, float weight) { moments_ += weight * Eigen::Array3f(1, when, when * when); }

    /// The ends of the uniform distribution with the same mean and variance.
    [[nodiscard]] std::array<float, 2> ramp() const {
        if (moments_[0] == 0) return {0, 1};
        const float mean = moments_[1] / moments_[0];
        const float half_width = std::sqrt(3 * std::max(moments_[2] / moments_[0] - mean * mean, 0.0f));
        return {std::max(mean - half_width, 0.0f), std::min(mean + half_width, 1.0f)};
    }

private:
    Eigen::Array3f moments_ = Eigen::Array3f::Zero();
};

/// Files keep neighbours together, so lists of splats are walked in the file's order for the cache's sake.
class Ranker {
public:
    Ranker(const Splats& splats, const Contributions& contributions, std::span<const OpacityHistory> histories)
        : splats_(splats),
          tiles_(contributions.tiles),
          neighbours_(histories.empty() ? usual_neighbours : max_neighbours),
          clusters_(splats.size()),
          drop_times_(splats.size()),
          ranks_(splats.size(), unranked),
          left_(splats.size()) {
        for_each_index(splats.size(), [&](std::size_t i) {
            clusters_[i] = {splats, i, contributions.pixels[i], histories.empty() ? OpacityHistory() : histories[i]};
        });
        std::iota(left_.begin(), left_.end(), 0);
    }

    Ranking run() && {
        std::vector<int> owners;  // the splat of each delta
        std::vector<kernel::PackedMergeDelta> deltas;
        for (int level = 0; level < kernel::LOD_LEVELS; ++level) {
            halve();
            const std::size_t first = deltas.size();
            owners.insert(owners.end(), left_.begin(), left_.end());
            deltas.resize(owners.size());
            for_each_index(left_.size(), [&](std::size_t k) {
                const int i = left_[k];
                deltas[first + k] = clusters_[i].delta(splats_, i, std::exchange(drop_times_[i], {}).ramp());
            });
        }
        rank_from(0);

        std::vector<kernel::PackedMergeDelta> by_rank(deltas.size());
        for (std::size_t first = 0, size = ranks_.size() / 2; first < deltas.size(); first += size, size /= 2) {
            for (std::size_t k = first; k < first + size; ++k) by_rank[first + ranks_[owners[k]]] = deltas[k];
        }
        return {std::move(ranks_), std::move(by_rank)};
    }

private:
    /// Ranks all the remaining splats but the best `kept`, removes them from `left_`, and returns them.
    std::vector<int> rank_from(std::size_t kept) {
        std::vector<std::pair<float, int>> keys;
        for (const int i : left_) keys.emplace_back(-clusters_[i].weight / (fixed_work + tiles_[i]), i);
        const auto cut = keys.begin() + std::ptrdiff_t(kept);
        std::ranges::nth_element(keys, cut);
        std::sort(cut, keys.end());
        for (std::size_t rank = kept; rank < keys.size(); ++rank) ranks_[keys[rank].second] = int(rank);

        const auto dropped = std::ranges::stable_partition(left_, [&](int i) { return ranks_[i] == unranked; });
        std::vector<int> taken(dropped.begin(), dropped.end());
        left_.resize(kept);
        return taken;
    }

    void halve() {
        const auto whole = double(left_.size());
        for (int round = 1; round <= rounds; ++round) {
            const std::vector<int> sources = rank_from(std::size_t(whole * std::exp2(-double(round) / rounds)));
            const MergeTargets all(clusters_, left_, neighbours_);
            std::vector<int> targets(sources.size());
            for_each_index(sources.size(), [&](std::size_t k) { targets[k] = all.target_for(clusters_[sources[k]]); });
            for (std::size_t k = 0; k < sources.size(); ++k) {
                if (targets[k] == no_target) continue;
                const Cluster& source = clusters_[sources[k]];
                clusters_[targets[k]].merge(source);
                drop_times_[targets[k]].add(float(2 - (2 * ranks_[sources[k]] + 1) / whole), source.weight);
            }
        }
    }

    const Splats& splats_;
    std::span<const float> tiles_;
    std::size_t neighbours_;
    std::vector<Cluster> clusters_;
    std::vector<DropTimes> drop_times_;
    std::vector<int> ranks_, left_;
};

}  // namespace

Ranking rank_splats(const Splats& splats, const Contributions& contributions,
                    std::span<const OpacityHistory> histories) {
    return Ranker(splats, contributions, histories).run();
}

}  // namespace trine::splatting

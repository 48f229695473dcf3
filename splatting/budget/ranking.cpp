#include "splatting/budget/ranking.h"

#include <nanoflann.hpp>
#include <numeric>

#include "splatting/arrays.h"

namespace trine::splatting {
namespace {

constexpr float fixed_work = 4;  // projecting and sorting a splat, in tiles blended
constexpr float faintest = 1.0f / 255;
// Of which a guest chooses its host. Among splats that come and go, most are there at other times.
constexpr std::size_t usual_neighbours = 8, most_neighbours = 32;
// Of a halving. In one alone, a region that is seen a little less than others would lose all its splats.
constexpr int rounds = 3;
constexpr int nobody = -1, unranked = -1;

/// The kept clusters that can absorb others.
class Hosts {
public:
    Hosts(std::span<const Cluster> clusters, std::span<const int> kept, std::size_t neighbours)
        : clusters_(clusters), neighbours_(neighbours) {
        std::ranges::copy_if(kept, back_inserter(hosts_), [&](int i) { return clusters[i].opacity > faintest; });
        means_.resize(std::ssize(hosts_), 3);
        for (int k = 0; k < means_.rows(); ++k) means_.row(k) = clusters[hosts_[k]].mean;
        if (!hosts_.empty()) tree_.emplace(3, means_);
    }

    [[nodiscard]] int host_for(const Cluster& guest) const {
        if (!tree_ || !(guest.opacity > faintest)) return nobody;
        std::array<Eigen::Index, most_neighbours> nearest{};
        std::array<float, most_neighbours> distances{};
        tree_->query(guest.mean.data(), std::min(neighbours_, hosts_.size()), nearest.data(), distances.data());

        int best = nobody;
        float least = INFINITY;
        for (const Eigen::Index k : std::span(nearest).first(std::min(neighbours_, hosts_.size()))) {
            const float unlikeness = clusters_[hosts_[k]].unlikeness(guest);
            if (unlikeness < least) std::tie(best, least) = std::tie(hosts_[k], unlikeness);
        }
        return best;
    }

private:
    using Points = Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor>;

    std::span<const Cluster> clusters_;
    std::size_t neighbours_;
    std::vector<int> hosts_;
    Points means_;
    std::optional<nanoflann::KDTreeEigenMatrixAdaptor<Points, 3, nanoflann::metric_L2_Simple>> tree_;
};

/// When a host's guests are dropped, as shares of a halving.
class Arrivals {
public:
    void add(float when, float weight) { moments_ += weight * Eigen::Array3f(1, when, when * when); }

    /// The even spread with the same mean and variance.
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
    Ranker(const Splats& splats, const Contributions& contributions, std::span<const Presence> presences)
        : splats_(splats),
          tiles_(contributions.tiles),
          neighbours_(presences.empty() ? usual_neighbours : most_neighbours),
          clusters_(splats.size()),
          arrivals_(splats.size()),
          ranks_(splats.size(), unranked),
          left_(splats.size()) {
        for_each_index(splats.size(), [&](std::size_t i) {
            clusters_[i] = {splats, i, contributions.pixels[i], presences.empty() ? Presence() : presences[i]};
        });
        std::iota(left_.begin(), left_.end(), 0);
    }

    Ranking run() && {
        std::vector<int> owners;  // of the covers
        std::vector<kernel::PackedCover> covers;
        for (int level = 0; level < kernel::COVER_LEVELS; ++level) {
            halve();
            const std::size_t first = covers.size();
            owners.insert(owners.end(), left_.begin(), left_.end());
            covers.resize(owners.size());
            for_each_index(left_.size(), [&](std::size_t k) {
                const int i = left_[k];
                covers[first + k] = clusters_[i].cover(splats_, i, std::exchange(arrivals_[i], {}).ramp());
            });
        }
        rank_from(0);

        std::vector<kernel::PackedCover> by_rank(covers.size());
        for (std::size_t first = 0, size = ranks_.size() / 2; first < covers.size(); first += size, size /= 2) {
            for (std::size_t k = first; k < first + size; ++k) by_rank[first + ranks_[owners[k]]] = covers[k];
        }
        return {std::move(ranks_), std::move(by_rank)};
    }

private:
    /// Gives ranks to all but the best `kept`, and takes them from those that are left.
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
            const std::vector<int> guests = rank_from(std::size_t(whole * std::exp2(-double(round) / rounds)));
            const Hosts all(clusters_, left_, neighbours_);
            std::vector<int> hosts(guests.size());
            for_each_index(guests.size(), [&](std::size_t k) { hosts[k] = all.host_for(clusters_[guests[k]]); });
            for (std::size_t k = 0; k < guests.size(); ++k) {
                if (hosts[k] == nobody) continue;
                const Cluster& guest = clusters_[guests[k]];
                clusters_[hosts[k]].absorb(guest);
                arrivals_[hosts[k]].add(float(2 - (2 * ranks_[guests[k]] + 1) / whole), guest.weight);
            }
        }
    }

    const Splats& splats_;
    std::span<const float> tiles_;
    std::size_t neighbours_;
    std::vector<Cluster> clusters_;
    std::vector<Arrivals> arrivals_;
    std::vector<int> ranks_, left_;
};

}  // namespace

Ranking rank_splats(const Splats& splats, const Contributions& contributions, std::span<const Presence> presences) {
    return Ranker(splats, contributions, presences).run();
}

}  // namespace trine::splatting

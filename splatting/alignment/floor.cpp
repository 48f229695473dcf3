// RANSAC proposes planes, and least squares refines the best of them. A floor is large, has next to nothing below it,
// and has most of the rest in the lower half of the space above it, which tells it from a wall or a ceiling.
#include "splatting/alignment/floor.h"

#include <Eigen/Eigenvalues>
#include <random>

namespace trine::splatting {
namespace {

using Eigen::Vector3d;

constexpr std::size_t min_samples = 200, max_samples = 4000, proposals = 1500, refined_proposals = 60;
constexpr double band_share = 0.01;  // of the subject's radius, on each side of a plane
constexpr double same_up = 0.9;      // cosine

struct FloorCandidate {
    Floor floor;
    double one_sidedness = 0;  ///< 1 if everything else is above it, and 0 if as much is below
    double score = 0;
};

/// A sample of the subject, whose weights are areas and add up to 1.
class FloorSearch {
public:
    explicit FloorSearch(const Subject& subject) {
        const double largest = quantile(subject, 0.95, &SplatSample::radius);
        std::ranges::sample(subject, back_inserter(points_), max_samples, random_);
        double total = 0;
        for (SplatSample& point : points_) total += point.weight *= std::pow(std::min(point.radius / largest, 1.0), 2);
        Vector3d centre = Vector3d::Zero();
        for (SplatSample& point : points_) centre += (point.weight /= total) * point.position;
        band_ = band_share * quantile(points_, 0.9, [&](const SplatSample& p) { return (p.position - centre).norm(); });
    }

    [[nodiscard]] bool is_degenerate() const { return !std::isnormal(band_); }

    /// Through three samples. The last two are near the first, since a floor may be a small part of the whole.
    FloorCandidate propose() {
        constexpr int tries = 6;
        const auto any = [&] { return points_[random_() % points_.size()].position; };
        const Vector3d first = any();
        const auto nearby = [&] {
            Vector3d nearest = any();
            for (int i = 1; i < tries; ++i) {
                const Vector3d other = any();
                if ((other - first).norm() < (nearest - first).norm()) nearest = other;
            }
            return Vector3d(nearest - first);
        };
        const Vector3d u = nearby(), v = nearby(), normal = u.cross(v).normalized();
        return normal.isZero() ? FloorCandidate() : facing_the_rest({normal, normal.dot(first)});
    }

    [[nodiscard]] FloorCandidate refined(FloorCandidate candidate) const {
        constexpr int rounds = 5;
        for (int round = 0; round < rounds && candidate.floor.share > 0; ++round)
            candidate = facing_the_rest(fitted_near(candidate.floor, band_));
        const Floor& floor = candidate.floor;
        const auto height = [&](const SplatSample& point) { return floor.up.dot(point.position) - floor.level; };
        const double top = quantile(points_, 0.99, height);
        double low = small_weight, all = 2 * small_weight;
        for (const SplatSample& point : points_) {
            if (height(point) > clear_bands * band_)
                all += point.weight, low += height(point) < top / 2 ? point.weight : 0;
        }
        candidate.score *= std::pow(low / all, 2);
        return candidate;
    }

    /// A thin band through rough ground may lie at a slant. So the band doubles while that takes in much more.
    [[nodiscard]] Floor widened(Floor floor) const {
        constexpr int doublings = 3, rounds = 8;
        constexpr double min_gain = 1.4;
        for (int i = 1; i <= doublings; ++i) {
            Floor wider = floor;
            for (int round = 0; round < rounds; ++round) wider = fitted_near(wider, std::ldexp(band_, i));
            if (!(wider.share > min_gain * floor.share)) break;
            floor = wider;
        }
        return floor;
    }

private:
    static constexpr double clear_bands = 3, small_weight = 0.005;

    /// Turns the plane to the side that has more, and scores it.
    [[nodiscard]] FloorCandidate facing_the_rest(Floor plane) const {
        double above = small_weight, below = small_weight;
        plane.share = 0;
        for (const SplatSample& point : points_) {
            const double bands = (plane.up.dot(point.position) - plane.level) / band_;
            if (std::abs(bands) < 1) plane.share += point.weight;
            if (std::abs(bands) > clear_bands) (bands > 0 ? above : below) += point.weight;
        }
        if (below > above) plane.up *= -1, plane.level *= -1;
        const double one_sidedness = std::pow((above - below) / (above + below), 4);
        return {plane, one_sidedness, plane.share * one_sidedness};
    }

    [[nodiscard]] Floor fitted_near(const Floor& plane, double band) const {
        Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
        const Vector3d origin = points_.front().position;
        for (const SplatSample& point : points_) {
            const Eigen::Vector4d offset = (point.position - origin).homogeneous();
            if (std::abs(plane.up.dot(point.position) - plane.level) < band)
                moments += point.weight * offset * offset.transpose();
        }
        const Vector3d mean = moments.col(3).hnormalized();
        const Eigen::Matrix3d covariance = moments.topLeftCorner<3, 3>() / moments(3, 3) - mean * mean.transpose();
        const Vector3d normal =
            Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>().computeDirect(covariance).eigenvectors().col(0);
        const Vector3d up = normal.dot(plane.up) < 0 ? -normal : normal;
        return {up, up.dot(origin + mean), moments(3, 3)};
    }

    std::minstd_rand random_;
    Subject points_;
    double band_ = 0;
};

}  // namespace

std::optional<Floor> find_floor(const Subject& subject, const std::optional<Vector3d>& known_up) {
    constexpr double large_share = 0.1;
    if (subject.size() < min_samples) return std::nullopt;
    FloorSearch search(subject);
    if (search.is_degenerate()) return std::nullopt;
    std::vector<FloorCandidate> candidates(proposals);
    std::ranges::generate(candidates, [&] { return search.propose(); });
    std::ranges::stable_sort(candidates, std::greater(), &FloorCandidate::score);

    // A large plane is proposed many times, and must leave room for its rivals.
    constexpr int max_alike = 6;
    std::vector<FloorCandidate> best;
    for (const FloorCandidate& candidate : candidates) {
        if (best.size() == refined_proposals || !(candidate.floor.share > 0)) break;
        const Vector3d& up = candidate.floor.up;
        const auto is_alike = [&](const FloorCandidate& other) { return other.floor.up.dot(up) > same_up; };
        if (known_up && std::abs(up.dot(*known_up)) < same_up) continue;
        if (std::ranges::count_if(best, is_alike) < max_alike) best.push_back(search.refined(candidate));
    }
    if (best.empty()) return std::nullopt;

    auto [floor, one_sidedness, score] = std::ranges::max(best, {}, &FloorCandidate::score);
    floor = search.widened(floor);
    if (known_up && floor.up.dot(*known_up) < 0) floor.up *= -1, floor.level *= -1;
    double rival = 0;
    for (const FloorCandidate& other : best) {
        if (other.floor.up.dot(floor.up) < same_up && !known_up) rival = std::max(rival, other.score);
    }
    constexpr double clearly_one_sided = 0.3;
    const double one_sided = known_up ? 1 : std::min(one_sidedness / clearly_one_sided, 1.0);
    floor.confidence = (score > 0 ? 1 - rival / score : 1) * one_sided * std::min(floor.share / large_share, 1.0);
    return floor;
}

Eigen::Vector3f guess_up(const Subject& subject) {
    constexpr double near_axis = 0.9962;  // the cosine of 5 degrees
    const std::optional<Floor> floor = find_floor(subject);
    if (!floor || !floor->is_sure()) return -Eigen::Vector3f::UnitY();
    const bool snaps = floor->up.cwiseAbs().maxCoeff() > near_axis;
    return (snaps ? Vector3d(floor->up.array().round()) : floor->up).cast<float>();
}

}  // namespace trine::splatting

#include "splatting/alignment/alignment.h"

#include <numbers>

#include "foundation/error.h"
#include "splatting/fusion/coverage.h"

namespace trine::splatting {
namespace {

using Eigen::Vector2d;

constexpr double outlying_share = 0.002;  // of the subject, which may lie beyond its top or a side
constexpr int headings = 72;

Vector2d heading(int i) { return Eigen::Rotation2Dd(2 * std::numbers::pi * i / headings) * Vector2d::UnitX(); }

double extent_along(const Subject& subject, const Eigen::Vector3d& direction, double share = 1 - outlying_share) {
    return quantile(subject, share, [&](const SplatSample& sample) { return direction.dot(sample.position); });
}

/// An occupancy grid of the floor. A cell is free if it has floor, and nothing above that up to a robot's height.
class FloorMap {
public:
    /// `level` takes the splats' means to metres, with the floor at z = 0. The subject is already there.
    FloorMap(const Splats& splats, const Eigen::Affine3d& level, double scale, const Subject& subject) {
        constexpr double min_floor = 0.3, max_obstacle = 0.15;  // of a cell's area
        for (const SplatSample& sample : subject) box_.extend(sample.position.head<2>());
        cell_ = box_.sizes().maxCoeff() / side;
        const double step_height = std::min(0.08, 2 * cell_), robot_height = 1.5;
        Eigen::ArrayXXd floor = Eigen::ArrayXXd::Zero(side, side), obstacle = floor;
        near_floor_ = on_floor_ = floor;
        sample_discs(splats, float(cell_ / scale), [&](const Eigen::Vector3f& own, float area) {
            const Eigen::Vector3d point = level * own.cast<double>();
            const auto at = cell_at(point.head<2>());
            if (!at || point.z() > robot_height) return;
            if (point.z() < step_height) near_floor_(at->x(), at->y()) += area;
            if (std::abs(point.z()) < step_height / 4) on_floor_(at->x(), at->y()) += area;
            if (point.z() < -step_height) return;
            (point.z() < step_height ? floor : obstacle)(at->x(), at->y()) += area * std::pow(scale / cell_, 2);
        });
        is_free_ = floor > min_floor && obstacle < max_obstacle;
    }

    /// How far the floor is free from a point, in a direction.
    [[nodiscard]] double run(const Vector2d& from, const Vector2d& direction) const {
        for (int steps = 0;; ++steps) {
            const auto at = cell_at(from + steps * cell_ / 2 * direction);
            if (!at || !is_free_(at->x(), at->y())) return steps * cell_ / 2;
        }
    }

    [[nodiscard]] double clearance(const Vector2d& point) const {
        double least = run(point, heading(0));
        for (int i = 1; i < headings && least > 0; ++i) least = std::min(least, run(point, heading(i)));
        return least;
    }

    /// It has room, and a flat floor. Where the photos saw little, the floor is thick and uneven.
    [[nodiscard]] Vector2d best_start() const {
        std::pair<double, Vector2d> best{0, box_.center()};
        for (int i = 0; i < side * side; ++i) {
            const Vector2d point =
                box_.min().array() + cell_ * (Eigen::Array2i(i % side, i / side).cast<double>() + 0.5);
            const double radius = clearance(point);
            const double merit = radius > 0 ? radius * std::pow(flatness(point, radius), 3) : 0;
            if (merit > best.first) best = {merit, point};
        }
        return best.second;
    }

private:
    static constexpr int side = 96;

    [[nodiscard]] std::optional<Eigen::Array2i> cell_at(const Vector2d& point) const {
        const Eigen::Array2d at = (point - box_.min()) / cell_;
        return (at >= 0 && at < side).all() ? std::optional<Eigen::Array2i>(at.cast<int>()) : std::nullopt;
    }

    /// The share of the floor that lies close to z = 0, in a square about a point.
    [[nodiscard]] double flatness(const Vector2d& point, double half_side) const {
        const auto cell_near = [&](double shift) {
            return ((point - box_.min()).array() / cell_ + shift).cast<int>().max(0).min(side - 1).eval();
        };
        const Eigen::Array2i first = cell_near(-half_side / cell_), count = cell_near(half_side / cell_) - first + 1;
        const auto sum_of = [&](const Eigen::ArrayXXd& areas) {
            return areas.block(first.x(), first.y(), count.x(), count.y()).sum();
        };
        return sum_of(on_floor_) / sum_of(near_floor_);
    }

    Eigen::AlignedBox2d box_;
    double cell_ = 0;
    Eigen::ArrayXXd near_floor_, on_floor_;  // opaque areas
    Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> is_free_;
};

/// The heading along which a path as wide as the clearance is longest, and that length.
std::pair<Vector2d, double> longest_path(const FloorMap& map, const Vector2d& start, double width) {
    std::pair<Vector2d, double> best{Vector2d::UnitX(), 0};
    for (int i = 0; i < headings; ++i) {
        const Vector2d ahead = heading(i), aside = width / 2 * heading(i + headings / 4);
        const double length =
            std::min({map.run(start, ahead), map.run(start + aside, ahead), map.run(start - aside, ahead)});
        if (length > best.second) best = {ahead, length};
    }
    return best;
}

double scale_for(const KnownLength& length, double height, double width) {
    const double own = length.of == KnownLength::Of::height  ? height
                       : length.of == KnownLength::Of::width ? width
                                                             : (length.to - length.from).norm();
    if (!(length.metres > 0 && std::isfinite(length.metres)))
        throw input_error("the known length must be positive, and is {}", length.metres);
    if (!(own > 1e-6 * width && std::isfinite(own))) throw input_error("the known length is 0 in the capture");
    return length.metres / own;
}

}  // namespace

Alignment align(const Splats& splats, const std::optional<KnownLength>& length,
                const std::optional<Eigen::Vector3d>& known_up) {
    Subject subject = subject_of(splats);
    const std::optional<Floor> floor = find_floor(subject, known_up);
    if (!floor) throw input_error("found no floor among the {} splats", splats.size());
    const auto upright = Eigen::Quaterniond::FromTwoVectors(floor->up, Eigen::Vector3d::UnitZ());
    const Eigen::Affine3d unscaled = Eigen::Translation3d(0, 0, -floor->level) * upright;
    for (SplatSample& sample : subject) sample.position = unscaled * sample.position;

    double width = 0;
    for (int i = 0; i < headings / 2; ++i) {
        const Eigen::Vector3d across(heading(i).x(), heading(i).y(), 0);
        width = std::max(width, extent_along(subject, across) + extent_along(subject, -across));
    }
    const double height = extent_along(subject, Eigen::Vector3d::UnitZ());
    const double scale = length ? scale_for(*length, height, width) : 1;
    for (SplatSample& sample : subject) sample.position *= scale;

    const Eigen::Affine3d level = Eigen::Scaling(scale) * unscaled;
    const FloorMap map(splats, level * Eigen::Translation3d(splats.origin), scale, subject);
    const Vector2d start = map.best_start();
    const double clearance = map.clearance(start);
    const auto [ahead, free_run] = longest_path(map, start, clearance);
    const Eigen::AngleAxisd turn(-std::atan2(ahead.y(), ahead.x()), Eigen::Vector3d::UnitZ());
    return {.floor = *floor,
            .scale = scale,
            .rotation = turn * upright,
            .position = turn * (level.translation() - Eigen::Vector3d(start.x(), start.y(), 0)),
            .height = scale * height,
            .width = scale * width,
            .clearance = clearance,
            .free_run = free_run};
}

}  // namespace trine::splatting

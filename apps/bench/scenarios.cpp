#include "apps/bench/scenarios.h"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <numbers>

namespace trine::bench {
namespace {

using Eigen::Quaterniond, Eigen::Vector2d, Eigen::Vector3d;
using std::numbers::pi;

/// The pose of the free joint that begins at that element of qpos.
Vector3d position_at(const mjData& d, int first) { return Vector3d(d.qpos + first); }
Quaterniond orientation_at(const mjData& d, int first) {
    const mjtNum* q = d.qpos + first + 3;
    return {q[0], q[1], q[2], q[3]};
}

/// Consecutive seeds spread evenly round the circle, by the golden angle.
Vector2d direction_of(int seed) { return Eigen::Rotation2Dd(2 * pi * seed / std::numbers::phi) * Vector2d::UnitX(); }

/// Tells when a condition has held for a quarter of a second.
class Hold {
public:
    bool has_held(bool holds, double time) {
        if (!holds) failed_at_ = time;
        return time - failed_at_ >= 0.25;
    }

private:
    double failed_at_ = 0;
};

/// The cube must stay within 20 mm of its first place and 23 degrees of its goal.
Judge turn_cube(int axis, const mjData& start, Planner& planner) {
    constexpr int cube = 16;
    constexpr double position_tolerance = 0.02, orientation_tolerance = 0.04, drop_height = 0.12;
    const Quaterniond goal = Eigen::AngleAxisd(pi / 2, Vector3d::Unit(axis)) * orientation_at(start, cube);
    planner.set_goal("turn", std::array{float(goal.w()), float(goal.x()), float(goal.y()), float(goal.z())});
    return [goal, home = position_at(start, cube), hold = Hold()](mjData& d,
                                                                  bool time_is_up) mutable -> std::optional<Verdict> {
        const double distance = (position_at(d, cube) - home).norm();
        const Quaterniond turn = orientation_at(d, cube);
        const bool is_there = distance < position_tolerance && 1 - std::pow(turn.dot(goal), 2) < orientation_tolerance;
        if (hold.has_held(is_there, d.time)) return Verdict{true};
        if (position_at(d, cube).z() < drop_height) return Verdict{false, "dropped"};
        if (!time_is_up) return std::nullopt;
        return Verdict{false, fmt::format("{:.0f} mm and {:.0f} degrees away", 1e3 * distance,
                                          turn.angularDistance(goal) * 180 / pi)};
    };
}

bool has_fallen(const mjData& d, double lowest) {
    return position_at(d, 0).z() < lowest || (orientation_at(d, 0) * Vector3d::UnitZ()).z() < std::cos(pi / 3);
}

/// The mean speed of each second but the first, and of the whole trial, must be within 15% of 0.8 m/s.
Judge trot(const mjData& /*start*/, int /*seed*/, Planner& /*planner*/) {
    constexpr double speed = 0.8, tolerance = 0.15, lowest = 0.15;
    return [places = std::vector<double>{0}](mjData& d, bool time_is_up) mutable -> std::optional<Verdict> {
        if (has_fallen(d, lowest)) return Verdict{false, "fell"};
        if (d.time >= double(places.size()) || time_is_up) places.push_back(d.qpos[0]);
        if (!time_is_up) return std::nullopt;
        double worst = std::abs(d.qpos[0] / d.time / speed - 1);
        for (std::size_t second = 2; second < std::min(places.size(), std::size_t(std::lround(d.time)) + 1); ++second)
            worst = std::max(worst, std::abs((places[second] - places[second - 1]) / speed - 1));
        return Verdict{worst <= tolerance,
                       fmt::format("{:.3f} m/s, at worst {:.0f}% off", d.qpos[0] / d.time, 100 * worst)};
    };
}

/// The cube must stay within 2 cm of a point on the floor that is 20 cm away, in the seed's direction.
Judge push_cube(mjData& start, int seed, Planner& planner) {
    constexpr int cube = 9;
    constexpr double reach = 0.2, tolerance = 0.02;
    std::ranges::copy(std::array<double, 7>{0.5, 0, 0.02, 1}, start.qpos + cube);  // no keyframe has it on the floor
    Vector3d goal = position_at(start, cube);
    goal.head<2>() += reach * direction_of(seed);
    planner.set_goal("place", std::array{float(goal.x()), float(goal.y()), float(goal.z())});
    return [goal, hold = Hold()](mjData& d, bool time_is_up) mutable -> std::optional<Verdict> {
        const double distance = (position_at(d, cube) - goal).norm();
        if (hold.has_held(distance < tolerance, d.time)) return Verdict{true};
        if (!time_is_up) return std::nullopt;
        return Verdict{false, fmt::format("{:.0f} mm away", 1e3 * distance)};
    };
}

/// The whole robot gains 0.5 m/s in the seed's direction. It must stay up, and end by moving under 5 cm in a second.
Judge recover(const mjData& /*start*/, int seed, Planner& /*planner*/) {
    static constexpr double push = 0.5, push_time = 0.5, lowest = 0.55, farthest = 0.05;
    return [seed, is_pushed = false, path = std::vector<std::pair<double, Vector3d>>()](
               mjData& d, bool time_is_up) mutable -> std::optional<Verdict> {
        if (d.time >= push_time && !std::exchange(is_pushed, true)) Vector2d::Map(d.qvel) += push * direction_of(seed);
        if (has_fallen(d, lowest)) return Verdict{false, "fell"};
        path.emplace_back(d.time, position_at(d, 0));
        if (!time_is_up) return std::nullopt;
        double moved = 0;
        for (const auto& [time, place] : path)
            moved = std::max(moved, time >= d.time - 1 ? (place - path.back().second).norm() : 0);
        return Verdict{moved < farthest, fmt::format("moved {:.0f} mm in the last second", 1e3 * moved)};
    };
}

Scenario leap(const char* name, int axis) {
    return {name, "leap.toml", "leap_hand/scene_cube.xml",
            [axis](const mjData& start, int /*seed*/, Planner& planner) { return turn_cube(axis, start, planner); }};
}

}  // namespace

const std::vector<Scenario>& scenarios() {
    static const std::vector<Scenario> all{leap("roll", 0),
                                           leap("pitch", 1),
                                           leap("yaw", 2),
                                           {"trot", "go2.toml", "unitree_go2/scene_pd.xml", trot},
                                           {"push", "panda.toml", "franka_emika_panda/scene_cube.xml", push_cube},
                                           {"recover", "g1.toml", "unitree_g1/scene.xml", recover}};
    return all;
}

}  // namespace trine::bench

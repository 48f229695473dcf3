// What is shown of robots at one step.
#pragma once

#include <Eigen/Geometry>

#include "engine/playback/timeline.h"
#include "engine/robots/robot_source.h"

namespace trine::engine {

/// A number that can be plotted against time.
struct Channel {
    enum class Kind { sensor, qpos, ctrl, cost, planning };

    Kind kind;
    std::string name, unit;
};

struct Reading {
    double time = 0;
    std::vector<float> values;  ///< [channel], of the first world
};

struct Ball {
    Eigen::Vector3f centre = Eigen::Vector3f::Zero();
    float radius = 0;
};

/// One body of one world.
struct BodyId {
    int world = 0, body = 0;

    bool operator==(const BodyId&) const = default;
};

struct Pull {
    BodyId held;
    Eigen::Vector3f grip;    ///< in the body's frame
    Eigen::Vector3f target;  ///< among the worlds as they are laid out
    float strength = 1;
};

/// Where some points of the robot go, in some of a planner's samples. The best sample is first.
struct Forecasts {
    int samples = 0, points = 0, steps = 0;
    std::vector<Eigen::Vector3f> positions;  ///< [sample, point, step]
};

struct RobotMoment final : Moment {
    int worlds = 1;
    std::vector<float> xpos, xquat;                        ///< [world, body], laid out in a grid
    std::shared_ptr<const std::vector<float>> geom_sizes;  ///< if the worlds have their own
    int diverged = 0, overflowed = 0;                      ///< counts of worlds
    float pull_force = 0;                                  ///< N

    // Of the first world:
    std::vector<float> qpos, ctrl;
    std::vector<kernel::ContactReport> contacts;
    Reading reading;
    std::vector<std::shared_ptr<const Reading>> history;
    std::shared_ptr<const Forecasts> forecasts;

    [[nodiscard]] Eigen::Isometry3f pose(BodyId id) const;
};

/// What stays the same from moment to moment.
class RobotScene : public RobotSource {
public:
    using RobotSource::RobotSource;

    [[nodiscard]] int bodies() const { return physics::size_of(model.bodies); }
    /// From a segment of a picture of so many worlds. Nothing for the sky, and for splats that stand in the world.
    [[nodiscard]] std::optional<BodyId> body_of(int segment, int worlds) const;
    [[nodiscard]] bool can_move(int body) const;
    /// The root of the tree with most bodies that can move, or 0.
    [[nodiscard]] int main_body() const;
    /// Whether that is free, and has joints to move itself by.
    [[nodiscard]] bool roams() const;

    /// Around a body and all that hangs on it; or around the bodies of all worlds, with their setting if that is small.
    [[nodiscard]] Ball ball_around(const RobotMoment& moment, BodyId id) const;
    [[nodiscard]] Ball ball_around(const RobotMoment& moment) const;

    /// What a slider should span: the limits, or else a likely range.
    [[nodiscard]] std::pair<float, float> joint_span(int joint) const;
    [[nodiscard]] std::pair<float, float> control_span(int actuator) const;

    [[nodiscard]] std::vector<Channel> channels() const;
};

/// Moves worlds apart, in rows, with the first where it was.
class WorldGrid {
public:
    /// Takes the size of a world from the first moment that it sees.
    void lay_out(const RobotScene& scene, RobotMoment& moment);
    [[nodiscard]] Eigen::Vector3f offset(int world, int worlds) const;

private:
    float spacing_ = 0;
};

/// Those among [n, 15] floats that are not spare, and whose geoms the model has.
std::vector<kernel::ContactReport> contacts_in(std::span<const float> rows, const RobotScene& scene);

}  // namespace trine::engine

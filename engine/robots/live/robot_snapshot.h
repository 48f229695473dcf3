// What the viewer shows of robots at one step.
#pragma once

#include <Eigen/Geometry>

#include "engine/playback/timeline.h"
#include "engine/robots/diagnosis.h"
#include "engine/robots/robot_source.h"

namespace trine::engine {

/// A number that can be plotted against time.
struct Channel {
    enum class Kind { sensor, qpos, ctrl, cost, planning };

    Kind kind;
    std::string name, unit;
};

struct ChannelSample {
    double time = 0;
    std::vector<float> values;  ///< [channel], of the first world
};

struct BoundingSphere {
    Eigen::Vector3f centre = Eigen::Vector3f::Zero();
    float radius = 0;
};

/// One body of one world.
struct BodyId {
    int world = 0, body = 0;

    bool operator==(const BodyId&) const = default;
};

struct Perturbation {
    BodyId body_id;
    Eigen::Vector3f grab_point;  ///< in the body's frame
    Eigen::Vector3f target;      ///< in the grid of worlds
    float strength = 1;
};

/// The paths of a few points of the robot, in some of the planner's samples. The best sample is first.
struct PlannerPaths {
    int samples = 0, points = 0, steps = 0;
    std::vector<Eigen::Vector3f> positions;  ///< [sample, point, step]
};

struct RobotSnapshot final : Snapshot {
    int worlds = 1;
    std::vector<float> xpos, xquat;                        ///< [world, body], laid out in a grid
    std::shared_ptr<const std::vector<float>> geom_sizes;  ///< if the worlds have their own
    int diverged = 0, overflowed = 0, unconverged = 0;     ///< counts of worlds
    float pull_force = 0;                                  ///< N

    // Of the first world:
    std::vector<float> qpos, ctrl;
    std::vector<kernel::ContactReport> contacts;
    ChannelSample reading;
    std::vector<std::shared_ptr<const ChannelSample>> history;
    std::shared_ptr<const PlannerPaths> planner_paths;
    Diagnosis diagnosis;  ///< of a task

    [[nodiscard]] Eigen::Isometry3f pose(BodyId id) const;
};

/// The model and its scene, which all snapshots share.
class RobotScene : public RobotSource {
public:
    using RobotSource::RobotSource;

    [[nodiscard]] int bodies() const { return physics::size_of(model.bodies); }
    /// The body at a pixel with this segmentation index, in a picture of that many worlds. Nothing for the sky or the
    /// world body.
    [[nodiscard]] std::optional<BodyId> body_of(int segment, int worlds) const;
    [[nodiscard]] bool can_move(int body) const;
    /// The root of the tree with the most movable bodies, or 0.
    [[nodiscard]] int main_body() const;
    /// Whether the main body has a free joint and child bodies, as a walking robot does.
    [[nodiscard]] bool is_mobile() const;

    /// Bounds a body and its descendants; or the bodies of all worlds, with the static geoms if those are small.
    [[nodiscard]] BoundingSphere bounding_sphere(const RobotSnapshot& snapshot, BodyId id) const;
    [[nodiscard]] BoundingSphere bounding_sphere(const RobotSnapshot& snapshot) const;

    /// The range of a slider: the limits, or else an estimate.
    [[nodiscard]] std::pair<float, float> joint_span(int joint) const;
    [[nodiscard]] std::pair<float, float> control_span(int actuator) const;

    [[nodiscard]] std::vector<Channel> channels() const;
};

/// Offsets the worlds into a grid. The first stays in place.
class WorldGrid {
public:
    /// The spacing comes from the first snapshot that it sees.
    void lay_out(const RobotScene& scene, RobotSnapshot& snapshot);
    [[nodiscard]] Eigen::Vector3f offset(int world, int worlds) const;

private:
    float spacing_ = 0;
};

/// The rows of the contacts field that are in use, and whose geoms the model has.
std::vector<kernel::ContactReport> contacts_in(std::span<const float> rows, const RobotScene& scene);

}  // namespace trine::engine

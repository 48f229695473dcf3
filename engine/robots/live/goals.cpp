#include "engine/robots/live/goals.h"

#include <mujoco/mjmodel.h>

#include "physics/control/terms.h"
#include "physics/eigen.h"

namespace trine::engine {
namespace {

using Eigen::Isometry3f, Eigen::Quaternionf, Eigen::Vector3f;

constexpr float lead_time = 0.6f;  // s, over which a velocity is drawn

Isometry3f pose_of(const RobotScene& scene, const std::string& name, const RobotSnapshot& snapshot) {
    const kernel::Frame frame = frame_of(scene.arrays(), find_frame(scene.arrays(), name));
    return snapshot.pose({0, frame.body}) * Eigen::Translation3f(physics::to_eigen(frame.pos).cast<float>()) *
           physics::to_eigen(frame.quat).cast<float>();
}

std::vector<float> listed(const Vector3f& v) { return {v.x(), v.y(), v.z()}; }

std::optional<GoalHandle> slider_handle(const RobotScene& scene, const Term& term, float goal,
                                        const RobotSnapshot& snapshot) {
    const physics::ModelArrays& m = scene.arrays();
    const int element = physics::elements_of(term, scene.model).at(0);
    const std::vector<double>& addresses = m["jnt_qposadr"].values;
    const auto joint = int(std::ranges::find(addresses, element) - addresses.begin());
    if (joint == std::ssize(addresses) || m["jnt_type"].integer(joint) != mjJNT_SLIDE) return std::nullopt;

    const Isometry3f pose = snapshot.pose({0, m["jnt_bodyid"].integer(joint)});
    const Vector3f axis = pose.linear() * physics::to_eigen(m["jnt_axis"].vector(joint)).cast<float>();
    const Vector3f origin = pose.translation() - snapshot.qpos.at(element) * axis;
    return GoalHandle{pose.translation(), origin + goal * axis, {}, [=](const Vector3f& point, const Quaternionf&) {
                          return std::vector{axis.dot(point - origin)};
                      }};
}

GoalHandle position_handle(const Isometry3f& own, const Isometry3f& base, const Term& term, const Vector3f& goal) {
    constexpr float min_scale = 0.1f;  // of the largest scale; along an axis with less, the handle follows the body
    Eigen::Array3f scale = Eigen::Array3f::Ones();
    if (term.scale.size() == 3) scale = Eigen::Array3f(term.scale.data()).abs();
    const Eigen::Array<bool, 3, 1> counts = scale >= min_scale * scale.maxCoeff();
    const Vector3f shown = counts.select(goal, base.inverse() * own.translation());
    return {
        own.translation(),
        base * shown,
        {},
        [=](const Vector3f& point, const Quaternionf&) { return listed(counts.select(base.inverse() * point, goal)); },
        !counts.all()};
}

GoalHandle velocity_handle(const Vector3f& from, const Eigen::Matrix3f& axes, const Vector3f& goal) {
    return {from, from + lead_time * axes * goal, {}, [=](const Vector3f& point, const Quaternionf&) {
                return listed(axes.transpose() * (point - from) / lead_time);
            }};
}

GoalHandle orientation_handle(const Isometry3f& own, const Quaternionf& base, const Quaternionf& goal) {
    return {own.translation(), own.translation(), std::array{base * goal, Quaternionf(own.linear())},
            [=](const Vector3f&, const Quaternionf& turn) {
                const Quaternionf q = (base.inverse() * turn * base * goal).normalized();
                return std::vector{q.w(), q.x(), q.y(), q.z()};
            }};
}

}  // namespace

std::vector<float> expanded_goal(const RobotScene& scene, const Term& term) {
    if (term.interval > 0) return {};
    const Cost& cost = scene.task->cost;
    const physics::CostRows rows(cost, detail::CompiledModel::of(scene.scene.model));
    return rows.goals.at(std::ranges::find(cost, term.name, &Term::name) - cost.begin());
}

std::optional<GoalHandle> handle_of(const RobotScene& scene, const Term& term, const std::vector<float>& goal,
                                    const RobotSnapshot& snapshot) {
    if (goal.empty() || term.side != Side::both) return std::nullopt;
    if (term.quantity == Quantity::qpos && goal.size() == 1) return slider_handle(scene, term, goal[0], snapshot);
    if (!physics::is_of_frame(term)) return std::nullopt;

    const auto [frame, reference] = physics::frames_of(term);
    const Isometry3f own = pose_of(scene, frame, snapshot), base = pose_of(scene, reference, snapshot);
    switch (term.quantity) {
        case Quantity::position: return position_handle(own, base, term, Vector3f(goal.data()));
        case Quantity::velocity: return velocity_handle(own.translation(), base.linear(), Vector3f(goal.data()));
        case Quantity::orientation:
            return orientation_handle(own, Quaternionf(base.linear()),
                                      Quaternionf(goal[0], goal[1], goal[2], goal[3]).normalized());
        default: return std::nullopt;
    }
}

}  // namespace trine::engine

#include "physics/task/motion.h"

#include <fmt/ranges.h>

#include "physics/control/quantities.h"
#include "physics/eigen.h"
#include "physics/task/csv_reader.h"
#include "physics/timing.h"
#include "trine/worlds.h"

namespace trine::physics {
namespace {

constexpr int time_column = -1, unused_column = -2;
constexpr int max_rows = 1 << 22;

/// For each column, its element of qpos.
std::vector<int> match_columns(const CsvReader& csv, const std::vector<std::string>& labels) {
    const std::vector<std::string>& header = csv.header();
    const bool exported = std::ranges::count(header, "world") > 0 && std::ranges::count(header, "status") > 0;
    std::vector<int> targets;
    for (const std::string& name : header) {
        const auto label =
            std::ranges::find_if(labels, [&](auto& own) { return name == (exported ? "qpos." + own : own); });
        if (name != "time" && label == labels.end() && (!exported || name.starts_with("qpos."))) {
            throw csv.error(fmt::format("qpos has no '{}'; it has {}", name, fmt::join(labels, ", ")));
        }
        targets.push_back(name == "time"          ? time_column
                          : label == labels.end() ? unused_column
                                                  : int(label - labels.begin()));
    }
    if (std::ranges::max(targets) < 0) throw csv.error("the header has no column of qpos");
    return targets;
}

/// Normalises each quaternion, and flips it into the hemisphere of the row before, so that rows can be interpolated.
void align_quaternions(Vector& qpos, const Vector& last, const Model& model, const CsvReader& csv) {
    for (const kernel::Joint& joint : model.joints) {
        if (joint.kind > kernel::JOINT_BALL) continue;
        const int first = joint.qpos + (joint.kind == kernel::JOINT_FREE ? 3 : 0);
        auto quaternion = qpos.segment<4>(first);
        if (!std::isnormal(quaternion.norm())) throw csv.error("a quaternion has no length");
        quaternion /= std::copysign(quaternion.norm(), quaternion.dot(last.segment<4>(first)));
    }
}

/// Resamples at the recording's own spacing if that is even, and never more finely than the timestep.
Motion resample(const std::vector<double>& times, const std::vector<Vector>& poses, double timestep) {
    const double duration = times.back() - times.front();
    double closest = duration;
    for (std::size_t i = 1; i < times.size(); ++i) closest = std::min(closest, times[i] - times[i - 1]);
    const int intervals = std::max(step_at(duration, std::max(closest, timestep)), 1);
    if (intervals > max_rows) throw input_error("{:g} s at its closest spacing is over {} rows", duration, max_rows);

    Motion motion{Matrix(intervals + 1, poses[0].size()), duration / intervals};
    for (int row = 0; row <= intervals; ++row) {
        const double time = times.front() + row * motion.interval;
        const auto after = std::upper_bound(times.begin() + 1, times.end() - 1, time) - times.begin();
        const auto blend = float((time - times[after - 1]) / (times[after] - times[after - 1]));
        motion.qpos.row(row) = (1 - blend) * poses[after - 1] + blend * poses[after];
    }
    return motion;
}

/// A frame's pose at each row of qpos.
std::vector<Eigen::Isometry3d> poses_of(std::string_view name, const trine::Model& model, const State& state,
                                        const Matrix& qpos) {
    const ModelArrays& arrays = detail::CompiledModel::of(model).arrays;
    const kernel::Frame frame = frame_of(arrays, find_frame(arrays, name));
    WorldsOptions options;
    options.sensors = false;
    options.simulation.device.backend = Backend::cpu;
    trine::Worlds world(model, options);
    world.restore(state);
    std::vector<Eigen::Isometry3d> poses;
    for (const auto& row : qpos.rowwise()) {
        world.write(Field::qpos, {row.data(), std::size_t(row.size())});
        world.forward();
        const Eigen::Vector3d p = world.read(Field::xpos).row(0).segment<3>(3 * frame.body).cast<double>();
        const Eigen::Vector4d q = world.read(Field::xquat).row(0).segment<4>(4 * frame.body).cast<double>();
        poses.push_back(Eigen::Translation3d(p) * Eigen::Quaterniond(q[0], q[1], q[2], q[3]) *
                        Eigen::Translation3d(to_eigen(frame.pos)) * to_eigen(frame.quat));
    }
    return poses;
}

Eigen::VectorXd measure_pose(Quantity quantity, const Eigen::Isometry3d& pose) {
    const Eigen::Quaterniond turn(pose.linear());
    switch (quantity) {
        case Quantity::position: return pose.translation();
        case Quantity::orientation: return Eigen::Vector4d(turn.w(), turn.x(), turn.y(), turn.z());
        case Quantity::x_axis: return pose.linear().col(0);
        case Quantity::y_axis: return pose.linear().col(1);
        case Quantity::z_axis: return pose.linear().col(2);
        default: return Eigen::VectorXd::Constant(1, pose.translation().norm());
    }
}

std::vector<float> pick(const Term& term, const trine::Model& model, const Matrix& rows) {
    const Matrix picked = rows(Eigen::all, elements_of(term, detail::CompiledModel::of(model).tables));
    return {picked.data(), picked.data() + picked.size()};
}

}  // namespace

Motion read_motion(const std::filesystem::path& file, const trine::Model& model, const Vector& resting) {
    CsvReader csv(file, "qpos", model.labels(Field::qpos));
    const std::vector<int> targets = match_columns(csv, model.labels(Field::qpos));

    std::vector<double> times;
    std::vector<Vector> poses;
    while (csv.next_row()) {
        Vector qpos = resting;
        for (std::size_t column = 0; column < targets.size(); ++column) {
            if (targets[column] == time_column) times.push_back(csv.number(column));
            if (targets[column] >= 0) qpos[targets[column]] = float(csv.number(column));
        }
        if (times.size() > 1) csv.require_later(times.back(), times.end()[-2]);
        align_quaternions(qpos, poses.empty() ? resting : poses.back(), detail::CompiledModel::of(model).tables, csv);
        poses.push_back(qpos);
    }
    if (poses.size() < 2) throw input_error("{} needs at least two rows of qpos", file.string());
    Motion motion = resample(times, poses, model.timestep());
    motion.csv = csv.text();
    return motion;
}

std::vector<float> measure(const Term& term, const trine::Model& model, const State& state, const Matrix& qpos) {
    if (term.quantity == Quantity::qpos) return pick(term, model, qpos);
    if (!is_of_frame(term) || term.quantity == Quantity::velocity || term.quantity == Quantity::spin) {
        throw InputError("a keyframe or a motion is no goal for this quantity; give numbers");
    }
    const auto [frame, reference] = frames_of(term);
    const auto poses = poses_of(frame, model, state, qpos), bases = poses_of(reference, model, state, qpos);
    std::vector<float> goal;
    for (std::size_t row = 0; row < poses.size(); ++row) {
        for (const double x : measure_pose(term.quantity, bases[row].inverse() * poses[row])) goal.push_back(float(x));
    }
    return goal;
}

std::vector<float> measure(const Term& term, const trine::Model& model, const State& state) {
    if (term.quantity == Quantity::qvel) return pick(term, model, state.qvel.transpose());
    if (term.quantity == Quantity::ctrl) return pick(term, model, state.ctrl.transpose());
    return measure(term, model, state, state.qpos.transpose());
}

}  // namespace trine::physics

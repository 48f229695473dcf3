#include "tests/physics/probe.h"

TRINE_DECLARE_KERNEL(test_probe, StepArgs)

namespace trine::test {
namespace {

using namespace physics;

SmoothDynamics unpack(const Model& model, const kernel::ArenaLayout& layout, std::span<const float> arena) {
    const int nv = model.qvel.size();
    const int bodies = int(model.bodies.size());
    SmoothDynamics result{
        Eigen::Matrix3Xd(3, bodies), Eigen::Matrix4Xd(4, bodies), {}, to_vector(arena.subspan(layout.qfrc_smooth, nv))};
    for (int b = 0; b < bodies; ++b) {
        const Eigen::VectorXd pose = to_vector(arena.subspan(layout.body_poses + 8 * b, 8));
        result.positions.col(b) = pose.head<3>();
        result.quaternions.col(b) << pose[7], pose.segment<3>(4);
    }

    // M = G G'. The arena holds G, but for its diagonal, which it has inverted.
    Eigen::MatrixXd root = Eigen::MatrixXd::Zero(nv, nv);
    for (const kernel::InertiaEntry& entry : model.entries) {
        const double inverse_root = arena[layout.inverse_diagonal + entry.row];
        root(entry.row, entry.column) =
            entry.row == entry.column ? 1 / inverse_root : arena[layout.factor + entry.address];
    }
    result.inertia = root.transpose() * root;
    return result;
}

}  // namespace

std::vector<SmoothDynamics> probe_dynamics(const Model& model, Queue& queue, const std::vector<Keyframe>& states) {
    Worlds worlds(model, queue, anchored({.count = int(states.size())}));
    set_states(worlds, states);
    kernel::StepArgs args = worlds.arguments();
    Buffer<float> arenas(queue.device(), states.size() * args.arena.size);
    queue.zero(arenas);
    args.spread.arenas = arenas.ptr();
    queue.run("probe dynamics", kernel::test_probe, {worlds.count(), args.arena.size}, args);

    const std::vector<float> all = queue.download(arenas);
    std::vector<SmoothDynamics> results;
    for (std::size_t world = 0; world < states.size(); ++world) {
        results.push_back(unpack(model, args.arena, std::span(all).subspan(world * args.arena.size)));
    }
    return results;
}

}  // namespace trine::test

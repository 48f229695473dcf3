#include "engine/robots/live/sampled_paths.h"

#include "physics/control/quantities.h"
#include "physics/eigen.h"

namespace trine::engine {
namespace {

constexpr int max_samples = 16, traced_steps = 16;
constexpr std::size_t max_points = 8;

std::vector<kernel::Frame> points_of(const RobotScene& scene) {
    const physics::ModelArrays& m = scene.arrays();
    std::vector<kernel::Frame> points;
    const auto add = [&](const kernel::Frame& frame) {
        const bool is_new = std::ranges::count(points, frame.body, &kernel::Frame::body) == 0;
        if (is_new && scene.can_move(frame.body) && points.size() < max_points) points.push_back(frame);
    };
    for (const Term& term : scene.task->cost) {
        if (physics::is_of_frame(term)) add(frame_of(m, find_frame(m, term.of.at(0))));
    }
    for (int body = 1; body < scene.bodies(); ++body) {
        const int geoms = m["body_geomnum"].integer(body);
        const bool is_free_body = m["body_rootid"].integer(body) == body;
        if (geoms == 0 || is_free_body || std::ranges::count(m["body_parentid"].values, body) > 0) continue;
        add({.pos = m["geom_pos"].vector(m["body_geomadr"].integer(body) + geoms - 1), .body = body});
    }
    return points;
}

}  // namespace

PathTracer::PathTracer(const RobotScene& scene, Planner& planner, Queue& queue)
    : scene_(scene),
      planner_(planner),
      points_(points_of(scene)),
      kinematics_(scene.model, queue, {.count = max_samples * traced_steps, .max_contacts = 1}) {
    detail::PlannerAccess::keep_paths(planner);
    kinematics_.restore(scene.task->start);
}

std::shared_ptr<const PlannerPaths> PathTracer::trace() {
    const physics::SampledPaths paths = detail::PlannerAccess::paths(planner_, max_samples);
    const int samples = physics::size_of(paths.costs), nq = scene_.model.qpos.size();
    std::vector<float> qpos = kinematics_.read(Field::qpos);
    for (int i = 0; i < samples * traced_steps; ++i) {
        const int step = i % traced_steps * (paths.steps - 1) / (traced_steps - 1);
        const std::size_t size = paths.states.size() / samples / paths.steps;
        std::copy_n(&paths.states[(i / traced_steps * paths.steps + step) * size], nq, &qpos[i * nq]);
    }
    kinematics_.write(Field::qpos, qpos);
    kinematics_.forward_kinematics();

    RobotSnapshot posed;
    posed.worlds = kinematics_.count();
    posed.xpos = kinematics_.read(Field::xpos);
    posed.xquat = kinematics_.read(Field::xquat);
    PlannerPaths found{samples, physics::size_of(points_), traced_steps};
    for (int sample = 0; sample < samples; ++sample) {
        for (const kernel::Frame& point : points_) {
            const Eigen::Vector3f place = physics::to_eigen(point.pos).cast<float>();
            for (int step = 0; step < traced_steps; ++step)
                found.positions.push_back(posed.pose({sample * traced_steps + step, point.body}) * place);
        }
    }
    return std::make_shared<PlannerPaths>(std::move(found));
}

}  // namespace trine::engine

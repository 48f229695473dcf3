#include "engine/robots/live/robot_snapshot.h"

#include <mujoco/mjmodel.h>

#include <numbers>

#include "engine/scene/rigging.h"
#include "physics/eigen.h"

namespace trine::engine {
namespace {

using Eigen::Vector3f;
using physics::ModelArrays;

bool descends_from(const ModelArrays& m, int body, int ancestor) {
    while (body > ancestor) body = m["body_parentid"].integer(body);
    return body == ancestor;
}

/// Bounds the geoms of the wanted bodies in those worlds, ignoring planes.
BoundingSphere sphere_around(const ModelArrays& m, const RobotSnapshot& snapshot, std::span<const int> worlds,
                             const std::function<bool(int)>& wanted) {
    Eigen::AlignedBox3f box;
    for (int geom = 0; geom < m.count("ngeom"); ++geom) {
        const int body = m["geom_bodyid"].integer(geom);
        if (m["geom_type"].integer(geom) == mjGEOM_PLANE || !wanted(body)) continue;
        const Vector3f place = physics::to_eigen(m["geom_pos"].vector(geom)).cast<float>();
        const Vector3f reach = Vector3f::Constant(m["geom_rbound"].real(geom));
        for (const int world : worlds) {
            const Vector3f centre = snapshot.pose({world, body}) * place;
            if (centre.allFinite()) box.extend(centre - reach).extend(centre + reach);
        }
    }
    // The box's corners are mostly empty, so the radius is between half its longest side and half its diagonal.
    return box.isEmpty() ? BoundingSphere()
                         : BoundingSphere{box.center(), (box.sizes().norm() + box.sizes().maxCoeff()) / 4};
}

/// Some files write "no limit" as the largest double.
std::optional<std::pair<float, float>> limits_of(const ModelArrays& m, const char* limited, const char* range,
                                                 int row) {
    constexpr double endless = 1e6;
    if (!m[limited].flag(row) || !(m[range](row, 1) - m[range](row, 0) < endless)) return std::nullopt;
    return std::pair(m[range].real(row, 0), m[range].real(row, 1));
}

int columns_for(int worlds) { return int(std::ceil(std::sqrt(worlds))); }

}  // namespace

Eigen::Isometry3f RobotSnapshot::pose(BodyId id) const {
    const std::size_t index = xpos.size() / 3 / worlds * std::min(id.world, worlds - 1) + id.body;
    const float* q = &xquat[4 * index];
    return Eigen::Translation3f(Vector3f(&xpos[3 * index])) * Eigen::Quaternionf(q[0], q[1], q[2], q[3]);
}

std::optional<BodyId> RobotScene::body_of(int segment, int worlds) const {
    const int geoms = arrays().count("ngeom");
    if (segment < 0 || segment >= worlds * geoms + std::ssize(scene.scenery.splats)) return std::nullopt;
    const BodyId id = segment < worlds * geoms
                          ? BodyId{segment / geoms, arrays()["geom_bodyid"].integer(segment % geoms)}
                          : BodyId{0, id_of(arrays(), "body", scene.scenery.splats.at(segment - worlds * geoms).body)};
    return id.body != 0 ? std::optional(id) : std::nullopt;
}

bool RobotScene::can_move(int body) const {
    const ModelArrays& m = arrays();
    for (; body != 0; body = m["body_parentid"].integer(body)) {
        if (m["body_dofnum"](body) > 0 || m["body_mocapid"](body) >= 0) return true;
    }
    return false;
}

int RobotScene::main_body() const {
    std::vector<int> sizes(bodies());
    for (int body = 0; body < bodies(); ++body) sizes[arrays()["body_rootid"].integer(body)] += int(can_move(body));
    return int(std::ranges::max_element(sizes) - sizes.begin());
}

bool RobotScene::is_mobile() const {
    const ModelArrays& m = arrays();
    const int body = main_body(), joint = m["body_jntadr"].integer(body);
    return joint >= 0 && m["jnt_type"].integer(joint) == mjJNT_FREE &&
           std::ranges::count(m["body_rootid"].values, body) > 1;
}

BoundingSphere RobotScene::bounding_sphere(const RobotSnapshot& snapshot, BodyId id) const {
    const BoundingSphere sphere = sphere_around(arrays(), snapshot, {&id.world, 1},
                                                [&](int body) { return descends_from(arrays(), body, id.body); });
    return sphere.radius > 0 ? sphere
                             : BoundingSphere{snapshot.pose(id).translation(), arrays()["stat.extent"].real() / 2};
}

BoundingSphere RobotScene::bounding_sphere(const RobotSnapshot& snapshot) const {
    constexpr float small_setting = 3;
    const std::array corners{0, columns_for(snapshot.worlds) - 1, snapshot.worlds - 1};
    const BoundingSphere bodies = sphere_around(arrays(), snapshot, corners, [](int body) { return body != 0; });
    const BoundingSphere all = sphere_around(arrays(), snapshot, corners, [](int) { return true; });
    if (all.radius == 0) return bounding_sphere(snapshot, {});
    return bodies.radius == 0 || all.radius < small_setting * bodies.radius ? all : bodies;
}

std::pair<float, float> RobotScene::joint_span(int joint) const {
    const ModelArrays& m = arrays();
    const float reach =
        m["jnt_type"].integer(joint) == mjJNT_SLIDE ? m["stat.extent"].real() : std::numbers::pi_v<float>;
    return limits_of(m, "jnt_limited", "jnt_range", joint).value_or(std::pair(-reach, reach));
}

std::pair<float, float> RobotScene::control_span(int actuator) const {
    const ModelArrays& m = arrays();
    if (const auto limits = limits_of(m, "actuator_ctrllimited", "actuator_ctrlrange", actuator)) return *limits;
    const bool is_servo =
        m["actuator_biastype"].integer(actuator) == mjBIAS_AFFINE && m["actuator_biasprm"](actuator, 1) < 0;
    if (is_servo && m["actuator_trntype"].integer(actuator) == mjTRN_JOINT)
        return joint_span(m["actuator_trnid"].integer(actuator, 0));

    float reach = 1;
    const auto forces = limits_of(m, "actuator_forcelimited", "actuator_forcerange", actuator);
    const float gain = std::abs(m["actuator_gainprm"].real(actuator, 0));
    if (forces && gain > 0 && !is_servo) reach = std::max(-forces->first, forces->second) / gain;
    for (const physics::Keyframe& keyframe : model.keyframes)
        reach = std::max(reach, 2 * std::abs(keyframe.ctrl.at(actuator)));
    return {-reach, reach};
}

std::vector<Channel> RobotScene::channels() const {
    std::vector<Channel> all;
    const auto add = [&](Channel::Kind kind, const physics::Labels& labels) {
        for (int i = 0; i < labels.size(); ++i) all.push_back({kind, labels.names[i], labels.units[i]});
    };
    add(Channel::Kind::sensor, model.sensordata);
    add(Channel::Kind::qpos, model.qpos);
    add(Channel::Kind::ctrl, model.ctrl);
    if (!task) return all;
    all.push_back({Channel::Kind::cost, "total"});
    for (const Term& term : task->cost) all.push_back({Channel::Kind::cost, term.name});
    all.push_back({Channel::Kind::planning, "planning", "ms"});
    return all;
}

void WorldGrid::lay_out(const RobotScene& scene, RobotSnapshot& snapshot) {
    constexpr float room = 2.2f;  // radii
    if (spacing_ == 0) spacing_ = room * scene.bounding_sphere(snapshot, {}).radius;
    for (int world = 1; world < snapshot.worlds; ++world) {
        Eigen::Matrix3Xf::Map(&snapshot.xpos[3 * world * scene.bodies()], 3, scene.bodies()).colwise() +=
            offset(world, snapshot.worlds);
    }
}

Vector3f WorldGrid::offset(int world, int worlds) const {
    const auto [row, column] = std::div(world, columns_for(worlds));
    return spacing_ * Vector3f(float(column), float(row), 0);
}

std::vector<kernel::ContactReport> contacts_in(std::span<const float> rows, const RobotScene& scene) {
    std::vector<kernel::ContactReport> contacts(rows.size_bytes() / sizeof(kernel::ContactReport));
    std::ranges::copy(std::as_bytes(rows), std::as_writable_bytes(std::span(contacts)).begin());
    std::erase_if(contacts, [geoms = float(scene.arrays().count("ngeom"))](const kernel::ContactReport& contact) {
        return !(contact.second_geom >= 0 && contact.second_geom < geoms);
    });
    return contacts;
}

}  // namespace trine::engine

#include "engine/scene/rigging.h"

#include <fmt/ranges.h>
#include <mujoco/mjmodel.h>

#include <numbers>

#include "physics/eigen.h"
#include "splatting/checks.h"
#include "splatting/origin.h"

namespace trine::engine {
namespace {

using Eigen::Matrix3d, Eigen::Vector3d;
using kernel::Anchor, kernel::Mount;
using physics::ModelArrays, physics::to_eigen, physics::to_vec3;

constexpr int usual_width = 640, usual_height = 480;

Mount mount_on(Anchor anchor, const Vector3d& position, const Matrix3d& axes, bool turns = true) {
    const kernel::mat3 local(to_vec3(axes.col(0)), to_vec3(axes.col(1)), to_vec3(axes.col(2)));
    return {.local = rigid_transform(to_vec3(position), local),
            .anchor = anchor,
            .target = {kernel::NO_TARGET},
            .turns = int(turns)};
}

Vector3d vector_in(const ModelArrays& m, const std::string& key, int row) {
    return {m[key](row, 0), m[key](row, 1), m[key](row, 2)};
}

Matrix3d rotation_in(const ModelArrays& m, const char* key, int row) {
    return to_eigen(m[key].quaternion(row)).normalized().toRotationMatrix();
}

/// MuJoCo numbers bodies depth first, so a subtree is a range of ids.
Anchor anchor_of(const ModelArrays& m, int body, bool centre_of_mass) {
    int end = body + 1;
    while (centre_of_mass && end < m.count("nbody") && m["body_parentid"].integer(end) >= body) ++end;
    return {body, centre_of_mass ? end : 0};
}

/// For a camera or a light. Its axes are `on_body` in its body's frame or, in a tracking mode, `at_rest` in the world.
Mount mount_by_mode(const ModelArrays& m, const std::string& prefix, int id, const Matrix3d& on_body,
                    const Matrix3d& at_rest) {
    const int mode = m[prefix + "mode"].integer(id), body = m[prefix + "bodyid"].integer(id);
    if (mode == mjCAMLIGHT_TRACK || mode == mjCAMLIGHT_TRACKCOM) {
        const bool mass = mode == mjCAMLIGHT_TRACKCOM;
        return mount_on(anchor_of(m, body, mass), vector_in(m, prefix + (mass ? "poscom0" : "pos0"), id), at_rest,
                        false);
    }
    Mount mount = mount_on({body}, vector_in(m, prefix + "pos", id), on_body);
    const int target = m[prefix + "targetbodyid"].integer(id);
    if (mode != mjCAMLIGHT_FIXED && target >= 0) mount.target = anchor_of(m, target, mode == mjCAMLIGHT_TARGETBODYCOM);
    return mount;
}

Mount of_element(Mount mount, int element, int id) {
    mount.element = element;
    mount.id = id;
    return mount;
}

kernel::Framing framing_of(const ModelArrays& m, int id, const Camera& lens, bool crops) {
    const auto width = float(lens.width), height = float(lens.height);
    const float across = m["cam_sensorsize"].real(id, 0), down = m["cam_sensorsize"].real(id, 1);
    if (!crops) return {{width, height}, {across, down}};
    return {{width, height}, {std::min(across, down * width / height), std::min(down, across * height / width)}};
}

void set_intrinsics(const ModelArrays& m, int id, kernel::Framing framing, Camera& lens) {
    const float tan_half_fovy = std::tan(m["cam_fovy"].real(id) * std::numbers::pi_v<float> / 360);
    const physics::Array& lengths = m["cam_intrinsic"];
    const kernel::vec4 pixels = intrinsics_of(framing, tan_half_fovy, {lengths.vector(id), lengths.real(id, 3)});
    std::tie(lens.fx, lens.fy, lens.cx, lens.cy) = std::tuple(pixels.x, pixels.y, pixels.z, pixels.w);
}

RiggedCamera rig_one(const ModelArrays& m, const ModelCamera& wanted) {
    const int id = id_of(m, "camera", wanted.name);
    if (m["cam_projection"].integer(id) != mjPROJ_PERSPECTIVE) {
        throw input_error("camera '{}' is orthographic, and Trine's cameras are pinholes", wanted.name);
    }
    Camera lens{.name = wanted.name, .width = wanted.width, .height = wanted.height};
    if (lens.width == 0 && lens.height == 0) {
        const physics::Array& resolution = m["cam_resolution"];
        const bool given = resolution(id, 0) * resolution(id, 1) > 1;
        lens.width = given ? resolution.integer(id, 0) : usual_width;
        lens.height = given ? resolution.integer(id, 1) : usual_height;
    }
    const kernel::Framing framing = framing_of(m, id, lens, wanted.crops);
    set_intrinsics(m, id, framing, lens);
    lens.near = wanted.near != 0 ? wanted.near : m["vis.map.znear"].real() * m["stat.extent"].real();

    // MuJoCo's cameras have y up, and look along -z.
    const Matrix3d flip = Vector3d(1, -1, -1).asDiagonal(), on_body = rotation_in(m, "cam_quat", id) * flip;
    const Matrix3d at_rest = Matrix3d(&m["cam_mat0"].values.at(9 * id)).transpose() * flip;
    lens.position = vector_in(m, "cam_pos", id).cast<float>();
    lens.rotation = on_body.cast<float>();
    return {lens, of_element(mount_by_mode(m, "cam_", id, on_body, at_rest), kernel::MOUNTS_CAMERA, id), framing};
}

RiggedCamera rig_one(const ModelArrays& m, const BodyCamera& given) {
    const Camera& lens = given.camera;
    return {lens, mount_on({id_of(m, "body", given.body)}, lens.position.cast<double>(), lens.rotation.cast<double>(),
                           given.turns)};
}

std::vector<std::string> labels_of(const ModelArrays& m, const std::string& element) {
    std::vector<std::string> labels(m.names.contains(element) ? m.names.at(element).size() : 0);
    for (int id = 0; id < std::ssize(labels); ++id) labels[id] = m.label(element, id);
    return labels;
}

}  // namespace

int id_of(const ModelArrays& m, const std::string& element, const std::string& name) {
    constexpr std::size_t shown = 12;
    const std::vector<std::string> labels = labels_of(m, element);
    if (const auto found = std::ranges::find(labels, name); found != labels.end()) return int(found - labels.begin());
    if (labels.empty()) throw input_error("the model has no {} '{}', nor any other", element, name);
    throw input_error("the model has no {} '{}'; it has {}{}", element, name,
                      fmt::join(std::span(labels).first(std::min(shown, labels.size())), ", "),
                      labels.size() > shown ? ", ..." : "");
}

Mount geom_mount(const ModelArrays& m, int geom) {
    const Mount mount =
        mount_on({m["geom_bodyid"].integer(geom)}, vector_in(m, "geom_pos", geom), rotation_in(m, "geom_quat", geom));
    return of_element(mount, kernel::MOUNTS_GEOM, geom);
}

Mount light_mount(const ModelArrays& m, int light) {
    const auto facing = [&](const char* key) {
        const Vector3d forward = vector_in(m, key, light).normalized(), right = forward.unitOrthogonal();
        return Matrix3d((Matrix3d() << right, forward.cross(right), forward).finished());
    };
    return of_element(mount_by_mode(m, "light_", light, facing("light_dir"), facing("light_dir0")),
                      kernel::MOUNTS_LIGHT, light);
}

Mount splats_mount(const ModelArrays& m, const BodySplats& set, const Placement& placement) {
    splatting::check(placement);
    return mount_on({id_of(m, "body", set.body)},
                    splatting::placing_means(placement, set.splats.origin).position.cast<double>(),
                    placement.rotation.cast<double>().normalized().toRotationMatrix());
}

RiggedCamera rig(const ModelArrays& m, const std::variant<ModelCamera, BodyCamera>& camera) {
    RiggedCamera rigged = std::visit([&](const auto& given) { return rig_one(m, given); }, camera);
    splatting::check(rigged.lens);
    return rigged;
}

std::vector<std::string> camera_names(const ModelArrays& m, const Scenery& scenery) {
    std::vector<std::string> names;
    for (const auto& camera : scenery.cameras) names.push_back(rig(m, camera).lens.name);
    return names.empty() ? labels_of(m, "camera") : names;
}

std::vector<RiggedCamera> rig_cameras(const ModelArrays& m, const Scenery& scenery) {
    std::vector<RiggedCamera> cameras;
    for (const auto& camera : scenery.cameras) cameras.push_back(rig(m, camera));
    if (cameras.empty()) {
        for (const std::string& name : labels_of(m, "camera")) cameras.push_back(rig(m, ModelCamera{name}));
    }
    if (cameras.empty()) throw input_error("the model has no camera, and none was given");
    return cameras;
}

}  // namespace trine::engine

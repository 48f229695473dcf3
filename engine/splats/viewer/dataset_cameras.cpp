#include "engine/splats/viewer/dataset_cameras.h"

#include "splatting/cameras/orbit.h"

namespace trine::viewer {

using Eigen::AlignedBox3f, Eigen::Vector3f;

DatasetCameras::DatasetCameras(std::vector<Camera> cameras, const AlignedBox3f& subject)
    : cameras_(std::move(cameras)), subject_(subject) {
    for (const Camera& camera : cameras_) names_.push_back(camera.name);
}

std::optional<Vector3f> DatasetCameras::up() const {
    constexpr float agreement = 0.5f;
    Vector3f sum = Vector3f::Zero();
    for (const Camera& camera : cameras_) sum -= camera.rotation.col(1);
    return sum.norm() > agreement * float(cameras_.size()) ? std::optional(sum.normalized()) : std::nullopt;
}

void DatasetCameras::update(Navigator& navigator, const Input& keys) {
    const int count = int(cameras_.size());
    if (count > 0 && keys.typed(']')) chosen_ = (chosen_ + 1) % count;
    if (count > 0 && keys.typed('[')) chosen_ = (std::max(chosen_, 0) + count - 1) % count;
    if (std::exchange(visited_, chosen_) == chosen_ || chosen_ < 0) return;
    const Camera& camera = cameras_[chosen_];
    const float ahead = (subject_.center() - camera.position).dot(camera.rotation.col(2));
    navigator.adopt(camera, std::max(ahead, subject_.sizes().norm() / 10));
}

void DatasetCameras::panel() {
    ui::row("Seen from");
    ui::drop_down("Seen from", chosen_ < 0 ? "Free" : names_[chosen_], chosen_, names_);
    ui::tip("[ and ] go through them");
    ui::check(fmt::format("Show all {} cameras", cameras_.size()), shows_frusta);
}

void DatasetCameras::overlay(const Viewport& viewport) const {
    if (!shows_frusta || chosen()) return;
    for (const Camera& camera : cameras_) draw_frustum(viewport, camera);
}

void DatasetCameras::draw_frustum(const Viewport& viewport, const Camera& camera) const {
    const float depth = subject_.sizes().norm() / (15 + 2 * std::sqrt(float(cameras_.size())));
    const auto corner = [&](int i) -> Vector3f {
        const float x = float(i % 4 == 1 || i % 4 == 2 ? camera.width : 0), y = float(i % 4 >= 2 ? camera.height : 0);
        return camera.position +
               depth * camera.rotation * Vector3f((x - camera.cx) / camera.fx, (y - camera.cy) / camera.fy, 1);
    };
    for (int i = 0; i < 4; ++i) {
        viewport.line(camera.position, corner(i), ui::with_alpha(ui::amber, 0.5f));
        viewport.line(corner(i), corner(i + 1), ui::amber);
    }
}

AlignedBox3f box_around(const splatting::Subject& subject) {
    constexpr double strays = 0.002;
    if (subject.empty()) return {-Vector3f::Ones(), Vector3f::Ones()};
    AlignedBox3f box;
    for (int axis = 0; axis < 3; ++axis) {
        const auto along = [axis](const splatting::SplatSample& sample) { return sample.position[axis]; };
        box.min()[axis] = float(splatting::quantile(subject, strays, along));
        box.max()[axis] = float(splatting::quantile(subject, 1 - strays, along));
    }
    return box;
}

void frame_subject(Navigator& navigator, const splatting::Subject& subject) {
    const splatting::Orbit orbit = splatting::orbit_around(
        subject, {.frames = 1, .view = {.width = int(1000 * navigator.aspect), .height = 1000, .up = navigator.up}});
    navigator.adopt(orbit.cameras.front(), orbit.distance);
}

}  // namespace trine::viewer

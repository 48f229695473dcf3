#include "apps/viewer/navigator.h"

#include <numbers>

namespace trine::viewer {
namespace {

using Eigen::Quaternionf, Eigen::Vector2f, Eigen::Vector3f;

constexpr float pi = std::numbers::pi_v<float>, degree = pi / 180;
constexpr float easing_time = 0.05f;  // s
constexpr float settled = 5e-4f;      // of the distance, or in radians
constexpr float steepest = 89 * degree, turn_per_height = 200 * degree, zoom_per_notch = 0.86f;
constexpr float near_share = 0.02f;  // of the distance

float half_height(float fov) { return std::tan(fov * degree / 2); }

}  // namespace

Camera Navigator::camera(int width, int height) const {
    const float focal = float(height) / 2 / half_height(shown_.fov);
    return {"view",
            width,
            height,
            focal,
            focal,
            float(width) / 2,
            float(height) / 2,
            shown_.position(),
            shown_.rotation.toRotationMatrix(),
            near_share * shown_.distance};
}

bool Navigator::ease(float seconds) {
    const float share = 1 - std::exp(-seconds / easing_time);
    const Vector3f before = shown_.target;
    shown_ = {shown_.target + share * (wanted.target - shown_.target),
              shown_.rotation.slerp(share, wanted.rotation).normalized(),
              shown_.distance * std::pow(wanted.distance / shown_.distance, share),
              std::lerp(shown_.fov, wanted.fov, share)};
    if (shown_.target == before)
        shown_.target = wanted.target;  // far from the origin, the step is below float precision
    const float left = (wanted.target - shown_.target).norm() / wanted.distance +
                       shown_.rotation.angularDistance(wanted.rotation) +
                       std::abs(shown_.distance / wanted.distance - 1) + std::abs(shown_.fov - wanted.fov) * degree;
    if (left > settled) return true;
    arrive();
    return false;
}

void Navigator::face(const Vector3f& direction) {
    wanted.rotation = look_at(Vector3f::Zero(), direction, {.up = up}).rotation;
}

void Navigator::turn(const Vector2f& radians) {
    const Vector3f forward = wanted.forward(), right = wanted.rotation * Vector3f::UnitX();
    const Vector3f across = forward - forward.dot(up) * up;
    const Vector3f level = (across.squaredNorm() > 1e-8f ? across : up.cross(right)).normalized();
    const float pitch = std::clamp(std::atan2(forward.dot(up), across.norm()) - radians.y(), -steepest, steepest);
    face(std::cos(pitch) * (Eigen::AngleAxisf(-radians.x(), up) * level) + std::sin(pitch) * up);
}

void Navigator::orbit(const Vector2f& movement) { turn(turn_per_height * movement); }

void Navigator::look_around(const Vector2f& movement) {
    const Vector3f position = wanted.position();
    turn(2 * half_height(wanted.fov) * movement);
    wanted.target += position - wanted.position();
}

void Navigator::pan(const Vector2f& movement) {
    wanted.target -=
        2 * half_height(wanted.fov) * wanted.distance * (wanted.rotation * Vector3f(movement.x(), movement.y(), 0));
}

void Navigator::zoom(float notches) {
    constexpr float nearest = 1e-6f, farthest = 1e9f;
    wanted.distance = std::clamp(wanted.distance * std::pow(zoom_per_notch, notches), nearest, farthest);
}

void Navigator::fly(const Vector3f& movement) {
    wanted.target += wanted.distance * (wanted.rotation * Vector3f(movement.x(), 0, movement.z()) + movement.y() * up);
}

void Navigator::carry(const Vector3f& shift) {
    if (!shift.allFinite()) return;
    wanted.target += shift;
    shown_.target += shift;
}

void Navigator::turn_to(const Vector3f& target) {
    const Vector3f way = target - wanted.position();
    if (!std::isnormal(way.norm())) return;
    face(way);
    wanted.target = target;
    wanted.distance = way.norm();
}

void Navigator::frame(const Vector3f& centre, float radius) {
    constexpr float margin = 1.15f;
    if (!centre.allFinite() || !std::isnormal(radius)) return;
    wanted.target = centre;
    wanted.distance = margin * radius / std::sin(std::atan(std::min(aspect, 1.0f) * half_height(wanted.fov)));
}

void Navigator::adopt(const Camera& camera, float distance) {
    wanted = {camera.position + distance * camera.rotation.col(2), Quaternionf(camera.rotation).normalized(), distance,
              2 * std::atan(float(camera.height) / 2 / camera.fy) / degree};
}

}  // namespace trine::viewer

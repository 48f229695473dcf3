// The free camera. It orbits a target, and eases towards the wanted viewpoint.
#pragma once

#include "trine/camera.h"

namespace trine::viewer {

struct Viewpoint {
    Eigen::Vector3f target = Eigen::Vector3f::Zero();
    Eigen::Quaternionf rotation = Eigen::Quaternionf::Identity();  ///< from right, down and forward to the world
    float distance = 1;
    float fov = 45;  ///< degrees, from top to bottom

    [[nodiscard]] Eigen::Vector3f forward() const { return rotation * Eigen::Vector3f::UnitZ(); }
    [[nodiscard]] Eigen::Vector3f position() const { return target - distance * forward(); }
};

/// Mouse movements are in units of the picture's height, to the right and down.
class Navigator {
public:
    [[nodiscard]] Camera camera(int width, int height) const;
    /// Advances the easing, and returns whether the camera is still moving.
    bool ease(float seconds);
    void arrive() { shown_ = wanted; }

    void orbit(const Eigen::Vector2f& movement);
    void look_around(const Eigen::Vector2f& movement);
    void pan(const Eigen::Vector2f& movement);
    void zoom(float notches);
    /// Right, up and forward, in distances to the target.
    void fly(const Eigen::Vector3f& movement);
    /// Moves at once, with no easing, as when tracking a body.
    void carry(const Eigen::Vector3f& shift);

    /// These keep the camera level.
    void face(const Eigen::Vector3f& direction);
    void turn_to(const Eigen::Vector3f& target);
    void frame(const Eigen::Vector3f& centre, float radius);
    /// Takes the camera's pose and field of view, with the target at that distance.
    void adopt(const Camera& camera, float distance);

    Viewpoint wanted;
    Eigen::Vector3f up = Eigen::Vector3f::UnitZ();
    float aspect = 1;  ///< the picture's width over its height

private:
    void turn(const Eigen::Vector2f& radians);

    Viewpoint shown_;
};

}  // namespace trine::viewer

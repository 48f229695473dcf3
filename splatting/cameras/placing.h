// Cameras that go with splats when those are moved.
#pragma once

#include "trine/camera.h"
#include "trine/splats.h"

namespace trine::splatting {

/// For splats that are flipped by those signs, and then placed. In a mirror, right and left change places.
inline void move_with_splats(Camera& camera, const Eigen::Vector3i& signs, const Placement& placement) {
    const Eigen::Matrix3f turn = placement.rotation.matrix() * signs.cast<float>().asDiagonal();
    camera.position = placement.position + placement.scale * (turn * camera.position);
    camera.rotation = turn * camera.rotation;
    camera.near *= placement.scale;
    if (signs.prod() > 0) return;
    camera.rotation.col(0) *= -1;
    camera.cx = float(camera.width) - camera.cx;
    if (!camera.fisheye) camera.distortion[3] *= -1;  // p2, the tangential term along x
}

}  // namespace trine::splatting

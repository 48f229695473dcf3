// Takes a camera from the world into a set's own frame: the one in which its splats are stored.
#pragma once

#include "splatting/render/view.h"
#include "trine/camera.h"

namespace trine::splatting {

inline kernel::vec3 to_kernel(const Eigen::Vector3f& v) { return {v.x(), v.y(), v.z()}; }

/// The camera that sees the unplaced set as `camera` sees the placed one. Its name is left out, to avoid allocating.
inline Camera in_own_frame(const Placement& placement, const Camera& camera) {
    const Eigen::Matrix3d to_set = placement.rotation.cast<double>().normalized().toRotationMatrix().transpose();
    const Eigen::Vector3d eye = to_set * (camera.position - placement.position).cast<double>() / placement.scale;
    return {.width = camera.width,
            .height = camera.height,
            .fx = camera.fx,
            .fy = camera.fy,
            .cx = camera.cx,
            .cy = camera.cy,
            .position = eye.cast<float>(),
            .rotation = (to_set * camera.rotation.cast<double>()).cast<float>(),
            .near = camera.near / placement.scale,
            .distortion = camera.distortion,
            .fisheye = camera.fisheye};
}

/// `camera` is in the set's own frame. Given the set's scale, depths are in the world's units.
inline kernel::View view_of(const Camera& camera, float scale = 1) {
    const auto axis = [&](int i, float focal) {
        return kernel::vec4(to_kernel(focal * scale * camera.rotation.col(i)), camera.position[i]);
    };
    return {axis(0, camera.fx), axis(1, camera.fy), axis(2, 1), {1, 1, 1, 1}};
}

}  // namespace trine::splatting

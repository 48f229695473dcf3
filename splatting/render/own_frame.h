// A camera as one set of splats sees it.
#pragma once

#include "splatting/render/view.h"
#include "trine/camera.h"

namespace trine::splatting {

inline kernel::vec3 to_kernel(const Eigen::Vector3f& v) { return {v.x(), v.y(), v.z()}; }

/// It takes the same picture of the set, if that is not placed.
inline Camera in_own_frame(const Placement& placement, Camera camera) {
    const Eigen::Matrix3d to_set = placement.rotation.cast<double>().normalized().toRotationMatrix().transpose();
    camera.position = (to_set * (camera.position - placement.position).cast<double>() / placement.scale).cast<float>();
    camera.rotation = (to_set * camera.rotation.cast<double>()).cast<float>();
    camera.near /= placement.scale;
    return camera;
}

/// Of a camera in the set's own frame. With the set's scale, depths stay those of the world.
inline kernel::View view_of(const Camera& camera, float scale = 1) {
    const auto axis = [&](int i, float focal) {
        return kernel::vec4(to_kernel(focal * scale * camera.rotation.col(i)), camera.position[i]);
    };
    return {axis(0, camera.fx), axis(1, camera.fy), axis(2, 1)};
}

}  // namespace trine::splatting

// Training works in a frame in which the cameras are around the origin, within about 1 of it. Its rates and thresholds
// then suit a scene of any size.
#pragma once

#include "trine/dataset.h"

namespace trine::splatting {

struct SceneFrame {
    explicit SceneFrame(const Dataset& dataset);

    [[nodiscard]] Eigen::Vector3f to_local(const Eigen::Vector3f& point) const {
        return ((point.cast<double>() - centre) / extent).cast<float>();
    }
    [[nodiscard]] Camera to_local(Camera camera) const;
    void to_world(Splats& splats) const;

    Eigen::Vector3d centre = Eigen::Vector3d::Zero();
    double extent = 0;
};

}  // namespace trine::splatting

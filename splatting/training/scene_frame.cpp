#include "splatting/training/scene_frame.h"

#include <algorithm>

namespace trine::splatting {

// Cameras that hardly move say nothing of the scene's size, so the points give a floor.
SceneFrame::SceneFrame(const Dataset& dataset) {
    constexpr double camera_margin = 1.1, share_of_points = 0.5;
    for (const Photo& photo : dataset.photos) centre += photo.camera.position.cast<double>() / dataset.photos.size();
    const auto distance = [&](const Eigen::Vector3f& point) { return (point.cast<double>() - centre).norm(); };
    for (const Photo& photo : dataset.photos)
        extent = std::max(extent, camera_margin * distance(photo.camera.position));

    std::vector<double> distances;
    for (const SparsePoint& point : dataset.points) distances.push_back(distance(point.position));
    const auto median = distances.begin() + std::ssize(distances) / 2;
    std::ranges::nth_element(distances, median);
    if (!distances.empty()) extent = std::max(extent, share_of_points * *median);
    if (extent <= std::numeric_limits<float>::epsilon() * centre.norm()) extent = std::max(centre.norm(), 1.0);
}

Camera SceneFrame::to_local(Camera camera) const {
    constexpr float near = 0.01f;
    camera.position = to_local(camera.position);
    camera.near = near;
    return camera;
}

void SceneFrame::to_world(Splats& splats) const {
    for (Eigen::Vector3f& mean : splats.means) mean = (centre + extent * mean.cast<double>()).cast<float>();
    for (Eigen::Vector3f& scales : splats.scales) scales *= float(extent);
}

}  // namespace trine::splatting

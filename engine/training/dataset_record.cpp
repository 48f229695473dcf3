#include "engine/training/dataset_record.h"

#include "engine/output/checksum.h"
#include "engine/output/json.h"

namespace trine::engine {
namespace {

Json frame_of(const Camera& camera) {
    Json frame = {{"file_path", camera.name}, {"w", camera.width}, {"h", camera.height}, {"fl_x", camera.fx},
                  {"fl_y", camera.fy},        {"cx", camera.cx},   {"cy", camera.cy}};
    frame["camera_model"] = camera.fisheye ? "OPENCV_FISHEYE" : "OPENCV";
    const auto names = camera.fisheye ? std::vector{"k1", "k2", "k3", "k4"}
                                      : std::vector{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (camera.distortion[i] != 0) frame[names[i]] = camera.distortion[i];
    }
    const Eigen::Matrix3f axes = camera.rotation * Eigen::Vector3f(1, -1, -1).asDiagonal();  // as OpenGL has them
    for (int row = 0; row < 3; ++row)
        frame["transform_matrix"].push_back({axes(row, 0), axes(row, 1), axes(row, 2), camera.position[row]});
    frame["transform_matrix"].push_back({0, 0, 0, 1});
    return frame;
}

}  // namespace

Json inputs_of(const Dataset& dataset) {
    Checksum pixels;
    for (const Photo& photo : dataset.photos) pixels.add(photo.pixels);
    return {{"photos", dataset.photos.size()},
            {"cameras", Checksum().add(transforms_of(dataset)).text()},
            {"pixels", pixels.text()},
            {"points", Checksum().add(dataset.points).text()}};
}

std::string transforms_of(const Dataset& dataset) {
    Json frames = Json::array();
    for (const Photo& photo : dataset.photos) frames.push_back(frame_of(photo.camera));
    return to_text({{"frames", frames}});
}

}  // namespace trine::engine

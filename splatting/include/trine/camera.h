// Cameras: from files, or aimed at a scene. docs/rendering.md describes both.
#pragma once

#include <Eigen/Core>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "trine/splats.h"

namespace trine {

/// In its own frame x is right, y is down and z is forward. Without distortion, a point there falls on
/// (fx x/z + cx, fy y/z + cy). The centre of the top left pixel is (0.5, 0.5).
struct Camera {
    static constexpr int longest_side = 8192;

    std::string name;
    int width = 0, height = 0;
    float fx = 0, fy = 0, cx = 0, cy = 0;
    Eigen::Vector3f position = Eigen::Vector3f::Zero();
    Eigen::Matrix3f rotation = Eigen::Matrix3f::Identity();  ///< its columns are right, down and forward in the world
    float near = 0.2f;                                       ///< the near plane, which culls splats by their means
    /// OpenCV's coefficients, in its order: k1, k2, p1, p2, k3, k4, k5 and k6; or for a fisheye, k1 to k4.
    std::array<float, 8> distortion{};
    /// OpenCV's equidistant model, which may see more than 180 degrees. Its depth is the distance from the eye.
    bool fisheye = false;
};

struct CameraFileOptions {
    /// If not 0, the size of every picture. Each camera keeps its field of view from left to right.
    int width = 0, height = 0;
    float scale = 1;                                   ///< of the resolution
    Eigen::Vector3d origin = Eigen::Vector3d::Zero();  ///< subtracted from positions before they become floats
};

struct CameraFile {
    std::vector<Camera> cameras;
    std::string format;
    std::vector<std::string> notes;  ///< what the file holds and Trine ignores
    /// Where a data set keeps the photographs that the cameras' names refer to. These folders need not exist.
    std::vector<std::filesystem::path> photograph_folders;
};

/// Reads INRIA's cameras.json, nerfstudio's transforms.json or a COLMAP model, or finds one in a folder.
/// A dataparser_transforms.json beside a transforms.json takes its poses to the frame that nerfstudio trained in.
/// Throws InputError, with the file, the entry and the cause.
TRINE_API CameraFile load_cameras(const std::filesystem::path& path, const CameraFileOptions& options = {});

struct ViewOptions {
    int width = 1280, height = 720;
    float fov = 50;                   ///< degrees, from the top of the picture to its bottom
    Eigen::Vector3f up = {0, -1, 0};  ///< as in most PLY files
};

/// A camera with square pixels, which has the target at the middle of its picture.
TRINE_API Camera look_at(const Eigen::Vector3f& position, const Eigen::Vector3f& target, const ViewOptions& view = {});

/// The camera in the local frame of a placed set of splats, as that set's generator receives it. It has no name.
TRINE_API Camera camera_in_frame(const Camera& camera, const Placement& placement);

struct OrbitOptions {
    int frames = 24;
    ViewOptions view;
    std::optional<float> distance;  ///< from the subject's centre; by default, as near as shows all of it
};

/// One turn around the scene's subject, without its floaters and background; or, in a room, one turn inside it.
TRINE_API std::vector<Camera> orbit(const Splats& splats, const OrbitOptions& options = {});

}  // namespace trine

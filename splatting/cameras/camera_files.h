// The readers behind load_cameras, and what they share.
#pragma once

#include "foundation/error.h"
#include "trine/camera.h"

namespace trine::splatting {

/// The cameras' file in the splats' folder; or where a trainer leaves it, above point_cloud/iteration_N.
std::optional<std::filesystem::path> cameras_beside(const std::filesystem::path& splats);

/// Takes a reader's cameras one by one, and resizes and checks each.
class CameraList {
public:
    explicit CameraList(const CameraFileOptions& wanted) : options(wanted) {}

    void add(Camera camera);
    /// Adds a note, unless it is there already.
    void note(const std::string& text);
    void note_distortion(std::string_view model);

    CameraFileOptions options;
    CameraFile file;
};

/// INRIA's cameras.json or nerfstudio's transforms.json, as its content says.
void read_json_cameras(const std::filesystem::path& path, CameraList& list);

/// `extension` is ".bin" or ".txt".
void read_colmap(const std::filesystem::path& folder, const std::string& extension, CameraList& list);

/// `model` is a name that COLMAP and nerfstudio share. Throws InputError if no pinhole can approximate it.
bool is_fisheye(std::string_view model);

/// The width and height of a PNG or JPEG file, if that is one.
std::optional<Eigen::Vector2i> image_size(const std::filesystem::path& path);

/// Checks a width or a height, which may still be too large to render until it is scaled.
int to_pixels(std::string_view name, double value);

/// Runs `read`, and puts `place` before the message of any InputError.
auto within(std::string_view place, const auto& read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw input_error("{}: {}", place, error.what());
    }
}

}  // namespace trine::splatting

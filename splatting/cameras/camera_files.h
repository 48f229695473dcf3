// The readers behind load_cameras, and what they share.
#pragma once

#include "foundation/error.h"
#include "trine/dataset.h"

namespace trine::splatting {

/// The file of cameras in a folder, if it is in one of the usual places.
std::optional<std::filesystem::path> cameras_in(const std::filesystem::path& folder);

/// The cameras' file in the splats' folder; or where a trainer leaves it, above point_cloud/iteration_N.
std::optional<std::filesystem::path> cameras_beside(const std::filesystem::path& splats);

/// Takes a reader's cameras one by one, and resizes and checks each.
class CameraList {
public:
    explicit CameraList(const CameraFileOptions& wanted) : options(wanted) {}

    void add(Camera camera);
    /// Adds a note, unless it is there already.
    void note(const std::string& text);

    CameraFileOptions options;
    CameraFile file;

    // What training needs beside the cameras.
    bool shrinks_large_cameras = false;        ///< instead of refusing them, since their photos may be smaller
    std::string ignored_lens;                  ///< a model of distortion that the file uses and Trine lacks
    std::vector<std::filesystem::path> masks;  ///< for each camera if the file can name them; one may be empty
    std::filesystem::path points_file;         ///< of the sparse points; may be empty
    Eigen::AffineCompact3f points_to_world = Eigen::AffineCompact3f::Identity();
};

/// Reads a file of cameras, or finds one in a folder.
void read_cameras(const std::filesystem::path& path, CameraList& list);

/// INRIA's cameras.json or nerfstudio's transforms.json, as its content says.
void read_json_cameras(const std::filesystem::path& path, CameraList& list);

/// `extension` is ".bin" or ".txt".
void read_colmap(const std::filesystem::path& folder, const std::string& extension, CameraList& list);

/// `model` is a name that COLMAP and nerfstudio share. Throws InputError if Trine cannot even approximate it.
bool is_fisheye(std::string_view model);

/// Reads COLMAP's points3D.bin or points3D.txt.
std::vector<SparsePoint> read_colmap_points(const std::filesystem::path& path);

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

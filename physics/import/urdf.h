// URDF files as ROS users have them. MuJoCo reads the links and joints, and this code does what it leaves out.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "physics/import/mujoco_library.h"
#include "trine/urdf.h"

namespace trine::physics {

struct UrdfMesh {
    std::vector<float> vertices;
    std::vector<int> faces;
};

/// position(joint) = multiplier * position(source) + offset
struct UrdfMimic {
    std::string joint, source;
    double multiplier = 1, offset = 0;
};

struct UrdfFile {
    std::filesystem::path path;
    std::string xml;
    /// The meshes that MuJoCo would not find or decode, by the file names that they now have in `xml`.
    std::map<std::string, UrdfMesh> meshes;
    std::vector<UrdfMimic> mimics;
};

// Both throw InputError, which names the file.
/// Nothing if the file is XML of another kind.
std::optional<UrdfFile> read_urdf(const std::filesystem::path& file, const UrdfOptions& options);
MujocoModel compile_urdf(const UrdfFile& urdf, const UrdfOptions& options);

}  // namespace trine::physics

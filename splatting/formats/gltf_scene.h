// Where a glTF's nodes put its meshes, and what that does to splats.
#pragma once

#include "splatting/formats/gltf_document.h"
#include "trine/splats.h"

namespace trine::splatting::gltf {

struct Instance {
    std::size_t mesh;
    Eigen::Affine3d to_world;
};

/// The default scene's meshes, in the order of its tree. Without scenes, each mesh once, untransformed.
std::vector<Instance> instances(const Document& document);

/// Means and shapes follow any affine map. The harmonics follow its rotation and its mirroring, but not a stretch.
void apply(const Eigen::Affine3d& map, Splats& splats);

}  // namespace trine::splatting::gltf

// What `trine align` is asked to do.
#pragma once

#include "engine/output/overwrite_guard.h"
#include "splatting/alignment/alignment.h"

namespace trine::engine {

struct AlignRequest {
    std::filesystem::path capture, scene;
    std::optional<std::filesystem::path> model;  ///< or else a ball, in a model that is written beside the scene
    std::optional<int> level;
    std::optional<splatting::KnownLength> length;
    std::optional<Eigen::Vector3d> up;
    OverwriteGuard guard;
};

}  // namespace trine::engine

// Adds a mesh to a compiled model, as an sdf geom.
#pragma once

#include <optional>

#include "physics/import/model_arrays.h"
#include "physics/import/surface_mesh.h"

namespace trine::physics {

struct SdfGeom {
    std::string name, mesh_name;
    int body = 0;
    int group = 0;
    /// A geom whose place it takes, with that one's name, contact parameters, pairs and sensors. Otherwise it comes
    /// after all other geoms, and has MuJoCo's defaults.
    std::optional<int> replaces;
};

/// The mesh is in the body's frame. It adds no mass.
void add_sdf_geom(ModelArrays& m, const SurfaceMesh& mesh, const SdfGeom& geom);

}  // namespace trine::physics

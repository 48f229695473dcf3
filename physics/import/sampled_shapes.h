// Prepares a model that has sdf geoms for collision/sdf.h.
#pragma once

#include <functional>

#include "physics/import/hull.h"
#include "physics/import/model_arrays.h"
#include "physics/import/surface_mesh.h"

namespace trine::physics {

/// Samples each SDF, and each other shape that may touch one.
void add_sampled_shapes(const ModelArrays& m, Model& model, const std::function<HullMesh(int mesh)>& hull_of);
/// For a mesh that a geom may take later. It does nothing the second time.
void add_sampled_hull(const HullMesh& hull, kernel::Asset& asset, Model& model);

/// About the size of a fine mesh's triangles; a coarse mesh gets smaller voxels than that.
float voxel_for(const SurfaceMesh& mesh);
/// Fills in the shape's SDF, which is accurate to at least `reach` from the surface.
void add_sparse_sdf(const SurfaceMesh& mesh, float reach, kernel::SampledShape& shape, Model& model);
/// Fills in the shape's shell, at its `spacing`.
void add_point_shell(const SurfaceMesh& mesh, float leaf_radius, kernel::SampledShape& shape, Model& model);

}  // namespace trine::physics

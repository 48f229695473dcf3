// Prepares a convex hull for collision: its vertex adjacency for hill climbing, a cube map of starting vertices, and
// its coplanar triangles merged into faces.
#pragma once

#include <array>

#include "physics/eigen.h"
#include "physics/model.h"

namespace trine::physics {

/// A flat part of a hull, with its vertices anticlockwise from outside.
struct Polygon {
    Eigen::Vector3d normal;
    std::vector<int> vertices;
};

struct HullMesh {
    std::vector<Eigen::Vector3d> vertices;
    std::vector<std::array<int, 3>> triangles;  ///< wound either way
    std::vector<Polygon> polygons;
    std::vector<std::vector<int>> polygons_at;  ///< [vertex], in the order in which MuJoCo tries them
};

/// Appends the hull to the model's tables, and returns a shape for it. Its bounding box must be centred.
kernel::Shape add_hull(const HullMesh& mesh, Model& model);

}  // namespace trine::physics

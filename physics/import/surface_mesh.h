// A triangle mesh on the host, from which signed distance fields and point shells are made.
#pragma once

#include <array>
#include <vector>

#include "physics/eigen.h"
#include "physics/tables/colliders.h"

namespace trine::physics {

struct SurfaceMesh {
    std::vector<Eigen::Vector3f> vertices;
    std::vector<std::array<int, 3>> triangles;  ///< anticlockwise, as seen from outside

    /// The outward normal times the area.
    [[nodiscard]] Eigen::Vector3f area_vector(const std::array<int, 3>& triangle) const {
        const auto& [a, b, c] = triangle;
        return (vertices[b] - vertices[a]).cross(vertices[c] - vertices[a]) / 2;
    }
    [[nodiscard]] float area() const;
    /// At each vertex, the mean of its triangles' normals, weighted by their angles there. It is shorter than 1 where
    /// the surface is sharp.
    [[nodiscard]] std::vector<Eigen::Vector3f> pseudonormals() const;
    /// The ends of the edges that a triangle has on only one side. A closed mesh has none.
    [[nodiscard]] std::vector<bool> boundary_vertices() const;
};

/// Joins vertices that coincide, drops the triangles that this collapses, and turns a closed mesh that is inside out.
SurfaceMesh cleaned(const SurfaceMesh& mesh);

/// The surface of a sphere, capsule, ellipsoid, cylinder or box.
SurfaceMesh mesh_of_primitive(const kernel::Shape& shape);

}  // namespace trine::physics

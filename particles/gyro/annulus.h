// A mesh of straight-sided triangles between two flux surfaces.
#pragma once

#include "particles/tokamak/deck.h"

namespace trine::tokamak {

/// Its nodes are in the order of their radii.
struct Annulus {
    TriangleMesh mesh;
    std::vector<double> radius, straight_angle;  ///< of each node. On a boundary, the radius is exactly the boundary's
    /// [triangle][corner]: the triangle across the edge that faces the corner, or -1.
    std::vector<int> neighbours;

    [[nodiscard]] int triangles() const { return int(mesh.triangles.size()) / mesh.nodes_per_triangle; }
    [[nodiscard]] int node(int triangle, int k) const { return mesh.triangles[triangle * mesh.nodes_per_triangle + k]; }
    [[nodiscard]] PoloidalPoint corner(int triangle, int k) const { return mesh.nodes[node(triangle, k)]; }
};

/// The barycentric coordinates of corners 1 and 2 are linear in the offset from corner 0.
struct TriangleMap {
    TriangleMap(PoloidalPoint a, PoloidalPoint b, PoloidalPoint c);
    TriangleMap(const Annulus& annulus, int triangle)
        : TriangleMap(annulus.corner(triangle, 0), annulus.corner(triangle, 1), annulus.corner(triangle, 2)) {}

    [[nodiscard]] std::array<double, 3> barycentric(PoloidalPoint at) const;

    PoloidalPoint origin;
    double area;  ///< negative if the corners run clockwise
    std::array<std::array<double, 2>, 2> gradients;
};

Annulus make_annulus(const Deck& deck);
/// The mesh's approximate size, without making it.
double estimate_triangles(const Deck& deck);

}  // namespace trine::tokamak

// The signed distance to a triangle mesh, on the host.
#pragma once

#include "compute/bvh.h"
#include "physics/import/surface_mesh.h"

namespace trine::physics {

struct SignedDistance {
    Eigen::Vector3f gradient;
    float distance;
    int triangle;  ///< the nearest
};

/// A closed mesh is solid where its winding number is not zero, so its parts may overlap. An open one, such as a scan
/// of the ground, is solid to a depth of `thickness` behind its triangles.
class MeshDistance {
public:
    /// The mesh must outlive this. Beyond `exact_range`, distances may be a few percent too large.
    MeshDistance(const SurfaceMesh& mesh, float thickness, float exact_range);

    /// `guess` is a triangle that is probably near. Any number of threads may call it.
    [[nodiscard]] SignedDistance at(const Eigen::Vector3f& point, int guess = 0) const;

private:
    struct Nearest {
        Eigen::Vector3f weights, offset;  ///< barycentric coordinates, and from there to the point
        int triangle;
    };

    [[nodiscard]] Nearest nearest_on(int triangle, const Eigen::Vector3f& point) const;
    [[nodiscard]] Nearest nearest(const Eigen::Vector3f& point, int guess) const;
    [[nodiscard]] int winding_number(const Eigen::Vector3f& point) const;
    [[nodiscard]] bool is_behind(const Nearest& found) const;

    const SurfaceMesh& mesh_;
    float thickness_, exact_range_;
    Bvh bvh_;
    std::vector<Eigen::Vector3f> normals_;
    std::vector<bool> on_boundary_;
    bool is_closed_;
};

}  // namespace trine::physics

#include "particles/gyro/device_mesh.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "particles/tokamak/device_field.h"

namespace trine::tokamak {
namespace {

struct Box {
    PoloidalPoint low{INFINITY, INFINITY}, high{-INFINITY, -INFINITY};

    explicit Box(std::span<const PoloidalPoint> points) {
        for (const auto [R, Z] : points) {
            low = {std::min(low.R, R), std::min(low.Z, Z)};
            high = {std::max(high.R, R), std::max(high.Z, Z)};
        }
    }
};

/// For each cell of the look-up table: among the triangles whose bounding boxes touch it, the one in which its centre
/// has the greatest minimum barycentric coordinate.
std::vector<int> nearest_triangles(const Annulus& annulus, PoloidalPoint corner, double lookup_cell_size, int columns,
                                   int rows) {
    std::vector<int> nearest(std::size_t(columns) * rows, kernel::OUTSIDE_MESH);
    std::vector<float> depths(nearest.size(), -INFINITY);
    for (int triangle = 0; triangle < annulus.triangles(); ++triangle) {
        const TriangleMap map(annulus, triangle);
        const Box box(
            std::array{annulus.corner(triangle, 0), annulus.corner(triangle, 1), annulus.corner(triangle, 2)});
        for (int j = int((box.low.Z - corner.Z) / lookup_cell_size);
             j <= int((box.high.Z - corner.Z) / lookup_cell_size); ++j) {
            for (int i = int((box.low.R - corner.R) / lookup_cell_size);
                 i <= int((box.high.R - corner.R) / lookup_cell_size); ++i) {
                const PoloidalPoint centre{corner.R + (i + 0.5) * lookup_cell_size,
                                           corner.Z + (j + 0.5) * lookup_cell_size};
                const auto depth = float(std::ranges::min(map.barycentric(centre)));
                const std::size_t cell = std::size_t(j) * columns + i;
                if (depth <= depths[cell]) continue;
                depths[cell] = depth;
                nearest[cell] = triangle + 1;
            }
        }
    }
    return nearest;
}

/// Each nodal function as a product of two linear factors, with coefficients of 1, l1 and l2, where l0 = 1 - l1 - l2.
std::vector<float> shape_factors(int order) {
    using Linear = Eigen::Vector3f;
    const Linear one(1, 0, 0), corners[] = {{1, -1, -1}, {0, 1, 0}, {0, 0, 1}};
    Eigen::Matrix<float, 6, kernel::SUMS_PER_TRIANGLE, Eigen::RowMajor> factors = decltype(factors)::Zero();
    for (int term = 0; term < 6 * order; ++term) {
        const int place = term / 2;
        const Linear &own = corners[place % 3], &next = corners[(place + 1) % 3];
        factors.col(term) << own, order == 1 ? one : place < 3 ? Linear(2 * own - one) : Linear(4 * next);
    }
    return {factors.data(), factors.data() + factors.size()};
}

}  // namespace

DeviceMesh::DeviceMesh(const Deck& deck, const Annulus& annulus, Queue& queue) {
    std::vector<kernel::vec4> gradients(1);  // for OUTSIDE_MESH
    std::vector<kernel::vec2> origins(1);
    std::vector<int> neighbours(3, kernel::OUTSIDE_MESH);
    for (int triangle = 0; triangle < annulus.triangles(); ++triangle) {
        const TriangleMap map(annulus, triangle);
        gradients.push_back(
            to_vec4(map.gradients[0][0], map.gradients[0][1], map.gradients[1][0], map.gradients[1][1]));
        origins.push_back(from_axis(deck.equilibrium(), map.origin));
        for (int corner = 0; corner < 3; ++corner) neighbours.push_back(annulus.neighbours[3 * triangle + corner] + 1);
    }
    gradients_ = queue.upload(gradients);
    origins_ = queue.upload(origins);
    neighbours_ = queue.upload(neighbours);
    shapes_ = queue.upload(shape_factors(deck.gyrokinetic->mesh.order));

    const Box box(annulus.mesh.nodes);
    const double width = lookup_cell_size(deck);
    const int columns = int((box.high.R - box.low.R) / width) + 1, rows = int((box.high.Z - box.low.Z) / width) + 1;
    nearest_ = queue.upload(nearest_triangles(annulus, box.low, width, columns, rows));
    view_ = {.gradients = gradients_.ptr(),
             .origins = origins_.ptr(),
             .neighbours = neighbours_.ptr(),
             .nearest = nearest_.ptr(),
             .shapes = shapes_.ptr(),
             .grid = {from_axis(deck.equilibrium(), box.low), {float(1 / width), float(1 / width)}, columns, rows}};
}

}  // namespace trine::tokamak

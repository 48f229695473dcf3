// Rasterises a finite-element field on triangles into a plot's colour map.
#pragma once

#include <algorithm>
#include <cmath>

#include "engine/plots/plot.h"
#include "trine/tokamak.h"

#include "foundation/assert.h"

namespace trine::engine {

/// Linear or quadratic interpolation from a triangle's three or six nodes, at those barycentric coordinates.
inline double interpolate(std::span<const int> nodes, std::span<const double> values, const std::array<double, 3>& at) {
    double sum = 0;
    for (int i = 0; i < 3; ++i) {
        const double corner = values[nodes[i]];
        sum += at[i] *
               (nodes.size() == 3 ? corner : (2 * at[i] - 1) * corner + 4 * at[(i + 1) % 3] * values[nodes[3 + i]]);
    }
    return sum;
}

/// Sets each cell whose centre lies in a triangle, and leaves the rest blank. The map's ranges and size must be set.
inline void sample_triangles(const TriangleMesh& mesh, std::span<const double> values, plots::Map& map) {
    using plots::Point;
    TRINE_ASSERT(values.size() == mesh.nodes.size() && mesh.triangles.size() % mesh.nodes_per_triangle == 0);
    constexpr double slack = 1e-9;  // so that rounding loses no centre on an edge
    const auto area = [](Point a, Point b, Point c) { return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y); };
    const auto in_cells = [&](int node) {
        return Point{(mesh.nodes[node].R - map.x.lower) / map.x.size() * map.columns - 0.5,
                     (mesh.nodes[node].Z - map.y.lower) / map.y.size() * map.rows - 0.5};
    };
    const auto centres = [](double a, double b, double c, double count) {
        return std::pair{int(std::clamp(std::ceil(std::min({a, b, c}) - slack), 0.0, count)),
                         int(std::clamp(std::floor(std::max({a, b, c}) + slack) + 1, 0.0, count))};
    };

    map.values.assign(std::size_t(map.columns) * map.rows, NAN);
    for (std::size_t first = 0; first < mesh.triangles.size(); first += mesh.nodes_per_triangle) {
        const auto nodes = std::span(mesh.triangles).subspan(first, mesh.nodes_per_triangle);
        const Point a = in_cells(nodes[0]), b = in_cells(nodes[1]), c = in_cells(nodes[2]);
        const double whole = area(a, b, c);
        if (!std::isnormal(whole)) continue;
        const auto [left, right] = centres(a.x, b.x, c.x, map.columns);
        const auto [bottom, top] = centres(a.y, b.y, c.y, map.rows);
        for (int row = bottom; row < top; ++row) {
            for (int column = left; column < right; ++column) {
                const Point p{double(column), double(row)};
                const std::array at{area(p, b, c) / whole, area(a, p, c) / whole, area(a, b, p) / whole};
                if (std::ranges::min(at) < -slack) continue;
                map.values[std::size_t(row) * map.columns + column] = interpolate(nodes, values, at);
            }
        }
    }
}

}  // namespace trine::engine

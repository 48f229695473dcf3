// Vertices are evenly spaced along rings, which are flux surfaces. The strip between two rings is triangulated by
// always taking the shorter diagonal.
#include "particles/gyro/annulus.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "foundation/error.h"

namespace trine::tokamak {
namespace {

constexpr double height_of_equilateral = std::numbers::sqrt3 / 2;
constexpr int chords = 256;  // by which a ring's length is measured

using Corners = std::array<int, 3>;

struct Ring {
    int first, count;

    [[nodiscard]] int vertex(int i) const { return first + i % count; }
};

double distance(PoloidalPoint a, PoloidalPoint b) { return std::hypot(a.R - b.R, a.Z - b.Z); }

/// The arc length along a flux surface, from angle 0 to the end of each chord.
std::vector<double> arc_lengths(const FluxSurfaces& surfaces, double radius) {
    std::vector<double> lengths{0};
    for (int i = 0; i < chords; ++i) {
        lengths.push_back(lengths.back() + distance(surfaces.point(radius, full_turn * i / chords),
                                                    surfaces.point(radius, full_turn * (i + 1) / chords)));
    }
    return lengths;
}

Knots ring_radii(const Deck& deck) {
    const MeshSettings& settings = deck.gyrokinetic->mesh;
    const double strips =
        (settings.outer - settings.inner) / (height_of_equilateral * settings.spacing * deck.rho_star());
    return {settings.inner, settings.outer, int(std::ceil(strips)) + 1};
}

Ring add_ring(Annulus& annulus, const FluxSurfaces& surfaces, double radius, double spacing) {
    const std::vector<double> lengths = arc_lengths(surfaces, radius);
    const Ring ring{int(annulus.mesh.nodes.size()), int(std::ceil(lengths.back() / spacing))};
    for (int i = 0, chord = 0; i < ring.count; ++i) {
        const double along = lengths.back() * i / ring.count;
        while (lengths[chord + 1] < along) ++chord;
        const double part = (along - lengths[chord]) / (lengths[chord + 1] - lengths[chord]);
        annulus.mesh.nodes.push_back(surfaces.point(radius, full_turn * (chord + part) / chords));
        annulus.radius.push_back(radius);
    }
    return ring;
}

void stitch(const std::vector<PoloidalPoint>& points, Ring inner, Ring outer, std::vector<Corners>& triangles) {
    for (int i = 0, j = 0; i < inner.count || j < outer.count;) {
        const int a = inner.vertex(i), b = outer.vertex(j), next_a = inner.vertex(i + 1), next_b = outer.vertex(j + 1);
        const bool shorter_inside = distance(points[next_a], points[b]) < distance(points[a], points[next_b]);
        const bool step_inside = j == outer.count || (i < inner.count && shorter_inside);
        triangles.push_back({a, b, step_inside ? next_a : next_b});
        ++(step_inside ? i : j);
        if (!(TriangleMap(points[a], points[b], points[triangles.back()[2]]).area > 0)) {
            throw input_error(
                "the mesh folds over near R = {:.3f}, Z = {:.3f}, where the flux surfaces bend too "
                "sharply for it; make mesh.spacing or mesh.outer smaller",
                points[a].R, points[a].Z);
        }
    }
}

/// [triangle][corner].
std::vector<int> find_neighbours(const std::vector<Corners>& triangles) {
    const auto key = [](int from, int to) { return std::uint64_t(from) << 32 | std::uint64_t(to); };
    std::unordered_map<std::uint64_t, int> waiting;
    std::vector<int> neighbours(3 * triangles.size(), -1);
    for (int side = 0; side < std::ssize(neighbours); ++side) {
        const int from = triangles[side / 3][(side + 1) % 3], to = triangles[side / 3][(side + 2) % 3];
        if (const auto twin = waiting.extract(key(to, from))) {
            neighbours[side] = twin.mapped() / 3;
            neighbours[twin.mapped()] = side / 3;
        } else {
            waiting[key(from, to)] = side;
        }
    }
    return neighbours;
}

/// The node in the middle of the edge from a triangle's corner k to the next. The earlier triangle on an edge makes it.
int middle_node(Annulus& annulus, const FluxSurfaces& surfaces, int triangle, int k) {
    const int from = annulus.node(triangle, k), to = annulus.node(triangle, (k + 1) % 3);
    const int other = annulus.neighbours[3 * triangle + (k + 2) % 3];
    for (int edge = 0; edge < 3 && other >= 0 && other < triangle; ++edge) {
        if (annulus.node(other, edge) == to) return annulus.node(other, 3 + edge);
    }
    const PoloidalPoint a = annulus.mesh.nodes[from], b = annulus.mesh.nodes[to];
    annulus.mesh.nodes.push_back({(a.R + b.R) / 2, (a.Z + b.Z) / 2});
    annulus.radius.push_back(other < 0 ? annulus.radius[from] : surfaces.radius_of(annulus.mesh.nodes.back()));
    return int(annulus.radius.size()) - 1;
}

void sort_by_radius(Annulus& annulus) {
    std::vector<int> order(annulus.radius.size()), rank(order.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int node) { return annulus.radius[node]; });
    const std::vector<PoloidalPoint> nodes = annulus.mesh.nodes;
    const std::vector<double> radius = annulus.radius;
    for (int i = 0; i < std::ssize(order); ++i) {
        annulus.mesh.nodes[i] = nodes[order[i]];
        annulus.radius[i] = radius[order[i]];
        rank[order[i]] = i;
    }
    for (int& node : annulus.mesh.triangles) node = rank[node];
}

}  // namespace

TriangleMap::TriangleMap(PoloidalPoint a, PoloidalPoint b, PoloidalPoint c)
    : origin(a), area(((b.R - a.R) * (c.Z - a.Z) - (b.Z - a.Z) * (c.R - a.R)) / 2) {
    const double scale = 1 / (2 * area);
    gradients = {{{(c.Z - a.Z) * scale, (a.R - c.R) * scale}, {(a.Z - b.Z) * scale, (b.R - a.R) * scale}}};
}

std::array<double, 3> TriangleMap::barycentric(PoloidalPoint at) const {
    const double x = at.R - origin.R, z = at.Z - origin.Z;
    const double first = gradients[0][0] * x + gradients[0][1] * z, second = gradients[1][0] * x + gradients[1][1] * z;
    return {1 - first - second, first, second};
}

Annulus make_annulus(const Deck& deck) {
    const FluxSurfaces& surfaces = *deck.surfaces;
    const MeshSettings& settings = deck.gyrokinetic->mesh;
    const Knots radii = ring_radii(deck);
    const double spacing = settings.spacing * deck.larmor_radius;

    Annulus annulus{.mesh = {.nodes_per_triangle = 3 * settings.order}};
    std::vector<Corners> triangles;
    Ring inner = add_ring(annulus, surfaces, radii.first, spacing);
    for (int i = 1; i < radii.count; ++i) {
        const Ring outer = add_ring(annulus, surfaces, i + 1 < radii.count ? radii.at(i) : radii.last, spacing);
        stitch(annulus.mesh.nodes, inner, outer, triangles);
        inner = outer;
    }

    annulus.neighbours = find_neighbours(triangles);
    for (int triangle = 0; triangle < std::ssize(triangles); ++triangle) {
        for (const int corner : triangles[triangle]) annulus.mesh.triangles.push_back(corner);
        for (int k = 0; k < 3 && settings.order == 2; ++k)
            annulus.mesh.triangles.push_back(middle_node(annulus, surfaces, triangle, k));
    }
    sort_by_radius(annulus);
    for (const PoloidalPoint node : annulus.mesh.nodes) annulus.straight_angle.push_back(surfaces.straight_angle(node));
    return annulus;
}

double estimate_triangles(const Deck& deck) {
    const Knots radii = ring_radii(deck);
    const double middle = arc_lengths(*deck.surfaces, (radii.first + radii.last) / 2).back();
    return 2.0 * (radii.count - 1) * middle / (deck.gyrokinetic->mesh.spacing * deck.larmor_radius);
}

}  // namespace trine::tokamak

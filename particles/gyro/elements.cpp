#include "particles/gyro/elements.h"

namespace trine::tokamak {
namespace {

using Barycentric = std::array<double, 3>;

/// Dunavant's rule of degree 4 has two orbits of three points (a, a, 1 - 2a).
struct QuadratureOrbit {
    double a, weight;
};
constexpr QuadratureOrbit quadrature[] = {{0.445948490915965, 0.223381589678011},
                                          {0.091576213509771, 0.109951743655322}};

struct Shapes {
    Eigen::Vector<double, 6> value = Eigen::Vector<double, 6>::Zero();
    Eigen::Matrix<double, 6, 2> gradient = Eigen::Matrix<double, 6, 2>::Zero();
};

Shapes shapes_at(const TriangleMap& map, const Barycentric& l, bool quadratic) {
    const Eigen::RowVector2d first(map.gradients[0].data()), second(map.gradients[1].data());
    const std::array<Eigen::RowVector2d, 3> slope{-first - second, first, second};
    Shapes shapes;
    for (int k = 0; k < 3; ++k) {
        shapes.value[k] = quadratic ? l[k] * (2 * l[k] - 1) : l[k];
        shapes.gradient.row(k) = (quadratic ? 4 * l[k] - 1 : 1) * slope[k];
        if (!quadratic) continue;
        const int next = (k + 1) % 3;
        shapes.value[3 + k] = 4 * l[k] * l[next];
        shapes.gradient.row(3 + k) = 4 * (l[k] * slope[next] + l[next] * slope[k]);
    }
    return shapes;
}

struct Element {
    Eigen::Matrix<double, 6, 6> mass = Eigen::Matrix<double, 6, 6>::Zero(), stiffness = mass;
};

Element integrate(const Deck& deck, int toroidal_number, const Annulus& annulus, int triangle) {
    const Profiles& profiles = deck.gyrokinetic->profiles;
    const TriangleMap map(annulus, triangle);
    Element element;
    for (const auto& [a, weight] : quadrature) {
        for (int far = 0; far < 3; ++far) {
            Barycentric l{a, a, a};
            l[far] = 1 - 2 * a;
            PoloidalPoint at;
            for (int k = 0; k < 3; ++k) {
                at.R += l[k] * annulus.corner(triangle, k).R;
                at.Z += l[k] * annulus.corner(triangle, k).Z;
            }
            const double radius = deck.surfaces->radius_of(at);
            const double ions = weight * map.area * full_turn * at.R * std::exp(profiles.log_density(radius));
            const double larmor = deck.larmor_radius / deck.equilibrium().field_strength(at);
            const Shapes n = shapes_at(map, l, annulus.mesh.nodes_per_triangle == 6);
            element.mass += ions * std::exp(-profiles.log_temperature(radius)) * n.value * n.value.transpose();
            const Eigen::Vector<double, 6> toroidal = toroidal_number / at.R * n.value;
            element.stiffness +=
                ions * larmor * larmor * (n.gradient * n.gradient.transpose() + toroidal * toroidal.transpose());
        }
    }
    return element;
}

}  // namespace

ElementMatrices assemble(const Deck& deck, int toroidal_number, const Annulus& annulus) {
    const int size = annulus.mesh.nodes_per_triangle, nodes = int(annulus.mesh.nodes.size());
    std::vector<Eigen::Triplet<double>> mass(std::size_t(annulus.triangles()) * size * size), stiffness(mass.size());
#pragma omp parallel for
    for (int triangle = 0; triangle < annulus.triangles(); ++triangle) {
        const Element element = integrate(deck, toroidal_number, annulus, triangle);
        std::size_t entry = std::size_t(triangle) * size * size;
        for (int i = 0; i < size; ++i) {
            for (int j = 0; j < size; ++j, ++entry) {
                mass[entry] = {annulus.node(triangle, i), annulus.node(triangle, j), element.mass(i, j)};
                stiffness[entry] = {annulus.node(triangle, i), annulus.node(triangle, j), element.stiffness(i, j)};
            }
        }
    }
    ElementMatrices matrices{{nodes, nodes}, {nodes, nodes}};
    matrices.mass.setFromTriplets(mass.begin(), mass.end());
    matrices.stiffness.setFromTriplets(stiffness.begin(), stiffness.end());
    return matrices;
}

}  // namespace trine::tokamak

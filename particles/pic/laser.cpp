#include "particles/pic/laser.h"

#include <complex>
#include <numbers>

namespace trine::particles {
namespace {

using Complex = std::complex<double>;
constexpr int ex = 0, ey = 1, ez = 2, bx = 3, by = 4, bz = 5;

// The paraxial beam in d dimensions. With s the distance ahead of the centre, r the distance from the axis, and
// g = 1 / (1 + i (x - focus) / x_R), its vector potential is
//
//     A = -i a0 g^((d - 1) / 2) exp(-g r^2 / w^2) exp(-2 ln 2 s^2 / duration^2 + i k s),    and E = dA/ds.
Complex electric_amplitude(const Mesh& mesh, const Laser& laser, const Point& point) {
    const double unit = mesh.units.length, k = 2 * std::numbers::pi * unit / laser.wavelength;
    const double ahead = (point[0] - laser.centre[0]) / unit;
    const double sharpness = 2 * std::numbers::ln2 / std::pow(laser.duration / mesh.units.time, 2);
    Complex exponent(-sharpness * ahead * ahead, k * ahead);
    if (laser.waist) {
        const double waist = *laser.waist / unit, rayleigh_length = k * waist * waist / 2;
        const Complex g = 1.0 / Complex(1, (point[0] - laser.focus) / unit / rayleigh_length);
        for (int a = 1; a < mesh.dimensions(); ++a) {
            exponent += std::log(g) / 2.0 - g * std::pow((point[a] - laser.centre[a]) / *laser.waist, 2);
        }
    }
    return laser.a0 * Complex(k, 2 * sharpness * ahead) * std::exp(exponent);
}

// A component's factor on the amplitude, with B = e_x cross E. The grid's B is the mean of B half a step before and
// after, and so is smaller by cos(omega dt / 2).
Complex polarisation(const Mesh& mesh, const Laser& laser, int component) {
    const auto [y, z] = laser.jones_vector();
    const double averaging = std::cos(std::numbers::pi * mesh.dt * mesh.units.length / laser.wavelength);
    return component == ey ? y : component == ez ? z : component == by ? -averaging * z : averaging * y;
}

// Sets Ex or Bx so that the discrete divergence is zero, by integrating from the front of the box backwards.
void cancel_divergence(const Mesh& mesh, HostFields& fields, int along) {
    const bool electric = along == ex;  // div E is on the nodes, and div B at the cells' centres
    const kernel::YeeGrid& grid = mesh.grid;
    for (std::size_t i = mesh.points(); i-- > 0;) {
        Index at = mesh.unflatten(i);
        if (at[0] == grid.points[0] - 1 || mesh.on_conductor(along, at)) continue;
        at[0] += int(electric);
        double divergence = 0;
        for (int a = 1; a < mesh.dimensions(); ++a) {
            Index below = at, above = at;
            (electric ? below : above)[a] = (at[a] + (electric ? grid.points[a] - 1 : 1)) % grid.points[a];
            divergence +=
                (fields[along + a][mesh.flatten(above)] - fields[along + a][mesh.flatten(below)]) / mesh.spacing[a];
        }
        fields[along][i] = fields[along][i + 1] + mesh.spacing[0] * divergence;
    }
}

}  // namespace

HostFields laser_fields(const Mesh& mesh, const std::vector<Laser>& lasers) {
    HostFields fields;
    fields.fill(std::vector<double>(mesh.points()));
    for (const Laser& laser : lasers) {
        for (const int component : {ey, ez, by, bz}) {
            const Complex factor = polarisation(mesh, laser, component);
#pragma omp parallel for
            for (std::size_t i = 0; i < mesh.points(); ++i) {
                const Index at = mesh.unflatten(i);
                if (mesh.on_conductor(component, at)) continue;
                fields[component][i] += (factor * electric_amplitude(mesh, laser, mesh.position(component, at))).real();
            }
        }
    }
    cancel_divergence(mesh, fields, ex);
    cancel_divergence(mesh, fields, bx);
    return fields;
}

}  // namespace trine::particles

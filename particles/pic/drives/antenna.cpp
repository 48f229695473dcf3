#include "particles/pic/drives/antenna.h"

#include <Eigen/Geometry>
#include <complex>
#include <numbers>

namespace trine::particles {
namespace {

using Eigen::Vector3cd, Eigen::Vector3d;

// The paraxial Gaussian beam in d dimensions, with its first-order longitudinal field. For z the distance past the
// focus, r the offset from the axis, s the distance past the wall along the axis, and g = 1 / (1 + i z / z_R),
//
//     E = i a0 k g^((d - 1) / 2) exp(-g r^2 / w^2 + i k s) (p - 2 i g (r . p) / (k w^2) direction)
//
// for the polarisation p. B is the same with direction x p. The envelope follows the curved wavefront.
class ParaxialBeam {
public:
    struct Sample {
        Vector3cd electric, magnetic;
        double delay;
    };

    ParaxialBeam(const Mesh& mesh, const WallLaser& laser)
        : mesh_(mesh),
          laser_(laser),
          k_(2 * std::numbers::pi * mesh.units.length / laser.wavelength),
          wall_to_focus_(laser.distance_to_focus(mesh.axes) / mesh.units.length),
          direction_(laser.direction.data()),
          focus_(in_cells(laser.focus)) {
        const std::array<Point, 2> axes = transverse_axes(laser.direction);
        const Vector3d first(axes[0].data()), second(axes[1].data());
        const auto [along_first, along_second] = laser.jones_vector();
        electric_ = along_first * first + along_second * second;
        magnetic_ = along_first * second - along_second * first;
    }

    [[nodiscard]] double peak() const { return laser_.a0 * k_; }

    [[nodiscard]] Sample at(const Point& point) const {
        const std::complex<double> i(0, 1);
        const Vector3d offset = in_cells(point) - focus_;
        const double z = offset.dot(direction_);
        const Vector3d r = offset - z * direction_;
        std::complex<double> amplitude = i * peak() * std::exp(i * k_ * (z + wall_to_focus_)), tilt = 0;
        double delay = z + wall_to_focus_;
        if (laser_.waist) {
            const double w2 = std::pow(*laser_.waist / mesh_.units.length, 2);
            const std::complex<double> g = 1.0 / std::complex(1.0, 2 * z / (k_ * w2));
            amplitude *= std::pow(g, (mesh_.dimensions() - 1) / 2.0) * std::exp(-g * r.squaredNorm() / w2);
            tilt = -2.0 * i * g / (k_ * w2);
            delay -= g.imag() * r.squaredNorm() / w2 / k_;
        }
        for (int a = 0; a < mesh_.dimensions() && !laser_.waist; ++a) {  // a periodic wall has one envelope
            if (mesh_.axes[a].periodic()) delay -= offset[a] * direction_[a];
        }
        const auto field = [&](const Vector3cd& p) -> Vector3cd {
            return amplitude * (p + tilt * r.dot(p) * direction_);
        };
        return {field(electric_), field(magnetic_), delay};
    }

private:
    [[nodiscard]] Vector3d in_cells(const Point& point) const { return Vector3d(point.data()) / mesh_.units.length; }

    const Mesh& mesh_;
    const WallLaser& laser_;
    double k_, wall_to_focus_;
    Vector3d direction_, focus_;
    Vector3cd electric_, magnetic_;  // the polarisations
};

}  // namespace

// Each tangential E on the surface's nodes has a partner: the other tangential component of B, half a cell nearer to
// the wall. The update of each lacks the beam's value of the other.
std::vector<kernel::CurrentElement> antenna_elements(const Mesh& mesh, const WallLaser& laser) {
    constexpr double faintest = 1e-7;
    const ParaxialBeam beam(mesh, laser);
    const int a = laser.wall.axis, b = (a + 1) % 3, c = (a + 2) % 3;
    const int node = mesh.grid.first[a] + laser.wall.end * mesh.grid.cells[a] + laser.wall.inward();
    std::vector<kernel::CurrentElement> elements;
    const auto add = [&](int component, const Index& at, std::complex<double> partner, double delay) {
        if (std::abs(partner) <= faintest * beam.peak() || mesh.on_conductor(component, at)) return;
        const std::complex<double> change = mesh.dt / 2 / mesh.spacing[a] * laser.wall.inward() * partner;
        elements.push_back(
            {int(mesh.flatten(at)), component, float(change.real()), float(change.imag()), float(2 * delay / mesh.dt)});
    };
    for (const auto& [e_axis, b_axis, sign] : {std::tuple(b, c, 1.0), {c, b, -1.0}}) {
        const int b_component = kernel::FIRST_MAGNETIC + b_axis;
        for (int i = 0; i < mesh.grid.points[b] * mesh.grid.points[c]; ++i) {
            Index e_at{};
            e_at[a] = node, e_at[b] = i % mesh.grid.points[b], e_at[c] = i / mesh.grid.points[b];
            Index b_at = e_at;
            b_at[a] -= int(laser.wall.end == 0);
            const ParaxialBeam::Sample at_e = beam.at(mesh.position(e_axis, e_at));
            const ParaxialBeam::Sample at_b = beam.at(mesh.position(b_component, b_at));
            add(e_axis, e_at, sign * at_b.magnetic[b_axis], at_b.delay);
            add(b_component, b_at, sign * at_e.electric[e_axis], at_e.delay);
        }
    }
    return elements;
}

}  // namespace trine::particles

#include "tests/support/captures.h"

#include <numbers>

namespace trine::test {
namespace {

void add_disc(Splats& splats, const Eigen::Vector3f& mean, const Eigen::Vector3f& normal, float spacing) {
    splats.means.push_back(mean);
    splats.scales.emplace_back(0.7f * spacing, 0.7f * spacing, 1e-4f);
    splats.rotations.push_back(Eigen::Quaternionf::FromTwoVectors(Eigen::Vector3f::UnitZ(), normal));
    splats.opacities.push_back(0.95f);
    splats.harmonics.emplace_back(0, 0, 0);
}

}  // namespace

void add_panel(Splats& splats, const Eigen::Vector3f& centre, const Eigen::Vector3f& u, const Eigen::Vector3f& v,
               float spacing) {
    const int columns = int(std::ceil(2 * u.norm() / spacing)), rows = int(std::ceil(2 * v.norm() / spacing));
    const auto across = [](int i, int count) { return float(2 * i + 1) / float(count) - 1; };
    for (int i = 0; i < columns * rows; ++i) {
        add_disc(splats, centre + across(i % columns, columns) * u + across(i / columns, rows) * v, u.cross(v),
                 spacing);
    }
}

void add_floor(Splats& splats, float half_side, float spacing) {
    add_panel(splats, {0, 0, 0}, {half_side, 0, 0}, {0, half_side, 0}, spacing);
}

void add_block(Splats& splats, const Eigen::Vector3f& centre, const Eigen::Vector3f& half_size, float spacing) {
    const auto edge = [&](int axis) -> Eigen::Vector3f {
        return half_size[axis % 3] * Eigen::Vector3f::Unit(axis % 3);
    };
    for (int face = 0; face < 6; ++face)
        add_panel(splats, centre + (face < 3 ? 1 : -1) * edge(face), edge(face + 1), edge(face + 2), spacing);
}

void add_globe(Splats& splats, const Eigen::Vector3f& centre, float radius, float spacing) {
    constexpr float golden_angle = 2.3999632f;
    const int count = int(4 * std::numbers::pi * std::pow(radius / spacing, 2));
    for (int i = 0; i < count; ++i) {
        const float z = float(2 * i + 1) / float(count) - 1, angle = golden_angle * float(i);
        const Eigen::Vector3f normal(std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z);
        add_disc(splats, centre + radius * normal, normal, spacing);
    }
}

}  // namespace trine::test

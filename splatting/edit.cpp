// Moving, flipping, cropping and merging splats.
#include <array>

#include "foundation/error.h"
#include "splatting/checks.h"
#include "splatting/origin.h"
#include "splatting/symmetry.h"

namespace trine {
namespace {

using Eigen::Vector3f;
using namespace splatting;

void turn_harmonics(Splats& splats, const Eigen::Quaterniond& rotation) {
    const HarmonicsMatrix matrix = harmonics_matrix(rotation.toRotationMatrix());
    for_each_index(splats.size(), [&](std::size_t i) {
        const std::span<Vector3f> harmonics = harmonics_of(splats, i);
        std::array<Vector3f, max_coefficients> before;
        std::ranges::copy(harmonics, before.begin());
        for (int band = 1; band <= splats.degree; ++band) {
            const int first = band * band, end = (band + 1) * (band + 1);
            for (int row = first; row < end; ++row) {
                Vector3f sum = Vector3f::Zero();
                for (int column = first; column < end; ++column) sum += matrix(row, column) * before[column];
                harmonics[row] = sum;
            }
        }
    });
}

}  // namespace

void splatting::transform(Splats& splats, const Placement& placement, const Eigen::Vector3d& translation) {
    check(splats);
    check(placement);
    const Eigen::Quaterniond rotation = placement.rotation.cast<double>().normalized();
    const Eigen::Matrix3d linear = placement.scale * rotation.toRotationMatrix();
    for_each_index(splats.size(), [&](std::size_t i) {
        splats.scales[i] *= placement.scale;
        splats.rotations[i] = (rotation * splats.rotations[i].cast<double>()).cast<float>();
    });
    if (!rotation.vec().isZero(0)) turn_harmonics(splats, rotation);
    if (linear.isIdentity(0) && translation.isZero(0)) return;
    const Eigen::Vector3d shift = translation + linear * splats.origin;
    set_positions(splats,
                  [&](std::size_t i) -> Eigen::Vector3d { return shift + linear * splats.means[i].cast<double>(); });
}

void transform(Splats& splats, const Placement& placement) {
    splatting::transform(splats, placement, placement.position.cast<double>());
}

void flip(Splats& splats, const Eigen::Vector3i& signs) {
    check(splats);
    if (!(signs.array() == 1 || signs.array() == -1).all()) {
        throw input_error("a flip's signs must each be 1 or -1, and are {}, {} and {}", signs.x(), signs.y(),
                          signs.z());
    }
    const FlipSigns factors(signs);
    splats.origin.array() *= signs.array().cast<double>();
    for_each_index(splats.size(), [&](std::size_t i) {
        splats.means[i].array() *= factors.mean.array();
        splats.rotations[i].coeffs().array() *= factors.rotation.array();
        const std::span<Vector3f> harmonics = harmonics_of(splats, i);
        for (std::size_t n = 0; n < harmonics.size(); ++n) harmonics[n] *= factors.harmonics[n];
    });
}

void crop(Splats& splats, const Eigen::AlignedBox3f& box) {
    check(splats);
    if (box.min().hasNaN() || box.max().hasNaN()) throw input_error("a box's corners must be numbers");
    const Eigen::AlignedBox3d wide = box.cast<double>();
    keep_if(splats, [&](std::size_t i) { return wide.contains(splats.origin + splats.means[i].cast<double>()); });
}

Splats merge(std::vector<Splats> parts) {
    std::size_t count = 0, antialiased = 0;
    int highest = 0;
    for (const Splats& part : parts) {
        check(part);
        count += part.size();
        antialiased += part.antialiased ? part.size() : 0;
        highest = std::max(highest, part.degree);
    }
    if (parts.size() == 1) return std::move(parts.front());

    Splats whole = allocate_splats(count, highest);
    whole.antialiased = 2 * antialiased > count;
    std::size_t start = 0;
    if (!parts.empty()) whole.origin = parts.front().origin;
    for (Splats& part : parts) {
        move_origin(part, whole.origin);
        for_each_index(part.size(), [&](std::size_t i) {
            whole.means[start + i] = part.means[i];
            whole.scales[start + i] = part.scales[i];
            whole.rotations[start + i] = part.rotations[i];
            whole.opacities[start + i] = part.opacities[i];
            const std::span<Vector3f> harmonics = harmonics_of(whole, start + i);
            std::fill(std::ranges::copy(harmonics_of(part, i), harmonics.begin()).out, harmonics.end(),
                      Vector3f::Zero());
        });
        start += part.size();
        part = {};  // its memory goes before the next part's is filled
    }
    return whole;
}

}  // namespace trine

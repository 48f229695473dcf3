#include "splatting/fusion/splat_filters.h"

#include <numbers>
#include <unordered_map>

#include "splatting/arrays.h"
#include "splatting/fusion/coverage.h"

namespace trine::splatting {
namespace {

/// A Gaussian of peak 1, as a sum of narrower ones: its convolution, by the midpoint rule.
struct GaussianSum {
    GaussianSum(float whole, float wanted) : sigma(whole) {
        constexpr float max_ratio = 16, overlap = 1.7f, reach = 2.5f;
        if (whole < 1.5f * wanted) return;
        sigma = std::max(wanted, whole / max_ratio);
        const float spread = std::sqrt(whole * whole - sigma * sigma), step = overlap * sigma;
        const float peak = whole / sigma * step / (std::sqrt(2 * std::numbers::pi_v<float>) * spread);
        terms.clear();
        for (int last = int(reach * spread / step), i = -last; i <= last; ++i) {
            const float offset = float(i) * step;
            terms.emplace_back(offset, peak * std::exp(-offset * offset / (2 * spread * spread)));
        }
    }

    float sigma;
    std::vector<std::pair<float, float>> terms{{0, 1}};  ///< offsets and peaks
};

/// The pieces' optical depths add up to the splat's.
void append_pieces(Splats& splats, std::size_t i, float piece_size) {
    constexpr float max_opacity = 0.98f, min_optical_depth = 0.02f;
    int thinnest = 0;
    Eigen::Vector3f scales = splats.scales[i];
    scales.minCoeff(&thinnest);
    const int u = (thinnest + 1) % 3, v = (thinnest + 2) % 3;
    const GaussianSum along_u(scales[u], piece_size), along_v(scales[v], piece_size);
    std::tie(scales[u], scales[v]) = std::tie(along_u.sigma, along_v.sigma);
    const Eigen::Matrix3f axes = splats.rotations[i].toRotationMatrix();
    const float whole = -std::log1p(-std::min(splats.opacities[i], max_opacity));
    for (const auto& [x, share_x] : along_u.terms) {
        for (const auto& [y, share_y] : along_v.terms) {
            const float optical_depth = whole * share_x * share_y;
            if (optical_depth < min_optical_depth) continue;
            splats.means.push_back(splats.means[i] + x * axes.col(u) + y * axes.col(v));
            splats.scales.push_back(scales);
            splats.rotations.push_back(splats.rotations[i]);
            splats.opacities.push_back(-std::expm1(-optical_depth));
            splats.harmonics.push_back(splats.harmonics[i]);
        }
    }
}

/// Calls `visit` with the keys of the eight nodes around a point of a unit grid, and their trilinear weights.
void for_each_node(const Eigen::Array3f& point, const auto& visit) {
    const Eigen::Array3f low = point.floor(), upper = point - low;
    for (int corner = 0; corner < 8; ++corner) {
        const Eigen::Array3i side(corner & 1, corner >> 1 & 1, corner >> 2), node = low.cast<int>() + side;
        visit((std::int64_t(node.x()) * (1 << 20) + node.y()) * (1 << 20) + node.z(),
              (side == 1).select(upper, 1 - upper).prod());
    }
}

}  // namespace

void split_large_splats(Splats& splats, float voxel) {
    constexpr float largest = 3, piece = 1.5f;  // standard deviations, in voxels
    const std::size_t count = splats.size();
    const auto is_large = [&](std::size_t i) { return i < count && splats.scales[i].maxCoeff() > largest * voxel; };
    for (std::size_t i = 0; i < count; ++i) {
        if (is_large(i)) append_pieces(splats, i, piece * voxel);
    }
    std::vector<bool> stays(splats.size());
    for (std::size_t i = 0; i < stays.size(); ++i) stays[i] = !is_large(i);
    keep_if(splats, [&](std::size_t i) -> bool { return stays[i]; });
}

// The opaque area is deposited on a grid and read back, both trilinearly. A plane then reads 1/2 to 1 of its coverage.
void remove_haze(Splats& splats, float voxel) {
    constexpr float faint = 0.5f, min_coverage = 0.35f;
    keep_if(splats, [&](std::size_t i) { return splats.scales[i].minCoeff() < voxel || splats.opacities[i] > faint; });
    if (splats.size() == 0) return;
    const float cell = 1.5f * voxel;
    const Eigen::Vector3f anchor = splats.means.front();
    std::unordered_map<std::int64_t, float> coverage;
    sample_discs(splats, cell, [&](const Eigen::Vector3f& point, float area) {
        for_each_node((point - anchor) / cell,
                      [&](std::int64_t node, float weight) { coverage[node] += weight * area / (cell * cell); });
    });
    keep_if(splats, [&](std::size_t i) {
        float sum = 0;
        for_each_node((splats.means[i] - anchor) / cell, [&](std::int64_t node, float weight) {
            if (const auto found = coverage.find(node); found != coverage.end()) sum += weight * found->second;
        });
        return sum >= min_coverage;
    });
}

}  // namespace trine::splatting

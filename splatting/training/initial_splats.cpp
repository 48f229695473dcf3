#include "splatting/training/initial_splats.h"

#include <nanoflann.hpp>

#include "compute/random.h"
#include "splatting/arrays.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/formats/encodings.h"

namespace trine::splatting {
namespace {

constexpr std::size_t fewest_sparse_points = 100, most_random_points = 100'000;

/// In extents of the scene.
struct DepthRange {
    double nearest, farthest;
};
constexpr DepthRange whole_scene{0.3, 4}, far_behind{2.5, 6};

/// Evenly spaced in their list.
std::vector<SparsePoint> choose_points(const Dataset& dataset, const SceneFrame& frame, std::size_t most) {
    std::vector<SparsePoint> points(std::min(dataset.points.size(), most));
    for (std::size_t i = 0; i < points.size(); ++i) {
        points[i] = dataset.points[i * dataset.points.size() / points.size()];
        points[i].position = frame.to_local(points[i].position);
    }
    return points;
}

/// Each is on the ray through a random pixel, with that pixel's colour, at a depth that is uniform in its logarithm.
void add_random_points(std::vector<SparsePoint>& points, std::size_t count, DepthRange depths, const Dataset& dataset,
                       const SceneFrame& frame, const TrainingPlan& plan) {
    const auto [nearest, farthest] = depths;
    constexpr int max_draws = 16;  // for a pixel that is neither transparent nor ignored
    std::uint64_t drawn = 0;
    const auto random = [&] { return to_unit_interval(split_mix(~plan.seed, drawn++)); };
    std::vector<kernel::Intrinsics> lenses;
    for (const int photo : plan.training) lenses.push_back(intrinsics_of(dataset.photos[photo].camera));

    for (std::size_t i = 0; points.size() < count; i = (i + 1) % lenses.size()) {
        const auto& [camera, pixels] = dataset.photos[plan.training[i]];
        std::size_t pixel = 0;
        for (int draw = 0; draw < max_draws && (draw == 0 || pixels[pixel] >> 24 == 0); ++draw)
            pixel = std::size_t(random() * double(pixels.size()));
        const std::size_t column = pixel % camera.width, row = pixel / camera.width;
        const Eigen::Vector3f ray = camera.rotation * ray_through(lenses[i], {float(column) + 0.5f, float(row) + 0.5f});
        points.push_back(
            {frame.to_local(camera.position) + float(nearest * std::pow(farthest / nearest, random())) * ray,
             three_bytes(reinterpret_cast<const std::uint8_t*>(&pixels[pixel])) / UINT8_MAX});
    }
}

/// The root mean square distance from each point to its three nearest.
std::vector<float> spacings_of(const std::vector<SparsePoint>& points) {
    using Positions = Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor>;
    constexpr std::size_t with_itself = 4;
    if (points.size() < with_itself) return std::vector(points.size(), 1.0f);
    Positions positions(points.size(), 3);
    for (int i = 0; i < positions.rows(); ++i) positions.row(i) = points[i].position;
    const nanoflann::KDTreeEigenMatrixAdaptor<Positions, 3, nanoflann::metric_L2_Simple> tree(3, positions);
    std::vector<float> spacings(points.size());
    for_each_index(points.size(), [&](std::size_t i) {
        std::array<Eigen::Index, with_itself> nearest{};
        auto squares = Eigen::Vector<float, with_itself>::Zero().eval();
        tree.query(points[i].position.data(), with_itself, nearest.data(), squares.data());
        spacings[i] = std::sqrt(squares.sum() / (with_itself - 1));
    });
    return spacings;
}

}  // namespace

Splats initial_splats(const Dataset& dataset, const SceneFrame& frame, const TrainingPlan& plan) {
    constexpr float opacity = 0.5f, share_of_spacing = 0.2f, smallest_scale = 1e-5f;
    const std::size_t most = (plan.splats + 1) / 2;
    std::vector<SparsePoint> points = choose_points(dataset, frame, most);
    if (points.size() < std::min(fewest_sparse_points, most)) {
        add_random_points(points, std::min(most_random_points, most), whole_scene, dataset, frame, plan);
    } else {
        // Blank walls and the sky have no sparse points. Random ones in front of the subject would become floaters.
        add_random_points(points, std::min(points.size() + points.size() / 10, most), far_behind, dataset, frame, plan);
    }

    const std::vector<float> spacings = spacings_of(points);
    Splats splats = allocate_splats(points.size(), 0);
    for (std::size_t i = 0; i < points.size(); ++i) {
        splats.means[i] = points[i].position;
        splats.scales[i].setConstant(std::max(share_of_spacing * spacings[i], smallest_scale));
        splats.rotations[i].setIdentity();
        splats.opacities[i] = opacity;
        splats.harmonics[i] = harmonic_from_colour(points[i].colour);
    }
    return splats;
}

}  // namespace trine::splatting

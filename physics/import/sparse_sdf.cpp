// Samples a mesh's signed distance in the bricks near its surface.
#include <bit>
#include <climits>

#include "physics/import/mesh_distance.h"
#include "physics/import/sampled_shapes.h"

namespace trine::physics {
namespace {

using Eigen::Array3i, Eigen::Vector3f;
using namespace kernel;

SdfSample packed(const SignedDistance& value, float voxel) {
    const auto steps = [](float x) {
        return std::int16_t(std::lround(std::clamp<float>(SAMPLE_STEPS * x, -INT16_MAX, INT16_MAX)));
    };
    const Vector3f& gradient = value.gradient;
    return std::bit_cast<SdfSample>(
        std::array{steps(gradient.x()), steps(gradient.y()), steps(gradient.z()), steps(value.distance / voxel)});
}

struct BrickGrid {
    Vector3f low;
    Array3i counts;
    float voxel;

    [[nodiscard]] float side() const { return BRICK_CELLS * voxel; }
    [[nodiscard]] Vector3f corner(int brick) const {
        const Array3i at(brick % counts.x(), brick / counts.x() % counts.y(), brick / (counts.x() * counts.y()));
        return low + side() * at.cast<float>().matrix();
    }
    [[nodiscard]] Array3i brick_at(const Vector3f& point) const {
        return ((point - low) / side()).array().cast<int>().max(0).min(counts - 1);
    }
};

/// Whether each brick is within `band` of the box around some triangle.
std::vector<char> bricks_near_triangles(const SurfaceMesh& mesh, const BrickGrid& grid, float band) {
    std::vector<char> is_near(grid.counts.prod());
    for (const auto& triangle : mesh.triangles) {
        Eigen::AlignedBox3f box;
        for (const int v : triangle) box.extend(mesh.vertices[v]);
        const Array3i first = grid.brick_at(box.min().array() - band), last = grid.brick_at(box.max().array() + band);
        for (int z = first.z(); z <= last.z(); ++z) {
            for (int y = first.y(); y <= last.y(); ++y) {
                std::fill_n(&is_near[(z * grid.counts.y() + y) * grid.counts.x() + first.x()], last.x() + 1 - first.x(),
                            1);
            }
        }
    }
    return is_near;
}

}  // namespace

float voxel_for(const SurfaceMesh& mesh) {
    constexpr float fewest_cells = 30'000;  // that the surface passes through
    constexpr float max_bricks_across = 160, max_cells = 2e6f;
    Eigen::AlignedBox3f box;
    for (const Vector3f& vertex : mesh.vertices) box.extend(vertex);
    const float cells = std::clamp(float(mesh.triangles.size()) / 2, fewest_cells, max_cells);
    return std::max(std::sqrt(mesh.area() / cells), box.sizes().maxCoeff() / (max_bricks_across * BRICK_CELLS));
}

void add_sparse_sdf(const SurfaceMesh& mesh, float reach, SampledShape& shape, Model& model) {
    constexpr int brick_samples = BRICK_NODES * BRICK_NODES * BRICK_NODES;
    constexpr float open_thickness = 8, max_reach = 8;  // voxels
    shape.voxel = std::max(voxel_for(mesh), reach / max_reach);
    shape.band = BAND_VOXELS * shape.voxel + reach;
    Eigen::AlignedBox3f box;
    for (const Vector3f& vertex : mesh.vertices) box.extend(vertex);
    const BrickGrid grid{box.min().array() - shape.band,
                         ((box.sizes().array() + 2 * shape.band) / (BRICK_CELLS * shape.voxel)).ceil().cast<int>(),
                         shape.voxel};
    shape.low = to_vec3(grid.low.cast<double>());
    std::tie(shape.columns, shape.rows, shape.layers) = std::tie(grid.counts.x(), grid.counts.y(), grid.counts.z());
    shape.first_brick = size_of(model.sdf_bricks);

    const MeshDistance distance(mesh, open_thickness * shape.voxel, shape.band);
    std::vector<SignedDistance> centres(grid.counts.prod());
#pragma omp parallel for schedule(dynamic, 64)
    for (int brick = 0; brick < size_of(centres); ++brick)
        centres[brick] = distance.at(grid.corner(brick).array() + grid.side() / 2);

    const std::vector<char> is_near = bricks_near_triangles(mesh, grid, shape.band);
    std::size_t samples = model.sdf_samples.size();
    for (int brick = 0; brick < size_of(centres); ++brick) {
        const bool has_samples = is_near[brick] != 0 && std::abs(centres[brick].distance) < grid.side() + shape.band;
        if (samples + brick_samples > INT_MAX) throw input_error("the sdf geoms have too much surface");
        model.sdf_bricks.push_back({packed(centres[brick], shape.voxel), has_samples ? int(samples) : NONE});
        if (has_samples) samples += brick_samples;
    }
    model.sdf_samples.resize(samples);
#pragma omp parallel for schedule(dynamic, 8)
    for (int brick = 0; brick < size_of(centres); ++brick) {
        const int first = model.sdf_bricks[shape.first_brick + brick].first_sample;
        SignedDistance value = centres[brick];
        for (int i = 0; i < brick_samples && first != NONE; ++i) {
            const Array3i node(i % BRICK_NODES, i / BRICK_NODES % BRICK_NODES, i / (BRICK_NODES * BRICK_NODES));
            value = distance.at(grid.corner(brick) + shape.voxel * node.cast<float>().matrix(), value.triangle);
            model.sdf_samples[first + i] = packed(value, shape.voxel);
        }
    }
}

}  // namespace trine::physics

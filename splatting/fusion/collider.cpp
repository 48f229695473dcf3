// From splats to a mesh: choose bricks and views, fuse the views' depth on the device, and extract the surface.
#include "trine/collider.h"

#include "foundation/error.h"
#include "splatting/arrays.h"
#include "splatting/cameras/subject.h"
#include "splatting/fusion/coverage.h"
#include "splatting/fusion/distance_field.h"
#include "splatting/fusion/fit_planes.h"
#include "splatting/fusion/integrate.h"
#include "splatting/fusion/mesh_filters.h"
#include "splatting/fusion/resolve_distances.h"
#include "splatting/fusion/splat_filters.h"
#include "splatting/fusion/viewpoints.h"
#include "splatting/render/own_frame.h"
#include "splatting/render/rasteriser.h"

TRINE_DECLARE_KERNEL(fit_planes, FitPlanesArgs)
TRINE_DECLARE_KERNEL(integrate_depth, IntegrateArgs)
TRINE_DECLARE_KERNEL(resolve_distances, ResolveDistancesArgs)

namespace trine::splatting {
namespace {

/// The box around the subject, which leaves out the far background.
Eigen::AlignedBox3f solid_region(const Splats& splats) {
    const Subject subject = subject_of(splats);
    if (subject.empty()) throw input_error("there is no visible splat to make a collider of");
    Eigen::AlignedBox3f box;
    for (const SplatSample& sample : subject) box.extend((sample.position - splats.origin).cast<float>());
    const auto margin = float(quantile(subject, 0.5, &SplatSample::radius)) + box.sizes().maxCoeff() / 50;
    return {box.min().array() - margin, box.max().array() + margin};
}

struct Volume {
    BrickGrid grid;
    std::vector<float> coverage;
    std::vector<int> bricks;
};

/// Empty if voxels so small need more bricks than that.
std::optional<Volume> volume_for(const Splats& splats, const Eigen::AlignedBox3f& box, float voxel, int max_bricks) {
    constexpr float max_grid_size = 3e7f;
    if (!((box.sizes().array() / (kernel::BRICK_SIDE * voxel) + 1).prod() < max_grid_size)) return std::nullopt;
    Volume volume{{box, voxel}};
    volume.coverage = coverage_of(splats, volume.grid);
    volume.bricks = bricks_near_surfaces(splats, volume.grid, volume.coverage);
    return std::ssize(volume.bricks) <= max_bricks ? std::optional(std::move(volume)) : std::nullopt;
}

Volume choose_volume(const Splats& splats, const Eigen::AlignedBox3f& box, std::optional<float> given_voxel) {
    constexpr int usual_bricks = 40'000, max_bricks = 160'000;  // 0.7 GB and 2.9 GB on the device
    constexpr float usual_voxel = 0.02f, min_voxels_across = 128, coarsening = 1.25f;
    const float extent = box.sizes().maxCoeff();
    if (!std::isnormal(extent * extent)) throw input_error("splats that are {:g} m across have no collider", extent);
    if (given_voxel) {
        if (!(*given_voxel > 0 && *given_voxel < extent))
            throw input_error("a voxel must be positive and smaller than the capture, and is {}", *given_voxel);
        if (auto volume = volume_for(splats, box, *given_voxel, max_bricks)) return std::move(*volume);
        throw input_error("a capture of {:.3g} m needs too many voxels of {} m; crop it, or take larger ones", extent,
                          *given_voxel);
    }
    for (float voxel = std::min(usual_voxel, extent / min_voxels_across);; voxel *= coarsening) {
        if (auto volume = volume_for(splats, box, voxel, usual_bricks)) return std::move(*volume);
    }
}

/// [brick, voxel]
std::vector<float> fuse(Queue& queue, const Splats& splats, const Volume& volume, std::span<const FusionView> views) {
    const float voxel = volume.grid.voxel;
    const int bricks = int(volume.bricks.size());
    std::vector<kernel::vec4> first_voxels;
    for (const int brick : volume.bricks)
        first_voxels.emplace_back(to_kernel(volume.grid.corner(brick).array() + voxel / 2), 0);
    const Buffer<kernel::vec4> corners = queue.upload(first_voxels);
    Buffer<kernel::VoxelSums> sums(queue.device(), std::size_t(bricks) * kernel::BRICK_VOXELS);
    queue.zero(sums);
    const int widest =
        std::ranges::max(views, {}, [](const FusionView& view) { return view.camera.width; }).camera.width;
    const Buffer<kernel::vec4> planes(queue.device(), std::size_t(widest) * widest);

    Rasteriser rasteriser(queue);
    rasteriser.add(splats);
    for (const auto& [camera, range] : views) {
        rasteriser.render(camera, {.degree = 0, .depth = true, .prefilter = true});
        queue.run("fit planes", kernel::fit_planes, {camera.width},
                  {{rasteriser.address(Layer::median_depth)}, planes.ptr(), camera.width, camera.fx, voxel});
        queue.run("integrate depth", kernel::integrate_depth, {bricks},
                  {corners.ptr(), planes.ptr(), sums.ptr(), to_kernel(camera.position),
                   to_kernel(camera.rotation.col(0)), to_kernel(camera.rotation.col(1)),
                   to_kernel(camera.rotation.col(2)), camera.width, camera.fx, voxel, camera.near, range});
        rasteriser.finish();
    }
    const Buffer<float> distances(queue.device(), sums.size());
    queue.run("resolve distances", kernel::resolve_distances, {bricks}, {sums.ptr(), distances.ptr()});
    return queue.download(distances);
}

}  // namespace
}  // namespace trine::splatting

namespace trine {

ColliderMesh make_collider(const Splats& splats, const ColliderOptions& options) {
    using namespace splatting;
    constexpr int hole_radius = 4, shaft_columns = 1024, floater_triangles = 1000, smoothing_rounds = 10;
    const Eigen::AlignedBox3f box = solid_region(splats);
    Splats solid = splats;
    solid.origin.setZero();
    keep_if(solid, [&](std::size_t i) { return is_valid(solid, i) && box.contains(solid.means[i]); });
    set_degree(solid, 0);

    const Volume volume = choose_volume(solid, box, options.voxel);
    split_large_splats(solid, volume.grid.voxel);
    remove_haze(solid, volume.grid.voxel);
    ColliderMesh mesh;
    if (!volume.bricks.empty()) {
        const std::vector<FusionView> views = choose_views(volume.grid, volume.coverage, box, options.has_ground);
        DistanceField field(volume.grid, volume.bricks, fuse(*open_queue(options.device), solid, volume, views));
        field.close_holes(hole_radius);
        field.close_pits();
        if (options.has_ground) field.plug_ground(shaft_columns);
        mesh = field.surface();
    }
    remove_floaters(mesh, floater_triangles);
    if (mesh.triangles.empty()) throw input_error("the splats are too sparse or too faint to show a surface");
    if (options.has_ground) smooth_ground(mesh, smoothing_rounds);
    return mesh;
}

}  // namespace trine

#include "splatting/surfaces/surfaces.h"

#include "foundation/rounding.h"
#include "splatting/render/own_frame.h"
#include "splatting/surfaces/bvh.h"
#include "splatting/surfaces/cast.h"
#include "splatting/surfaces/fit.h"
#include "splatting/surfaces/join_fringe.h"

TRINE_DECLARE_KERNEL(fit_solids, FitArgs)
TRINE_DECLARE_KERNEL(cast_rays, CastArgs)
TRINE_DECLARE_KERNEL(join_fringe, JoinFringeArgs)

namespace trine::splatting {
namespace {

using namespace kernel;
using Eigen::AlignedBox3f, Eigen::Vector3f;

constexpr int facets_per_leaf = 4;
constexpr std::size_t most_facets = 1 << 26, most_boxes = 1 << 26;  // Vulkan addresses 4 GiB of a buffer

Vector3f to_eigen(vec3 v) { return {v.x, v.y, v.z}; }

AlignedBox3f box_around(const Triangle& triangle) {
    AlignedBox3f box;
    for (const vec3& corner : triangle.corners) box.extend(to_eigen(corner));
    return box;
}

AlignedBox3f box_around(const Solid& solid, const Stance& stance) {
    const Vector3f centre = to_eigen(origin_of(stance) + axes_of(stance) * solid.centre);
    const float radius = to_eigen(solid.size).norm();
    if (!centre.allFinite()) return AlignedBox3f(Vector3f::Zero());
    return {centre.array() - radius, centre.array() + radius};
}

struct MeshTables {
    /// Returns the solid that is the mesh.
    Solid add(std::span<const Triangle> mesh) {
        if (facets.size() + mesh.size() > most_facets)
            throw input_error("the meshes have more than {} triangles in all", most_facets);
        std::vector<AlignedBox3f> items;
        AlignedBox3f whole(Vector3f::Zero());
        for (const Triangle& triangle : mesh) whole.extend(items.emplace_back(box_around(triangle)));
        const Bvh bvh = build_bvh(items, {facets_per_leaf, int(boxes.size()), int(facets.size())});
        boxes.insert(boxes.end(), bvh.boxes.begin(), bvh.boxes.end());
        for (const int i : bvh.order) {
            const auto& [a, b, c] = mesh[i].corners;
            facets.push_back({vec4(a, 0), vec4(b - a, 0), vec4(c - a, 0)});
            corners.insert(corners.end(), mesh[i].looks.begin(), mesh[i].looks.end());
        }
        return {to_kernel(whole.sizes() / 2), SOLID_MESH, to_kernel(whole.center()), bvh.root};
    }

    std::vector<BvhBox> boxes;
    std::vector<Facet> facets;
    std::vector<CornerLook> corners;
};

}  // namespace

template <class T>
Ptr<T> Surfaces::keep(const std::vector<T>& table) {
    const auto buffer = std::make_shared<Buffer<T>>(queue_.upload(table));
    kept_.push_back(buffer);
    return buffer->ptr();
}

Surfaces::Surfaces(Queue& queue, SurfaceScene scene, int worlds, std::span<const Stance> typical)
    : queue_(queue), samples_(scene.samples) {
    upload_meshes(scene);
    group_solids(std::span(scene.solids).first(scene.paints.size()), typical, worlds);
    tables_.solids = keep(scene.solids);
    tables_.solid_stride = scene.solids.size() > scene.paints.size() ? int(scene.paints.size()) : 0;
    tables_.paints = keep(scene.paints);

    const Mipmaps mipmaps(scene.textures);
    tables_.textures = keep(mipmaps.textures);
    tables_.levels = keep(mipmaps.levels);
    tables_.texels = keep(mipmaps.texels);
    tables_.lamps = keep(scene.lamps);
    tables_.lamp_count = int(scene.lamps.size());
    tables_.sky = scene.sky;
}

void Surfaces::upload_meshes(SurfaceScene& scene) {
    MeshTables meshes;
    std::vector<Solid> as_solids;
    for (std::vector<Triangle>& mesh : scene.meshes) as_solids.push_back(meshes.add(std::exchange(mesh, {})));
    for (Solid& solid : scene.solids) {
        if (solid.kind == SOLID_MESH) solid = as_solids.at(solid.mesh);
    }
    tables_.mesh_boxes = keep(meshes.boxes);
    tables_.facets = keep(meshes.facets);
    tables_.corners = keep(meshes.corners);
}

void Surfaces::group_solids(std::span<const Solid> solids, std::span<const Stance> typical, int worlds) {
    std::vector<int> planes, others;
    for (int i = 0; i < std::ssize(solids); ++i) (solids[i].kind == SOLID_PLANE ? planes : others).push_back(i);
    std::vector<AlignedBox3f> items;
    for (const int i : others) items.push_back(box_around(solids[i], typical[i]));
    const Bvh bvh = build_bvh(items, {});
    if (bvh.boxes.size() * worlds > most_boxes) {
        throw input_error("cameras can see at most {} solids in all worlds together", most_boxes / 2);
    }

    const auto by_solid = [&](int link) {
        return link >= 0 || link == EMPTY_LINK ? link : leaf_link(others[bvh.order[first_in_leaf(link)]], 1);
    };
    std::vector<int> links;
    for (const BvhBox& box : bvh.boxes) links.push_back(by_solid(int(box.low.w)));
    links_ = queue_.upload(links);
    level_starts_ = queue_.upload(bvh.level_starts);
    world_boxes_ = {queue_.device(), links.size() * worlds};

    tables_.planes = keep(planes);
    tables_.plane_count = int(planes.size());
    tables_.world_boxes = world_boxes_.ptr();
    tables_.box_count = int(links.size());
    tables_.root = by_solid(bvh.root);
}

void Surfaces::fit(Stances stances) {
    queue_.run("fit solids", fit_solids, {stances.worlds},
               {stances, tables_.solids, links_.ptr(), level_starts_.ptr(), world_boxes_.ptr(), tables_.solid_stride,
                tables_.box_count, int(level_starts_.size()) - 1});
}

void Surfaces::cast(Stances stances, int camera, const Camera& lens, Film film, const std::optional<Fringe>& fringe) {
    const auto squares = [](int pixels) { return divide_up(pixels, CAST_SIDE); };
    queue_.run("cast rays", cast_rays, {stances.worlds * squares(lens.width) * squares(lens.height)},
               {.scene = tables_,
                .stances = stances,
                .film = film,
                .fringe = fringe.value_or(Fringe()),
                .focal = {lens.fx, lens.fy},
                .principal = {lens.cx, lens.cy},
                .near_limit = lens.near,
                .width = lens.width,
                .height = lens.height,
                .camera = camera,
                .samples = samples_,
                .has_fringe = int(fringe.has_value())});
}

void Surfaces::join(Film film, Fringe fringe, int pixels) {
    queue_.run("join fringe", join_fringe, {divide_up(pixels, JOINED_PER_TEAM)}, {film, fringe, pixels});
}

}  // namespace trine::splatting

#include "splatting/surfaces/ray_caster.h"

#include "compute/bvh.h"
#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/surfaces/cast_args.h"
#include "splatting/surfaces/refit.h"
#include "splatting/surfaces/resolve_edges.h"

TRINE_DECLARE_KERNEL(refit_bvh, RefitArgs)
TRINE_DECLARE_KERNEL(cast_rays, CastArgs)
TRINE_DECLARE_KERNEL(shadow_splats, CastArgs)
TRINE_DECLARE_KERNEL(resolve_edges, ResolveEdgesArgs)

namespace trine::splatting {
namespace {

using namespace kernel;

constexpr int triangles_per_leaf = 4;
constexpr std::size_t max_triangles = 1 << 26, max_nodes = 1 << 26;  // Vulkan addresses 4 GiB of a buffer

Aabb box_around(const Triangle& triangle) {
    Aabb box;
    for (const vec3& vertex : triangle.vertices) box.extend(vertex);
    return box;
}

/// Around its bounding sphere, so that the tree suits any rotation.
Aabb box_around(const Instance& instance, const RigidTransform& transform) {
    const vec3 centre = origin_of(transform) + axes_of(transform) * instance.centre;
    const vec3 radius(Eigen::Vector3f(instance.size.x, instance.size.y, instance.size.z).norm());
    if (!Eigen::Vector3f(centre.x, centre.y, centre.z).allFinite()) return {vec3(0), vec3(0)};
    return {centre - radius, centre + radius};
}

Grid tiles_of(const Camera& lens, int worlds) {
    return {worlds * divide_up(lens.width, CAST_TILE) * divide_up(lens.height, CAST_TILE)};
}

struct MeshTables {
    /// Builds the mesh's bottom-level BVH, and returns an instance of it.
    Instance add(std::span<const Triangle> mesh) {
        if (triangles.size() + mesh.size() > max_triangles)
            throw input_error("the meshes have more than {} triangles in all", max_triangles);
        std::vector<Aabb> bounds;
        Aabb whole{vec3(0), vec3(0)};
        for (const Triangle& triangle : mesh) whole.extend(bounds.emplace_back(box_around(triangle)));
        const Bvh bvh = build_bvh(bounds, {triangles_per_leaf, int(nodes.size()), int(triangles.size())});
        nodes.insert(nodes.end(), bvh.nodes.begin(), bvh.nodes.end());
        for (const int i : bvh.order) {
            const auto& [a, b, c] = mesh[i].vertices;
            triangles.push_back({vec4(a, 0), vec4(b - a, 0), vec4(c - a, 0)});
            vertices.insert(vertices.end(), mesh[i].attributes.begin(), mesh[i].attributes.end());
        }
        return {0.5f * whole.sides(), INSTANCE_MESH, whole.centre(), bvh_link(bvh.root)};
    }

    std::vector<BvhNode> nodes;
    std::vector<PackedTriangle> triangles;
    std::vector<VertexAttributes> vertices;
};

}  // namespace

template <class T>
Ptr<T> RayCaster::upload(const std::vector<T>& table) {
    const auto buffer = std::make_shared<Buffer<T>>(queue_.upload(table));
    buffers_.push_back(buffer);
    return buffer->ptr();
}

RayCaster::RayCaster(Queue& queue, SurfaceScene scene, int worlds, std::span<const RigidTransform> typical)
    : queue_(queue), samples_(scene.samples), shows_normals_(scene.shows_normals) {
    const std::size_t per_world = scene.materials.size();
    TRINE_ASSERT(scene.instances.size() == per_world || scene.instances.size() == per_world * worlds);
    TRINE_ASSERT(typical.size() >= per_world);
    upload_meshes(scene);
    build_top_level(std::span(scene.instances).first(per_world), typical, worlds);
    tables_.instances = upload(scene.instances);
    tables_.instance_stride = scene.instances.size() > per_world ? int(per_world) : 0;
    tables_.materials = upload(scene.materials);

    const Mipmaps mipmaps(scene.textures);
    tables_.textures = upload(mipmaps.textures);
    tables_.levels = upload(mipmaps.levels);
    tables_.texels = upload(mipmaps.texels);
    tables_.lights = upload(scene.lights);
    tables_.light_count = int(scene.lights.size());
    tables_.sky = scene.sky;
}

void RayCaster::upload_meshes(SurfaceScene& scene) {
    MeshTables meshes;
    for (std::vector<Triangle>& mesh : scene.meshes) mesh_instances_.push_back(meshes.add(std::exchange(mesh, {})));
    for (Instance& instance : scene.instances) {
        if (instance.kind == INSTANCE_MESH) instance = mesh_instances_.at(instance.mesh);
    }
    tables_.mesh_nodes = upload(meshes.nodes);
    tables_.triangles = upload(meshes.triangles);
    tables_.vertices = upload(meshes.vertices);
}

void RayCaster::build_top_level(std::span<const Instance> instances, std::span<const RigidTransform> typical,
                                int worlds) {
    std::vector<int> planes, bounded;
    for (int i = 0; i < std::ssize(instances); ++i)
        (instances[i].kind == INSTANCE_PLANE ? planes : bounded).push_back(i);
    std::vector<Aabb> bounds;
    for (const int i : bounded) bounds.push_back(box_around(instances[i], typical[i]));
    Bvh bvh = build_bvh(bounds);
    if (bvh.nodes.size() * worlds > max_nodes)
        throw input_error("cameras can see at most {} geoms in all worlds together", max_nodes / 2);

    // A leaf names its instance directly, which saves a ray one load.
    const auto by_instance = [&](int link) {
        return link >= 0 || link == BVH_EMPTY_LEAF ? link : bvh_leaf(bounded[bvh.order[bvh_leaf_first(link)]], 1);
    };
    for (BvhNode& node : bvh.nodes) node.low.w = by_instance(bvh_link(node));
    topology_ = queue_.upload(bvh.nodes);
    level_starts_ = queue_.upload(bvh.level_starts);
    top_nodes_ = {queue_.device(), bvh.nodes.size() * worlds};

    tables_.planes = upload(planes);
    tables_.plane_count = int(planes.size());
    tables_.top_nodes = top_nodes_.ptr();
    tables_.top_node_count = int(bvh.nodes.size());
    tables_.top_root = by_instance(bvh_link(bvh.root));
}

void RayCaster::use_tables(const Buffer<Instance>& instances, const Buffer<PhongMaterial>& materials,
                           const Buffer<Light>& lights, int copies) {
    tables_.instances = instances.ptr();
    tables_.materials = materials.ptr();
    tables_.lights = lights.ptr();
    tables_.instance_stride = tables_.material_stride = copies > 1 ? int(instances.size() / copies) : 0;
    tables_.light_stride = copies > 1 ? tables_.light_count : 0;
}

void RayCaster::refit(TransformTable transforms) {
    TRINE_ASSERT(top_nodes_.size() == topology_.size() * transforms.worlds);
    queue_.run("refit bvh", refit_bvh, {transforms.worlds},
               {transforms, tables_.instances, topology_.ptr(), level_starts_.ptr(), top_nodes_.ptr(),
                tables_.instance_stride, tables_.top_node_count, int(level_starts_.size()) - 1});
}

void RayCaster::cast(TransformTable transforms, int camera, const Camera& lens, Framebuffer framebuffer,
                     const std::optional<EdgeLayer>& edges, const Buffer<vec4>& intrinsics) {
    queue_.run("cast rays", cast_rays, tiles_of(lens, transforms.worlds),
               {.scene = tables_,
                .transforms = transforms,
                .framebuffer = framebuffer,
                .edges = edges.value_or(EdgeLayer()),
                .intrinsics = intrinsics.size() > 0 ? intrinsics.ptr() : Ptr<vec4>(),
                .lens = intrinsics_of(lens),
                .camera = camera,
                .samples = samples_,
                .has_edges = int(edges.has_value()),
                .has_intrinsics = int(intrinsics.size() > 0),
                .shows_normals = int(shows_normals_)});
}

void RayCaster::shadow_splats(TransformTable transforms, int camera, const Camera& lens, Framebuffer framebuffer,
                              int first_segment) {
    queue_.run("shadow splats", kernel::shadow_splats, tiles_of(lens, transforms.worlds),
               {.scene = tables_,
                .transforms = transforms,
                .framebuffer = framebuffer,
                .lens = intrinsics_of(lens),
                .camera = camera,
                .samples = 1,
                .first_splat_segment = first_segment});
}

void RayCaster::resolve_edges(Framebuffer framebuffer, EdgeLayer edges, int pixels) {
    queue_.run("resolve edges", kernel::resolve_edges, {divide_up(pixels, EDGE_PIXELS_PER_TEAM)},
               {framebuffer, edges, pixels});
}

}  // namespace trine::splatting

#include "engine/scene/scene_splats.h"

#include "engine/scene/collider_cache.h"
#include "engine/scene/rigging.h"
#include "engine/scene/scene_keys.h"
#include "engine/scene/splat_looks.h"
#include "engine/scene/splats_pose.h"
#include "physics/api/compiled_model.h"
#include "physics/import/sdf_geom.h"
#include "splatting/arrays.h"
#include "splatting/budget/limits.h"
#include "splatting/formats/notes.h"

namespace trine::engine {
namespace {

constexpr int collider_group = 3;  // where models usually have their collision geoms, and which is not drawn

Budget read_budget(TableReader& table) {
    if (!table.has("keep")) return {};
    double number = 0;
    if (!table.has_string("keep")) table.read("keep", number);
    const std::string text = table.has_string("keep") ? table.text("keep") : fmt::format("{}", number);
    const Budget budget = table.at("keep", [&] { return splatting::parse_budget(text); });
    if (budget.seconds) throw table.error("keep", "must be a share or a count, so that the pictures repeat");
    return budget;
}

SplatLooks read_looks(TableReader& table) {
    SplatLooks looks;
    std::vector<float> tints{1, 1, 1};
    table.read("visible", looks.visible);
    table.read("tint", tints);
    table.read("exposure", looks.exposure);
    table.at("exposure", [&] { check_looks(looks); });
    if (tints.size() % 3 != 0) throw table.error("tint", "must be red, green and blue, or a list of those");
    looks.tint.clear();
    for (std::size_t i = 0; i < tints.size(); i += 3) looks.tint.emplace_back(&tints[i]);
    table.at("tint", [&] { check_looks(looks); });
    return looks;
}

struct ColliderRequest {
    physics::SdfGeom geom;
    ColliderOptions options;
};

std::optional<ColliderRequest> read_collider_keys(TableReader& table, const BodySplats& set,
                                                  const physics::ModelArrays& m) {
    bool collides = false;
    float voxel = 0;
    table.read("collide", collides);
    table.read("voxel", voxel);
    const std::string replaced = table.text("replaces");
    for (const char* key : {"voxel", "replaces"}) {
        if (!collides && table.has(key)) throw table.error(key, "applies only with collide = true");
    }
    if (!collides) return std::nullopt;
    if (std::ranges::count(set.looks.visible, false) > 0)
        throw table.error("visible", "cannot hide splats that collide, since they are solid in every world");

    const int body = id_of(m, "body", set.body);
    ColliderRequest request{
        {.name = set.name, .mesh_name = "splats." + set.name, .body = body, .group = collider_group},
        {.has_ground = body == 0}};
    if (table.has("voxel")) request.options.voxel = voxel;
    if (!table.has("replaces")) return request;
    request.geom.replaces = table.at("replaces", [&] { return id_of(m, "geom", replaced); });
    if (m["geom_bodyid"].integer(*request.geom.replaces) != body)
        throw table.error("replaces", fmt::format("must be a geom of the splats' own body, '{}'", set.body));
    return request;
}

/// Returns whether it changed the model. A run's copy of its model has the collider already.
bool add_collider(const BodySplats& set, const ColliderRequest& request, physics::ModelArrays& m) {
    if (std::ranges::count(m.names["mesh"], request.geom.mesh_name) > 0) return false;
    if (!request.geom.replaces && std::ranges::count(m.names["geom"], set.name) > 0)
        throw input_error("the model has a geom named '{}'; rename the splats, or say that they replace it", set.name);
    Splats placed = set.splats;
    splatting::set_degree(placed, 0);
    transform(placed, set.placement);
    ColliderMesh mesh = cached_collider(placed, request.options);
    for (Eigen::Vector3f& vertex : mesh.vertices) vertex += placed.origin.cast<float>();
    physics::add_sdf_geom(m, {std::move(mesh.vertices), std::move(mesh.triangles)}, request.geom);
    return true;
}

/// Afterwards the splats' origin is part of their placement.
void place_and_crop(BodySplats& set, const SplatsPose& pose, const TableReader& table) {
    Splats& splats = set.splats;
    const Eigen::Affine3d to_body = pose.transform() * Eigen::Translation3d(splats.origin);
    set.placement = pose.placement(std::exchange(splats.origin, Eigen::Vector3d::Zero()));
    if (!pose.crop) return;
    splatting::keep_if(splats,
                       [&](std::size_t i) { return pose.crop->contains(to_body * splats.means[i].cast<double>()); });
    if (splats.size() == 0) throw table.error("crop", "leaves no splat");
}

/// Returns whether it added a collider to `m`.
bool read_set(TableReader table, const std::string& name, const std::filesystem::path& folder,
              const DeviceChoice& device, physics::ModelArrays& m, Scene& scene) {
    if (!table.has("file")) throw table.error("file", "is missing");
    const std::filesystem::path path = folder / table.text("file");
    BodySplats& set = scene.scenery.splats.emplace_back(BodySplats{.name = name, .looks = read_looks(table)});
    set.body = body_in(table, m);
    const SplatsPose pose = read_pose(table);
    bool antialiased = false;
    int level = 0;
    table.read("antialiased", antialiased);
    table.read("level", level);
    const Budget budget = read_budget(table);
    std::optional<ColliderRequest> collider = read_collider_keys(table, set, m);
    table.finish();

    const LoadOptions options{table.has("level") ? std::optional(level) : std::nullopt};
    SplatFile file = table.at("file", [&] { return load_splats(path, options); });
    std::ranges::move(splatting::notes_on(file, path), std::back_inserter(scene.notes));
    set.splats = std::move(file.splats);
    if (table.has("antialiased")) set.splats.antialiased = antialiased;
    place_and_crop(set, pose, table);
    if (collider) collider->options.device = device;
    const bool is_added = collider && table.at("collide", [&] { return add_collider(set, *collider, m); });
    if (table.has("keep")) set.splats = thin(set.splats, budget, {}, {.backend = Backend::cpu});
    return is_added;
}

}  // namespace

void read_splats(TableReader& all, const std::filesystem::path& folder, const DeviceChoice& device, Scene& scene) {
    if (all.keys().empty()) return;
    physics::ModelArrays m = detail::CompiledModel::of(scene.model).arrays;
    bool has_changed = false;
    for (const std::string& name : all.keys()) has_changed |= read_set(all.table(name), name, folder, device, m, scene);
    if (has_changed) scene.model = Model(physics::with_version(std::move(m)));
}

}  // namespace trine::engine

#include "engine/scene/world_looks.h"

#include <mujoco/mjmodel.h>

TRINE_DECLARE_KERNEL(update_looks, UpdateLooksArgs)

namespace trine::engine {
namespace {

using physics::ModelArrays;

static_assert(kernel::TEXTURE_ROLES == mjNTEXROLE && kernel::ROLE_RGB == mjTEXROLE_RGB &&
              kernel::ROLE_RGBA == mjTEXROLE_RGBA);

/// The masses place the cameras that follow a centre of mass.
bool is_seen(ModelField field) {
    const FieldInfo& info = field_info(field);
    if (info.rows == "ngeom") return field != ModelField::geom_friction;
    return info.rows == "ncam" || info.rows == "nlight" || info.rows == "nmat" || field == ModelField::body_mass ||
           field == ModelField::body_ipos;
}

std::vector<kernel::DrawnGeom> drawn_geoms(const ModelArrays& m, const Appearance& appearance) {
    std::vector<kernel::DrawnGeom> geoms;
    for (std::size_t i = 0; i < appearance.surfaces.instances.size(); ++i) {
        const int geom = appearance.mounts[i].id, type = m["geom_type"].integer(geom);
        geoms.push_back({appearance.surfaces.instances[i], int(type == mjGEOM_SPHERE), int(type == mjGEOM_MESH)});
        if (type == mjGEOM_HFIELD) geoms.back().instance.mesh = m.count("nmesh") + m["geom_dataid"].integer(geom);
    }
    return geoms;
}

std::vector<kernel::DrawnMesh> drawn_meshes(const ModelArrays& m, const Appearance& appearance,
                                            std::span<const kernel::Instance> instances) {
    std::vector<kernel::DrawnMesh> meshes(m.count("nmesh") + m.count("nhfield"), {{.kind = kernel::INSTANCE_HIDDEN}});
    for (const auto& [source, index] : appearance.meshes) {
        const auto [type, asset] = source;
        const bool is_terrain = type == mjGEOM_HFIELD;
        meshes[is_terrain ? m.count("nmesh") + asset : asset] = {instances[index],
                                                                 int(!is_terrain && m["mesh_texcoordadr"](asset) >= 0)};
    }
    return meshes;
}

std::vector<kernel::FixedMaterial> fixed_materials(const ModelArrays& m, const Look& look) {
    std::vector<kernel::FixedMaterial> materials(m.count("nmat"));
    for (int id = 0; id < m.count("nmat"); ++id)
        materials[id] = {look.reflections ? m["mat_reflectance"].real(id) : 0, int(m["mat_texuniform"].flag(id))};
    return materials;
}

std::vector<kernel::DrawnTexture> drawn_textures(const ModelArrays& m, const Look& look, const Appearance& appearance) {
    std::vector<kernel::DrawnTexture> textures(m.count("ntex"), {kernel::ABSENT});
    for (const auto& [id, index] : appearance.textures) {
        if (look.textures) textures[id] = {index, int(m["tex_type"].integer(id) != mjTEXTURE_2D)};
    }
    return textures;
}

}  // namespace

LookNeeds::LookNeeds(const physics::DeviceFields* fields) {
    if (fields == nullptr) return;
    for (std::size_t i = 0; i < model_fields.size(); ++i) {
        const auto field = ModelField(i);
        if (is_seen(field) && fields->is_changed(field)) copies = std::max(copies, fields->copies(field));
    }
    using enum ModelField;
    intrinsics = fields->is_changed(cam_fovy) || fields->is_changed(cam_intrinsic);
    spares = {.transparent_geoms =
                  fields->is_changed(geom_rgba) || fields->is_changed(mat_rgba) || fields->is_changed(geom_matid),
              .meshes = fields->is_changed(geom_dataid),
              .textures = fields->is_changed(geom_matid) || fields->is_changed(mat_texid)};
}

WorldLooks::WorldLooks(Queue& queue, const ModelArrays& m, const Look& look, const Appearance& appearance,
                       splatting::RayCaster& ray_caster, int copies)
    : queue_(queue),
      copies_(copies),
      geoms_(queue.upload(drawn_geoms(m, appearance))),
      meshes_(queue.upload(drawn_meshes(m, appearance, ray_caster.mesh_instances()))),
      fixed_materials_(queue.upload(fixed_materials(m, look))),
      textures_(queue.upload(drawn_textures(m, look, appearance))),
      model_lights_(queue.upload(appearance.surfaces.lights)),
      lights_(queue.device(), model_lights_.size() * copies),
      instances_(queue.device(), geoms_.size() * copies),
      materials_(queue.device(), instances_.size()),
      mounts_(queue.device(), appearance.mounts.size() * copies),
      masses_(queue.device(), std::size_t(m.count("nbody")) * copies),
      args_{.geoms = geoms_.ptr(),
            .meshes = meshes_.ptr(),
            .fixed_materials = fixed_materials_.ptr(),
            .textures = textures_.ptr(),
            .model_lights = model_lights_.ptr(),
            .instances = instances_.ptr(),
            .materials = materials_.ptr(),
            .lights = lights_.ptr(),
            .mounts = mounts_.ptr(),
            .masses = masses_.ptr(),
            .geom_count = int(geoms_.size()),
            .mesh_count = m.count("nmesh"),
            .material_count = m.count("nmat"),
            .texture_count = m.count("ntex"),
            .light_count = int(model_lights_.size()),
            .mount_count = int(appearance.mounts.size()),
            .body_count = m.count("nbody"),
            .camera = kernel::ABSENT} {
    ray_caster.use_tables(instances_, materials_, lights_, copies);
}

void WorldLooks::update(const physics::DeviceFields& fields, const Buffer<kernel::Mount>& model_mounts) {
    args_.fields = fields.view();
    args_.model_mounts = model_mounts.ptr();
    queue_.run("update looks", kernel::update_looks, {copies_}, args_);
}

void WorldLooks::update_intrinsics(const RiggedCamera& camera, Buffer<kernel::vec4>& intrinsics) {
    kernel::UpdateLooksArgs args = args_;
    args.camera = camera.mount.id;
    args.framing = camera.framing;
    args.intrinsics = intrinsics.ptr();
    queue_.run("update intrinsics", kernel::update_looks, {int(intrinsics.size())}, args);
}

}  // namespace trine::engine

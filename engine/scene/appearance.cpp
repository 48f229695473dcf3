#include "engine/scene/appearance.h"

#include <mujoco/mjmodel.h>
#include <mujoco/mjvisualize.h>

#include <bit>
#include <numbers>

#include "engine/scene/meshes.h"

namespace trine::engine {
namespace {

using namespace kernel;
using physics::ModelArrays;

constexpr int max_samples = 64;
constexpr float unlit_ambient = 0.3f;  // of a model with no light at all
constexpr float sky_distance = 0.7f;   // of the far plane's distance

/// Without its texture.
GeomLook look_of(const ModelArrays& m, int geom) {
    const auto rgba = [&](const char* key, int row) { return vec4(m[key].vector(row), m[key].real(row, 3)); };
    const int id = m["geom_matid"].integer(geom);
    if (id < 0) return {.rgba = rgba("geom_rgba", geom), .id = geom, .texture = ABSENT};
    return {.rgba = rgba("geom_rgba", geom),
            .material_rgba = rgba("mat_rgba", id),
            .id = geom,
            .has_material = 1,
            .emission = m["mat_emission"].real(id),
            .specular = m["mat_specular"].real(id),
            .shininess = m["mat_shininess"].real(id),
            .reflectance = m["mat_reflectance"].real(id),
            .texture = ABSENT,
            .is_uniform = int(m["mat_texuniform"].flag(id)),
            .repeats = {m["mat_texrepeat"].real(id, 0), m["mat_texrepeat"].real(id, 1)}};
}

Instance primitive(int type, vec3 size) {
    switch (type) {
        case mjGEOM_PLANE: return sized_instance(INSTANCE_PLANE, false, size);
        case mjGEOM_SPHERE: return sized_instance(INSTANCE_ELLIPSOID, true, size);
        case mjGEOM_ELLIPSOID: return sized_instance(INSTANCE_ELLIPSOID, false, size);
        case mjGEOM_CAPSULE: return sized_instance(INSTANCE_CAPSULE, false, size);
        case mjGEOM_CYLINDER: return sized_instance(INSTANCE_CYLINDER, false, size);
        case mjGEOM_BOX: return sized_instance(INSTANCE_BOX, false, size);
        default: return sized_instance(INSTANCE_MESH, false, size);
    }
}

splatting::Texture texture_of(const ModelArrays& m, int id) {
    const int width = m["tex_width"].integer(id), height = m["tex_height"].integer(id);
    const int channels = m["tex_nchannel"].integer(id);
    const bool cube = m["tex_type"].integer(id) != mjTEXTURE_2D;
    splatting::Texture texture{width, cube ? width : height, cube};
    texture.texels.resize(std::size_t(width) * (cube && height < 6 * width ? width : cube ? 6 * width : height));

    const std::span bytes = std::span(m.texture_bytes).subspan(std::size_t(m["tex_adr"](id)));
    const std::size_t stored = std::size_t(width) * height;
    for (std::size_t i = 0; i < texture.texels.size(); ++i) {
        const std::uint8_t* own = &bytes[i % stored * channels];
        const bool grey = channels < 3;
        texture.texels[i] = std::bit_cast<std::uint32_t>(std::array<std::uint8_t, 4>{
            own[0], own[grey ? 0 : 1], own[grey ? 0 : 2], channels % 2 == 0 ? own[channels - 1] : std::uint8_t(255)});
    }
    return texture;
}

class Builder {
public:
    Builder(const ModelArrays& m, const Look& look) : m_(m), look_(look) {}

    Appearance build(std::span<const float> geom_sizes, Spares spares) {
        const std::vector<int> geoms = visible_geoms(m_, look_, spares.transparent_geoms);
        for (const int geom : geoms) {
            scene_.instances.push_back(instance_of(geom));
            scene_.materials.push_back(material_of(textured_look(geom), scene_.instances.back()));
            mounts_.push_back(geom_mount(m_, geom));
        }
        if (!geom_sizes.empty()) resize(geoms, geom_sizes);
        for (int id = 0; spares.meshes && id < m_.count("nmesh"); ++id) add_mesh(mjGEOM_MESH, id);
        for (int id = 0; spares.textures && look_.textures && id < m_.count("ntex"); ++id) add_texture(id);
        add_lights();
        add_sky();
        scene_.samples = look_.samples;
        scene_.shows_normals = look_.normals;
        return {std::move(scene_), std::move(mounts_), std::move(meshes_), std::move(textures_)};
    }

private:
    int add_mesh(int type, int asset) {
        const auto [place, added] = meshes_.try_emplace({type, asset}, int(scene_.meshes.size()));
        if (added)
            scene_.meshes.push_back((type == mjGEOM_HFIELD ? triangles_of_terrain : triangles_of_mesh)(m_, asset));
        return place->second;
    }

    Instance instance_of(int geom) {
        const int type = m_["geom_type"].integer(geom);
        Instance instance = primitive(type, m_["geom_size"].vector(geom));
        if (instance.kind == INSTANCE_MESH) instance.mesh = add_mesh(type, m_["geom_dataid"].integer(geom));
        return instance;
    }

    /// As in the simulation, only the closed primitives follow geom_size.
    void resize(std::span<const int> geoms, std::span<const float> sizes) {
        const std::vector<Instance> usual = std::exchange(scene_.instances, {});
        const physics::Array& types = m_["geom_type"];
        for (; !sizes.empty(); sizes = sizes.subspan(3 * types.values.size())) {
            for (std::size_t i = 0; i < geoms.size(); ++i) {
                const float* size = &sizes[3 * geoms[i]];
                const bool keeps = usual[i].kind == INSTANCE_PLANE || usual[i].kind == INSTANCE_MESH;
                scene_.instances.push_back(keeps ? usual[i]
                                                 : primitive(types.integer(geoms[i]), {size[0], size[1], size[2]}));
            }
        }
    }

    int add_texture(int id) {
        const auto [place, added] = textures_.try_emplace(id, int(scene_.textures.size()));
        if (added) scene_.textures.push_back(texture_of(m_, id));
        return place->second;
    }

    GeomLook textured_look(int geom) {
        GeomLook look = look_of(m_, geom);
        if (!look_.reflections) look.reflectance = 0;
        if (look.has_material == 0 || !look_.textures) return look;
        for (const int role : {mjTEXROLE_RGBA, mjTEXROLE_RGB}) {
            const int texture = m_["mat_texid"].integer(m_["geom_matid"].integer(geom), role);
            if (texture >= 0) look.texture = add_texture(texture);
        }
        look.is_cube = int(look.texture != ABSENT && scene_.textures[look.texture].cube);
        look.has_texcoords = int(m_["geom_type"].integer(geom) == mjGEOM_MESH &&
                                 m_["mesh_texcoordadr"](m_["geom_dataid"].integer(geom)) >= 0);
        return look;
    }

    void add_lights() {
        if (m_["vis.headlight.active"].flag()) {
            scene_.lights.push_back({.ambient = m_["vis.headlight.ambient"].vector(),
                                     .diffuse = m_["vis.headlight.diffuse"].vector(),
                                     .specular = m_["vis.headlight.specular"].vector(),
                                     .transform = ABSENT,
                                     .directional = 1});
        }
        for (int light = 0; light < m_.count("nlight"); ++light) {
            const int type = m_["light_type"].integer(light);
            if (!m_["light_active"].flag(light) || type == mjLIGHT_IMAGE) continue;
            const bool spot = type == mjLIGHT_SPOT;
            scene_.lights.push_back(
                {.ambient = m_["light_ambient"].vector(light),
                 .diffuse = m_["light_diffuse"].vector(light),
                 .specular = m_["light_specular"].vector(light),
                 .attenuation = m_["light_attenuation"].vector(light),
                 .cutoff_cosine =
                     spot ? std::cos(m_["light_cutoff"].real(light) * std::numbers::pi_v<float> / 180) : -2,
                 .exponent = spot ? m_["light_exponent"].real(light) : 0,
                 .transform = int(mounts_.size()),
                 .directional = int(type == mjLIGHT_DIRECTIONAL),
                 .casts_shadows = int(look_.shadows && m_["light_castshadow"].flag(light))});
            mounts_.push_back(light_mount(m_, light));
        }
        if (scene_.lights.empty())
            scene_.lights.push_back({.ambient = vec3(unlit_ambient), .transform = ABSENT, .directional = 1});
    }

    void add_sky() {
        const Eigen::Vector3f colour = look_.background.value_or(Eigen::Vector3f::Zero());
        const float distance = sky_distance * m_["vis.map.zfar"].real() * m_["stat.extent"].real();
        scene_.sky = {.colour = {colour.x(), colour.y(), colour.z()},
                      .texture = ABSENT,
                      .haze = m_["vis.rgba.haze"].vector(),
                      .haze_from = (1 - m_["vis.map.haze"].real()) * distance,
                      .haze_to = distance};
        const std::vector<double>& types = m_["tex_type"].values;
        const auto skybox = std::ranges::find(types, double(mjTEXTURE_SKYBOX));
        if (skybox != types.end() && !look_.background) scene_.sky.texture = add_texture(int(skybox - types.begin()));
    }

    const ModelArrays& m_;
    const Look& look_;
    splatting::SurfaceScene scene_;
    std::vector<Mount> mounts_;
    std::map<std::pair<int, int>, int> meshes_;  // by the geom's type and asset
    std::map<int, int> textures_;
};

void check(const Look& look) {
    if (look.samples < 1 || look.samples > max_samples) {
        throw input_error("samples must be from 1 to {}, and is {}", max_samples, look.samples);
    }
    if (look.background && !(look.background->array() >= 0 && look.background->array() <= 1).all()) {
        throw input_error("the background must be three numbers from 0 to 1");
    }
    for (const int group : look.groups) {
        if (group < 0 || group >= mjNGROUP)
            throw input_error("groups are from 0 to {}, and one is {}", mjNGROUP - 1, group);
    }
}

}  // namespace

std::vector<int> visible_geoms(const ModelArrays& m, const Look& look, bool with_transparent) {
    check(look);
    std::vector<int> geoms;
    for (int geom = 0; geom < m.count("ngeom"); ++geom) {
        const int group = std::clamp(m["geom_group"].integer(geom), 0, mjNGROUP - 1);
        const bool is_shown =
            std::ranges::count(look.groups, group) > 0 || (look.normals && m["geom_type"].integer(geom) == mjGEOM_SDF);
        if (is_shown && (with_transparent || colour_of(look_of(m, geom)).w > 0)) geoms.push_back(geom);
    }
    for (const std::string& name : look.hidden) std::erase(geoms, id_of(m, "geom", name));
    return geoms;
}

Appearance appearance_of(const ModelArrays& m, const Look& look, std::span<const float> geom_sizes, Spares spares) {
    return Builder(m, look).build(geom_sizes, spares);
}

Appearance side_by_side(Appearance one, const ModelArrays& m, int copies) {
    if (copies == 1) return one;
    splatting::SurfaceScene& scene = one.surfaces;
    const std::vector<Instance> instances = std::exchange(scene.instances, {});
    const std::vector<PhongMaterial> materials = std::exchange(scene.materials, {});
    const std::vector<Mount> mounts = std::exchange(one.mounts, {});
    const int bodies = m.count("nbody"), geoms = m.count("ngeom");
    for (int copy = 0; copy < copies; ++copy) {
        for (std::size_t i = 0; i < materials.size(); ++i) {
            Instance instance = instances[(copy * materials.size() + i) % instances.size()];
            if (instance.kind == INSTANCE_PLANE && copy > 0) continue;
            if (instance.kind == INSTANCE_PLANE) instance.size = vec3(0);
            scene.instances.push_back(instance);
            scene.materials.emplace_back(materials[i]).segment += copy * geoms;
            one.mounts.emplace_back(mounts[i]).anchor.body += copy * bodies;
        }
    }
    for (float* distance : {&scene.sky.haze_from, &scene.sky.haze_to}) *distance *= std::sqrt(float(copies));
    for (Light& light : scene.lights) {
        if (light.transform == ABSENT) continue;
        one.mounts.push_back(mounts[light.transform]);
        light.transform = int(one.mounts.size()) - 1;
    }
    return one;
}

}  // namespace trine::engine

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
constexpr float sharpest_highlight = 128;  // the exponent for a shininess of 1
constexpr float unlit_ambient = 0.3f;      // of a model with no light at all
constexpr float sky_distance = 0.7f;       // of the far plane's distance

/// A geom's own colour overrules its material's, unless it is the default.
vec4 colour_of(const ModelArrays& m, int geom) {
    const int matid = m["geom_matid"].integer(geom);
    const bool is_default = m["geom_rgba"].reals(geom) == std::vector{0.5f, 0.5f, 0.5f, 1.0f};
    const std::vector<float> rgba = matid >= 0 && is_default ? m["mat_rgba"].reals(matid) : m["geom_rgba"].reals(geom);
    return {rgba[0], rgba[1], rgba[2], rgba[3]};
}

Instance primitive(int type, vec3 size) {
    switch (type) {
        case mjGEOM_PLANE: return {{size.x, size.y, 0}, INSTANCE_PLANE};
        case mjGEOM_SPHERE: return {vec3(size.x), INSTANCE_ELLIPSOID};
        case mjGEOM_ELLIPSOID: return {size, INSTANCE_ELLIPSOID};
        case mjGEOM_CAPSULE: return {{size.x, size.x, size.x + size.y}, INSTANCE_CAPSULE};
        case mjGEOM_CYLINDER: return {{size.x, size.x, size.y}, INSTANCE_CYLINDER};
        case mjGEOM_BOX: return {size, INSTANCE_BOX};
        default: return {size, INSTANCE_MESH};
    }
}

/// A texture begins at the corner of a plane that has one, and is otherwise centred.
vec2 planar_offset(const Instance& instance, vec3 scale) {
    const vec3 reach = instance.kind == INSTANCE_PLANE ? scale * instance.size : vec3(0);
    const float centring = reach.x != 0 && reach.y != 0 ? 0 : 0.5f;
    return {reach.x + centring, centring - reach.y};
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

    Appearance build(std::span<const float> geom_sizes) {
        const std::vector<int> geoms = visible_geoms(m_, look_);
        for (const int geom : geoms) {
            scene_.instances.push_back(instance_of(geom));
            scene_.materials.push_back(material_of(geom, scene_.instances.back()));
            mounts_.push_back(geom_mount(m_, geom));
        }
        if (!geom_sizes.empty()) resize(geoms, geom_sizes);
        add_lights();
        add_sky();
        scene_.samples = look_.samples;
        return {std::move(scene_), std::move(mounts_)};
    }

private:
    Instance instance_of(int geom) {
        const int type = m_["geom_type"].integer(geom), asset = m_["geom_dataid"].integer(geom);
        Instance instance = primitive(type, m_["geom_size"].vector(geom));
        if (instance.kind != INSTANCE_MESH) return instance;
        const auto [place, added] = meshes_.try_emplace({type, asset}, int(scene_.meshes.size()));
        if (added)
            scene_.meshes.push_back((type == mjGEOM_HFIELD ? triangles_of_terrain : triangles_of_mesh)(m_, asset));
        instance.mesh = place->second;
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

    PhongMaterial material_of(int geom, const Instance& instance) {
        const vec4 rgba = colour_of(m_, geom);
        PhongMaterial material{.colour = vec3(rgba),
                               .opacity = std::min(rgba.w, 1.0f),
                               .specular = 0.5f,
                               .shininess = sharpest_highlight / 2,
                               .texture = ABSENT,
                               .segment = geom};
        const int matid = m_["geom_matid"].integer(geom);
        if (matid < 0) return material;
        material.emission = m_["mat_emission"].real(matid);
        material.specular = m_["mat_specular"].real(matid);
        material.shininess = sharpest_highlight * m_["mat_shininess"].real(matid);
        const bool is_flat = instance.kind == INSTANCE_PLANE || instance.kind == INSTANCE_BOX;
        if (look_.reflections && is_flat) material.reflectance = m_["mat_reflectance"].real(matid);
        for (const int role : {mjTEXROLE_RGBA, mjTEXROLE_RGB}) {
            const int texture = m_["mat_texid"].integer(matid, role);
            if (texture >= 0) map_texture(texture, geom, instance, material);
        }
        return material;
    }

    void map_texture(int texture, int geom, const Instance& instance, PhongMaterial& material) {
        const int matid = m_["geom_matid"].integer(geom), asset = m_["geom_dataid"].integer(geom);
        const bool uniform = m_["mat_texuniform"].flag(matid);
        // A texture repeats texrepeat times over the geom's size or, with texuniform, over a size of 1.
        const auto span = [&](int axis) { return uniform || instance.size[axis] <= 0 ? 1 : instance.size[axis]; };
        const auto repeats = [&](int axis) {
            const float given = m_["mat_texrepeat"].real(matid, axis);
            return (given > 0 ? given : 1) / span(axis);
        };

        material.texture = add_texture(texture);
        if (scene_.textures[material.texture].cube) {
            material.mapping = MAP_CUBE;
            material.scale = instance.kind == INSTANCE_MESH ? vec3(1) : vec3(1 / span(0), 1 / span(1), 1 / span(2));
        } else if (m_["geom_type"].integer(geom) == mjGEOM_MESH && m_["mesh_texcoordadr"](asset) >= 0) {
            material.mapping = MAP_VERTEX_UV;
        } else if (instance.kind == INSTANCE_PLANE || instance.kind == INSTANCE_MESH) {
            material.mapping = MAP_PLANAR;
            material.scale = {repeats(0) / 2, -repeats(1) / 2, 0};
            material.offset = planar_offset(instance, material.scale);
        } else {
            material.mapping = MAP_PRIMITIVE;
            material.scale = {repeats(0) * instance.size.x, repeats(1) * instance.size.y, 0};
        }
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

std::vector<int> visible_geoms(const ModelArrays& m, const Look& look) {
    check(look);
    std::vector<int> geoms;
    for (int geom = 0; geom < m.count("ngeom"); ++geom) {
        const int group = std::clamp(m["geom_group"].integer(geom), 0, mjNGROUP - 1);
        if (std::ranges::count(look.groups, group) > 0 && colour_of(m, geom).w > 0) geoms.push_back(geom);
    }
    for (const std::string& name : look.hidden) std::erase(geoms, id_of(m, "geom", name));
    return geoms;
}

Appearance appearance_of(const ModelArrays& m, const Look& look, std::span<const float> geom_sizes) {
    return Builder(m, look).build(geom_sizes);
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

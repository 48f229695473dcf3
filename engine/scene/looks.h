// From a model's values to the ray caster's instances, materials and intrinsics. The host applies these functions to
// the model, and update_looks.h to each world's own fields.
#ifndef TRINE_ENGINE_SCENE_LOOKS_H
#define TRINE_ENGINE_SCENE_LOOKS_H

#include "splatting/surfaces/tables.h"

BEGIN_KERNEL_TYPES
CONST float SHARPEST_HIGHLIGHT = 128.0f;  // the exponent for a shininess of 1

// A geom's material and texture. Without a material, only `rgba` and `id` count.
struct GeomLook {
    vec4 rgba, material_rgba;
    int id, has_material;
    float emission, specular, shininess, reflectance;
    int texture;  // among the ray caster's, or ABSENT
    int is_cube, is_uniform, has_texcoords;
    vec2 repeats;
};

// A geom's own colour overrules its material's, unless it is the default.
HOST_FN vec4 colour_of(GeomLook look) {
    bool is_default = look.rgba.x == 0.5f && look.rgba.y == 0.5f && look.rgba.z == 0.5f && look.rgba.w == 1.0f;
    return look.has_material != 0 && is_default ? look.material_rgba : look.rgba;
}

// `size` is a geom_size.
HOST_FN Instance sized_instance(int kind, bool is_sphere, vec3 size) {
    Instance instance = {size, kind, vec3(0.0f), 0};
    if (is_sphere) instance.size = vec3(size.x);
    if (kind == INSTANCE_PLANE) instance.size.z = 0.0f;
    if (kind == INSTANCE_CAPSULE) instance.size = vec3(size.x, size.x, size.x + size.y);
    if (kind == INSTANCE_CYLINDER) instance.size = vec3(size.x, size.x, size.y);
    return instance;
}

// A texture repeats texrepeat times over the geom's size or, with texuniform, over a size of 1. It begins at the corner
// of a plane that has one, and is otherwise centred.
HOST_FN PhongMaterial with_texture(PhongMaterial material, GeomLook look, Instance instance) {
    vec3 size = look.is_uniform != 0 ? vec3(0.0f) : instance.size;
    vec3 span = vec3(size.x > 0.0f ? size.x : 1.0f, size.y > 0.0f ? size.y : 1.0f, size.z > 0.0f ? size.z : 1.0f);
    float across = (look.repeats.x > 0.0f ? look.repeats.x : 1.0f) / span.x;
    float down = (look.repeats.y > 0.0f ? look.repeats.y : 1.0f) / span.y;

    material.texture = look.texture;
    if (look.is_cube != 0) {
        material.mapping = MAP_CUBE;
        material.scale =
            instance.kind == INSTANCE_MESH ? vec3(1.0f) : vec3(1.0f / span.x, 1.0f / span.y, 1.0f / span.z);
    } else if (look.has_texcoords != 0) {
        material.mapping = MAP_VERTEX_UV;
    } else if (instance.kind == INSTANCE_PLANE || instance.kind == INSTANCE_MESH) {
        material.mapping = MAP_PLANAR;
        material.scale = vec3(0.5f * across, -0.5f * down, 0.0f);
        vec3 reach = instance.kind == INSTANCE_PLANE ? material.scale * instance.size : vec3(0.0f);
        float centring = reach.x != 0.0f && reach.y != 0.0f ? 0.0f : 0.5f;
        material.offset = vec2(reach.x + centring, centring - reach.y);
    } else {
        material.mapping = MAP_PRIMITIVE;
        material.scale = vec3(across * instance.size.x, down * instance.size.y, 0.0f);
    }
    return material;
}

HOST_FN PhongMaterial material_of(GeomLook look, Instance instance) {
    vec4 rgba = colour_of(look);
    PhongMaterial material = {vec3(rgba),
                              rgba.w < 1.0f ? rgba.w : 1.0f,
                              0.0f,
                              0.5f,
                              0.5f * SHARPEST_HIGHLIGHT,
                              0.0f,
                              ABSENT,
                              MAP_PLANAR,
                              vec3(0.0f),
                              vec2(0.0f, 0.0f),
                              look.id};
    if (look.has_material == 0) return material;
    material.emission = look.emission;
    material.specular = look.specular;
    material.shininess = SHARPEST_HIGHLIGHT * look.shininess;
    if (instance.kind == INSTANCE_PLANE || instance.kind == INSTANCE_BOX) material.reflectance = look.reflectance;
    return look.texture == ABSENT ? material : with_texture(material, look, instance);
}

// A picture, and the part of its camera's sensor that it shows. That is zero for a camera with only a field of view.
struct Framing {
    vec2 pixels, sensor;
};

// fx, fy, cx and cy in pixels. `lengths` is a cam_intrinsic, whose principal point is measured from the sensor's
// middle.
HOST_FN vec4 intrinsics_of(Framing framing, float tan_half_fovy, vec4 lengths) {
    float cx = 0.5f * framing.pixels.x, cy = 0.5f * framing.pixels.y;
    if (framing.sensor.x == 0.0f || framing.sensor.y == 0.0f)
        return vec4(cy / tan_half_fovy, cy / tan_half_fovy, cx, cy);
    float across = framing.pixels.x / framing.sensor.x, down = framing.pixels.y / framing.sensor.y;
    return vec4(across * lengths.x, down * lengths.y, cx - across * lengths.z, cy - down * lengths.w);
}
END_KERNEL_TYPES

#endif

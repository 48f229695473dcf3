// Fills the tables that cameras read from the model fields. A team has a world, or all of them if they are alike.
#ifndef TRINE_ENGINE_SCENE_UPDATE_LOOKS_H
#define TRINE_ENGINE_SCENE_UPDATE_LOOKS_H

#include "engine/scene/looks.h"
#include "engine/scene/mount.h"
#include "physics/tables/model_fields.h"

BEGIN_KERNEL_TYPES
CONST int TEXTURE_ROLES = 10, ROLE_RGB = 1, ROLE_RGBA = 8;  // of mjtTextureRole

// The first mounts are those of the geoms that are drawn.
struct DrawnGeom {
    Instance instance;  // with the model's own size, and for a mesh with the index that `meshes` takes
    int is_sphere;
    int follows_dataid;  // whether its mesh is that of geom_dataid
};
DECLARE_PTR(DrawnGeom, 4)

struct DrawnMesh {
    Instance instance;
    int has_texcoords;
};
DECLARE_PTR(DrawnMesh, 4)

// What no model field changes of a material.
struct FixedMaterial {
    float reflectance;
    int is_uniform;
};
DECLARE_PTR(FixedMaterial, 4)

struct DrawnTexture {
    int index;  // among the ray caster's, or ABSENT
    int is_cube;
};
DECLARE_PTR(DrawnTexture, 4)

struct UpdateLooksArgs {
    ModelFields fields;
    CONST_PTR(DrawnGeom) geoms;
    CONST_PTR(DrawnMesh) meshes;  // the model's meshes, and then its height fields
    CONST_PTR(FixedMaterial) fixed_materials;
    CONST_PTR(DrawnTexture) textures;
    CONST_PTR(Mount) model_mounts;
    CONST_PTR(Light) model_lights;

    PTR(Instance) instances;  // [copy, geom], as is the next
    PTR(PhongMaterial) materials;
    PTR(Light) lights;  // [copy, light]
    PTR(Mount) mounts;  // [copy, mount]
    PTR(vec4) masses;   // [copy, body]
    int geom_count, mesh_count, material_count, texture_count, light_count, mount_count, body_count;

    int camera;            // if not ABSENT, the launch fills only this camera's `intrinsics`
    PTR(vec4) intrinsics;  // [world]
    Framing framing;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(UpdateLooksArgs)

#include "compute/kernels/rotations.h"

CONST float RADIANS_PER_DEGREE = 0.017453292f;

FN int world() { return team(); }

#define FIELD_VEC4(name, i) vec4(FIELD_VEC3(name, i), FIELD(name, (i) + 3))

FN DrawnTexture texture_of(int material) {
    DrawnTexture found = {ABSENT, 0};
    int id = FIELD(mat_texid, TEXTURE_ROLES * material + ROLE_RGB);
    if (id < 0) id = FIELD(mat_texid, TEXTURE_ROLES * material + ROLE_RGBA);
    if (id >= 0 && id < args.texture_count) found = args.textures.at[id];
    return found;
}

FN GeomLook look_of(int geom, int has_texcoords) {
    vec4 rgba = FIELD_VEC4(geom_rgba, 4 * geom);
    GeomLook plain = {rgba, rgba, geom, 0, 0.0f, 0.0f, 0.0f, 0.0f, ABSENT, 0, 0, 0, vec2(0.0f, 0.0f)};
    int id = FIELD(geom_matid, geom);
    if (id < 0 || id >= args.material_count) return plain;
    FixedMaterial fixed_part = args.fixed_materials.at[id];
    DrawnTexture map = texture_of(id);
    GeomLook look = {rgba,
                     FIELD_VEC4(mat_rgba, 4 * id),
                     geom,
                     1,
                     FIELD(mat_emission, id),
                     FIELD(mat_specular, id),
                     FIELD(mat_shininess, id),
                     fixed_part.reflectance,
                     map.index,
                     map.is_cube,
                     fixed_part.is_uniform,
                     has_texcoords,
                     vec2(FIELD(mat_texrepeat, 2 * id), FIELD(mat_texrepeat, 2 * id + 1))};
    return look;
}

// As in the simulation, only the closed primitives follow geom_size.
FN void update_geom(int i) {
    DrawnGeom drawn = args.geoms.at[i];
    int geom = args.model_mounts.at[i].id, kind = drawn.instance.kind;
    int mesh = drawn.follows_dataid != 0 ? FIELD(geom_dataid, geom) : drawn.instance.mesh;
    bool is_absent = drawn.follows_dataid != 0 && (mesh < 0 || mesh >= args.mesh_count);
    bool is_mesh = kind == INSTANCE_MESH && !is_absent;
    Instance instance = drawn.instance;
    if (kind != INSTANCE_PLANE && kind != INSTANCE_MESH)
        instance = sized_instance(kind, drawn.is_sphere != 0, FIELD_VEC3(geom_size, 3 * geom));

    PhongMaterial material = material_of(look_of(geom, is_mesh ? args.meshes.at[mesh].has_texcoords : 0), instance);
    if (is_mesh) instance = args.meshes.at[mesh].instance;
    if (is_absent || !(material.opacity > 0.0f)) instance.kind = INSTANCE_HIDDEN;
    args.instances.at[world() * args.geom_count + i] = instance;
    args.materials.at[world() * args.geom_count + i] = material;
}

FN Light updated_light(Light light) {
    if (light.transform == ABSENT) return light;
    int id = args.model_mounts.at[light.transform].id;
    light.ambient = FIELD_VEC3(light_ambient, 3 * id);
    light.diffuse = FIELD_VEC3(light_diffuse, 3 * id);
    light.specular = FIELD_VEC3(light_specular, 3 * id);
    light.attenuation = FIELD_VEC3(light_attenuation, 3 * id);
    if (light.cutoff_cosine < -1.0f) return light;  // it is not a spot light
    light.cutoff_cosine = cos(RADIANS_PER_DEGREE * FIELD(light_cutoff, id));
    light.exponent = FIELD(light_exponent, id);
    return light;
}

FN RigidTransform light_transform(Mount mount) {
    int at = 3 * mount.id;
    bool tracks = mount.turns == 0;
    vec3 origin = !tracks                 ? FIELD_VEC3(light_pos, at)
                  : mount.anchor.end != 0 ? FIELD_VEC3(light_poscom0, at)
                                          : FIELD_VEC3(light_pos0, at);
    vec3 forward = direction_or(tracks ? FIELD_VEC3(light_dir0, at) : FIELD_VEC3(light_dir, at), unit_axis(2));
    vec3 right = direction_or(cross(forward, unit_axis(2)), unit_axis(0));
    return rigid_transform(origin, mat3(right, cross(forward, right), forward));
}

// MuJoCo's cameras have y up, and look along -z.
FN RigidTransform camera_transform(Mount mount) {
    int at = 3 * mount.id;
    vec3 origin = FIELD_VEC3(cam_pos, at);
    mat3 axes = rotation_matrix(unit_quaternion(FIELD_QUATERNION(cam_quat, 4 * mount.id)));
    if (mount.turns == 0) {
        origin = mount.anchor.end != 0 ? FIELD_VEC3(cam_poscom0, at) : FIELD_VEC3(cam_pos0, at);
        vec3 x = FIELD_VEC3(cam_mat0, 3 * at), y = FIELD_VEC3(cam_mat0, 3 * at + 3),
             z = FIELD_VEC3(cam_mat0, 3 * at + 6);  // rows
        axes = mat3(vec3(x.x, y.x, z.x), vec3(x.y, y.y, z.y), vec3(x.z, y.z, z.z));
    }
    return rigid_transform(origin, mat3(axes[0], -axes[1], -axes[2]));
}

FN Mount updated_mount(Mount mount) {
    if (mount.element == MOUNTS_LIGHT) mount.local = light_transform(mount);
    if (mount.element == MOUNTS_CAMERA) mount.local = camera_transform(mount);
    if (mount.element == MOUNTS_GEOM) {
        mount.local = rigid_transform(FIELD_VEC3(geom_pos, 3 * mount.id),
                                      rotation_matrix(unit_quaternion(FIELD_QUATERNION(geom_quat, 4 * mount.id))));
    }
    return mount;
}

FN void update_intrinsics() {
    vec4 half_angle =
        rotation_about(unit_axis(0), RADIANS_PER_DEGREE * FIELD(cam_fovy, args.camera));  // sin, 0, 0, cos
    FOR_LANES(i, 0, 1) {
        args.intrinsics.at[world()] =
            intrinsics_of(args.framing, half_angle.x / half_angle.w, FIELD_VEC4(cam_intrinsic, 4 * args.camera));
    }
}

FN void run() {
    if (args.camera != ABSENT) {
        update_intrinsics();
        return;
    }
    FOR_LANES(i, 0, args.geom_count) {
        update_geom(i);
    }
    FOR_LANES(i, 0, args.light_count) {
        args.lights.at[world() * args.light_count + i] = updated_light(args.model_lights.at[i]);
    }
    FOR_LANES(i, 0, args.mount_count) {
        args.mounts.at[world() * args.mount_count + i] = updated_mount(args.model_mounts.at[i]);
    }
    FOR_LANES(i, 0, args.body_count) {
        args.masses.at[world() * args.body_count + i] = vec4(FIELD_VEC3(body_ipos, 3 * i), FIELD(body_mass, i));
    }
}
#endif

#endif

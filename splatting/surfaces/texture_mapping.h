// Texture coordinates, and their screen-space derivatives, for a point on an instance. They match MuJoCo's renderer.
#ifndef TRINE_SPLATTING_SURFACES_TEXTURE_MAPPING_H
#define TRINE_SPLATTING_SURFACES_TEXTURE_MAPPING_H

#include "compute/kernels/rotations.h"
#include "splatting/surfaces/tables.h"

// A point in object space, and how it moves along the surface from one sample to the next in the image's x and y.
struct PointDifferential {
    vec3 point, dpdx, dpdy;
};

struct TexCoords {
    int face;  // of a cube map, or 0
    vec2 uv, duvdx, duvdy;
};

// By the chain rule, from the gradients of u and v in object space.
FN TexCoords with_derivatives(vec2 uv, vec3 dudp, vec3 dvdp, PointDifferential p) {
    TexCoords c = {0, uv, vec2(dot(dudp, p.dpdx), dot(dvdp, p.dpdx)), vec2(dot(dudp, p.dpdy), dot(dvdp, p.dpdy))};
    return c;
}

FN TexCoords planar_mapping(vec2 offset, vec3 dudp, vec3 dvdp, PointDifferential p) {
    return with_derivatives(vec2(offset.x + dot(dudp, p.point), offset.y + dot(dvdp, p.point)), dudp, dvdp, p);
}

FN PointDifferential scale_point(vec3 scale, PointDifferential p) {
    PointDifferential scaled = {scale * p.point, scale * p.dpdx, scale * p.dpdy};
    return scaled;
}

// The faces are oriented as in OpenGL.
FN TexCoords cube_mapping(PointDifferential p) {
    int axis = longest_axis(p.point);
    float side = sign_of(p.point[axis]), scale = 0.5f / max(abs(p.point[axis]), TINY);
    vec3 s = axis == 0 ? vec3(0.0f, 0.0f, -side) : vec3(axis == 1 ? 1.0f : side, 0.0f, 0.0f);
    vec3 t = axis == 1 ? vec3(0.0f, 0.0f, side) : vec3(0.0f, -1.0f, 0.0f);
    TexCoords c = planar_mapping(vec2(0.5f, 0.5f), scale * s, scale * t, p);
    c.face = 2 * axis + int(side < 0.0f);
    return c;
}

// On the unit sphere or cylinder. u is the azimuth, in turns. v is the polar angle over `polar_range` times pi; or, if
// that is 0, it runs down the side of a cylinder.
FN TexCoords spherical_mapping(PointDifferential unit, float polar_range) {
    vec3 p = unit.point;
    float radius = max(length(vec3(p.x, p.y, 0.0f)), 1e-6f), u = atan(p.y, p.x) / (2.0f * PI);
    vec3 dudp = vec3(-p.y, p.x, 0.0f) / (2.0f * PI * radius * radius);
    if (polar_range == 0.0f)
        return with_derivatives(vec2(u - floor(u), 0.5f - 0.5f * p.z), dudp, -0.5f * unit_axis(2), unit);
    float v = atan(radius, p.z) / (PI * polar_range);
    vec3 dvdp = vec3(p.z * p.x / radius, p.z * p.y / radius, -radius) / (PI * polar_range);
    return with_derivatives(vec2(u - floor(u), v - floor(v)), dudp, dvdp, unit);
}

// Each face of a box takes the whole unit square, and so does each cap and the side of a cylinder or a capsule.
FN TexCoords primitive_mapping(Instance instance, PointDifferential p) {
    vec3 size = instance.size;
    float polar_range = instance.kind == INSTANCE_ELLIPSOID ? 1.0f : 0.0f;
    if (instance.kind == INSTANCE_CAPSULE) size.z -= size.x;
    if (instance.kind == INSTANCE_CAPSULE && abs(p.point.z) >= size.z) {
        p.point.z -= sign_of(p.point.z) * size.z;
        size.z = size.x;
        polar_range = 0.5f;
    }
    PointDifferential unit = scale_point(vec3(1.0f / size.x, 1.0f / size.y, 1.0f / size.z), p);
    bool box = instance.kind == INSTANCE_BOX,
         cap = instance.kind == INSTANCE_CYLINDER && 2.0f * unit.point.z * unit.point.z > squared(unit.point);
    if (!box && !cap) return spherical_mapping(unit, polar_range);
    int axis = cap ? 2 : longest_axis(unit.point);
    return planar_mapping(vec2(0.5f, 0.5f), 0.5f * unit_axis(axis == 0 ? 1 : 0),
                          (cap ? 0.5f : -0.5f) * unit_axis(axis == 2 ? 1 : 2), unit);
}

FN vec2 scale_uv(vec2 uv, vec3 scale) { return vec2(scale.x * uv.x, scale.y * uv.y); }

// For every mapping but MAP_VERTEX_UV, which needs the triangle.
FN TexCoords map_texture(Instance instance, PhongMaterial material, PointDifferential p) {
    if (material.mapping == MAP_CUBE) return cube_mapping(scale_point(material.scale, p));
    if (material.mapping != MAP_PRIMITIVE)
        return planar_mapping(material.offset, material.scale.x * unit_axis(0), material.scale.y * unit_axis(1), p);
    TexCoords c = primitive_mapping(instance, p);
    TexCoords repeated = {0, scale_uv(c.uv, material.scale), scale_uv(c.duvdx, material.scale),
                          scale_uv(c.duvdy, material.scale)};
    return repeated;
}

#endif

// Blinn-Phong shading, as in OpenGL's fixed-function pipeline, for which MuJoCo's materials and lights are made:
//
//   texel (emission c + sum over lights of min(1, intensity (ambient c + n.l diffuse c + (n.h)^shininess specular))),
//
// where c is the material's colour, n the normal, l the direction to the light, and h the half vector between l and the
// direction to the eye. The intensity is the spot light's falloff over the attenuation.
#ifndef TRINE_SPLATTING_SURFACES_SHADE_H
#define TRINE_SPLATTING_SURFACES_SHADE_H

#include "splatting/surfaces/texture_filter.h"
#include "splatting/surfaces/trace.h"

CONST float RAY_EPSILON = 2e-5f;  // relative offset of a ray that leaves a surface, against self-intersection

// A ray from the eye, with the change of its direction from one sample to the next in the image's x and y (Igehy 1999).
struct RayDifferential {
    Ray ray;
    vec3 dddx, dddy;
};

// What shading needs to know of a hit.
struct SurfaceInteraction {
    vec3 normal;  // the shading normal, in the world
    TexCoords coordinates;
    bool is_mirror;
};

// In object space, and of any length.
FN vec3 convex_normal(Instance instance, vec3 point) {
    vec3 size = instance.size, reciprocal = vec3(1.0f / size.x, 1.0f / size.y, 1.0f / size.z),
         scaled = reciprocal * point;
    if (instance.kind == INSTANCE_PLANE) return unit_axis(2);
    if (instance.kind == INSTANCE_ELLIPSOID) return reciprocal * scaled;
    if (instance.kind == INSTANCE_BOX) return scaled * unit_axis(longest_axis(scaled));
    if (instance.kind == INSTANCE_CAPSULE)
        return point - clamp(point.z, size.x - size.z, size.z - size.x) * unit_axis(2);
    vec3 radial = vec3(scaled.x, scaled.y, 0.0f);
    return squared(radial) > scaled.z * scaled.z ? radial : scaled - radial;
}

// Barycentric interpolation, in object space. `to_b` and `to_c` are the gradients of the weights of vertices b and c.
FN void interpolate_vertices(int index, PointDifferential p, bool has_uv, REF(SurfaceInteraction) surface) {
    PackedTriangle triangle = args.scene.triangles.at[index];
    vec3 area = cross(vec3(triangle.edge1), vec3(triangle.edge2)), dual = area / max(squared(area), TINY);
    vec3 to_b = cross(vec3(triangle.edge2), dual), to_c = cross(dual, vec3(triangle.edge1));
    VertexAttributes a = args.scene.vertices.at[3 * index], b = args.scene.vertices.at[3 * index + 1],
                     c = args.scene.vertices.at[3 * index + 2];
    p.point -= vec3(triangle.vertex);
    surface.normal = a.normal + dot(p.point, to_b) * (b.normal - a.normal) + dot(p.point, to_c) * (c.normal - a.normal);
    if (!has_uv) return;
    surface.coordinates = planar_mapping(a.uv, (b.uv.x - a.uv.x) * to_b + (c.uv.x - a.uv.x) * to_c,
                                         (b.uv.y - a.uv.y) * to_b + (c.uv.y - a.uv.y) * to_c, p);
}

// The ray differential is transferred to the tangent plane: dp = t dd - (t dd . n) d / (d . n).
FN SurfaceInteraction interaction_at(RayDifferential path, Hit hit, PhongMaterial material) {
    Instance instance = instance_at(hit.instance);
    RigidTransform transform = transform_at(hit.instance);
    Ray ray = to_object_space(transform, path.ray);
    vec3 point = ray.origin + hit.t * ray.direction, normal = convex_normal(instance, point);
    if (hit.triangle != ABSENT) {
        PackedTriangle triangle = args.scene.triangles.at[hit.triangle];
        normal = cross(vec3(triangle.edge1), vec3(triangle.edge2));
    }
    vec3 along_ray = ray.direction / min(dot(ray.direction, normal), -TINY);
    vec3 dx = hit.t * (path.dddx * axes_of(transform)), dy = hit.t * (path.dddy * axes_of(transform));
    PointDifferential p = {point, dx - dot(dx, normal) * along_ray, dy - dot(dy, normal) * along_ray};

    SurfaceInteraction surface = {normal, map_texture(instance, material, p),
                                  material.reflectance > 0.0f && normal.z > 0.0f};
    if (hit.triangle != ABSENT) interpolate_vertices(hit.triangle, p, material.mapping == MAP_VERTEX_UV, surface);
    surface.normal = direction_or(axes_of(transform) * surface.normal, vec3(transform.z));
    return surface;
}

// What reaches a point from a light. A directional light's range is to the plane through its position.
struct LightSample {
    Ray ray;  // towards the light
    float range, intensity;
};

FN LightSample sample_light(Light light, vec3 point, vec3 normal) {
    RigidTransform transform = transform_at(light.transform == ABSENT ? args.camera : light.transform);
    vec3 to_light = origin_of(transform) - point;
    Ray ray = {point, light.directional != 0 ? -vec3(transform.z) : direction_or(to_light, normal)};
    float range = dot(to_light, ray.direction), intensity = 1.0f;
    if (light.directional == 0) {
        float spot_cosine = -dot(ray.direction, vec3(transform.z));
        intensity = spot_cosine < light.cutoff_cosine
                        ? 0.0f
                        : pow(max(spot_cosine, TINY), light.exponent) /
                              max(dot(light.attenuation, vec3(1.0f, range, range * range)), TINY);
    }
    LightSample incident = {ray, range, intensity};
    return incident;
}

FN vec3 direct_light(Light light, int instance, PhongMaterial material, vec3 point, vec3 normal, vec3 to_eye) {
    LightSample incident = sample_light(light, point, normal);
    if (incident.intensity == 0.0f) return vec3(0.0f);
    Ray ray = incident.ray;
    vec3 sum = light.ambient * material.colour;
    float n_dot_l = dot(normal, ray.direction), t_min = RAY_EPSILON * (length(point) + length(to_eye));
    if (n_dot_l > 0.0f &&
        (light.casts_shadows == 0 || trace(ray, t_min, incident.range, instance).instance == ABSENT)) {
        float n_dot_h = dot(normal, direction_or(ray.direction + normalize(to_eye), normal));
        sum += n_dot_l * light.diffuse * material.colour +
               material.specular * pow(max(n_dot_h, TINY), material.shininess) * light.specular;
    }
    return min(incident.intensity * sum, vec3(1.0f));
}

FN vec3 shade(int instance, PhongMaterial material, vec3 point, vec3 normal, vec3 to_eye) {
    vec3 sum = material.emission * material.colour;
    NO_UNROLL for (int i = 0; i < args.scene.light_count; ++i) sum +=
        direct_light(light_at(i), instance, material, point, normal, to_eye);
    return sum;
}

#endif

// Casts one camera's rays in every world, and fills its framebuffer. A team has a tile of pixels in one world.
//
// It is a Whitted-style ray tracer: direct light with hard shadows, transparency without refraction, and one mirror
// bounce. Ray differentials choose how textures are filtered.
#ifndef TRINE_SPLATTING_SURFACES_CAST_H
#define TRINE_SPLATTING_SURFACES_CAST_H

#include "splatting/surfaces/camera_rays.h"
#include "splatting/surfaces/shade.h"

CONST int MAX_HITS = 8;          // along one ray, through transparent surfaces and off a mirror
CONST float SAME_DEPTH = 0.02f;  // relative difference beyond which a sample goes to the edge layer
CONST float NEGLIGIBLE = 1.0f / 512.0f;

FN vec3 y_up(vec3 v) { return vec3(v.x, v.z, -v.y); }

FN vec3 sky_colour(RayDifferential path) {
    if (args.scene.sky.texture == ABSENT) return args.scene.sky.colour;
    PointDifferential direction = {y_up(path.ray.direction), y_up(path.dddx), y_up(path.dddy)};
    return vec3(filter_texture(args.scene.sky.texture, cube_mapping(direction)));
}

// x is the fraction of a hit's colour that haze replaces, and y the fraction of that haze which the sky replaces.
FN vec2 haze_fractions(RayDifferential path, Hit hit) {
    Sky sky = args.scene.sky;
    Instance instance = instance_at(hit.instance);
    if (sky.texture == ABSENT || instance.kind != INSTANCE_PLANE || min(instance.size.x, instance.size.y) > 0.0f)
        return vec2(0.0f, 0.0f);
    float range = hit.t * length(path.ray.direction);
    return vec2(clamp((range - sky.haze_from) / max(sky.haze_to - sky.haze_from, TINY), 0.0f, 1.0f),
                max(1.0f - sky.haze_to / range, 0.0f));
}

FN vec3 mirrored(vec3 v, vec3 normal) { return v - 2.0f * dot(v, normal) * normal; }

// The reflected ray begins at the eye's mirror image, so that t and the differentials carry on across the mirror.
FN RayDifferential reflect_ray(RayDifferential path, vec3 point, vec3 normal) {
    RayDifferential image = {{point + mirrored(path.ray.origin - point, normal), mirrored(path.ray.direction, normal)},
                             mirrored(path.dddx, normal),
                             mirrored(path.dddy, normal)};
    return image;
}

// Composites the surfaces along a ray from front to back. Returns the colour, and as alpha the fraction that is not
// sky. A mirror shows no sky.
FN vec4 radiance(RayDifferential path, REF(Hit) first_hit) {
    vec3 colour = vec3(0.0f);
    float throughput = 1.0f, t_min = args.lens.near_plane, sky_weight = 0.0f;
    RayDifferential primary = path;
    bool reflected = false;
    NO_UNROLL for (int hits = 0; hits < MAX_HITS && throughput > NEGLIGIBLE; ++hits) {
        Hit hit = trace(path.ray, t_min, INFINITE_T, ABSENT);
        if (hits == 0) first_hit = hit;
        if (hit.instance == ABSENT) {
            sky_weight += reflected ? 0.0f : throughput;
            break;
        }
        PhongMaterial material = material_at(hit.instance);
        SurfaceInteraction surface = interaction_at(path, hit, material);
        vec3 point = path.ray.origin + hit.t * path.ray.direction;
        vec4 texel = material.texture == ABSENT ? vec4(1.0f, 1.0f, 1.0f, 1.0f)
                                                : filter_texture(material.texture, surface.coordinates);
        vec3 lit = min(vec3(texel) * shade(hit.instance, material, point, surface.normal, path.ray.origin - point),
                       vec3(1.0f));
        if (args.shows_normals != 0) lit = 0.5f * surface.normal + vec3(0.5f);

        vec2 haze = reflected ? vec2(0.0f, 0.0f) : haze_fractions(path, hit);
        colour += throughput * haze.x * (1.0f - haze.y) * args.scene.sky.haze;
        sky_weight += throughput * haze.x * haze.y;
        throughput *= 1.0f - haze.x;

        float opacity = material.opacity * texel.w;
        colour += throughput * opacity * lit;
        bool reflects = surface.is_mirror && !reflected && opacity > 1.0f - NEGLIGIBLE;
        throughput *= reflects ? material.reflectance : 1.0f - opacity;
        if (reflects) path = reflect_ray(path, point, surface.normal);
        reflected = reflected || reflects;
        t_min = hit.t * (1.0f + RAY_EPSILON);
    }
    if (sky_weight > 0.0f) colour += sky_weight * sky_colour(primary);
    return vec4(colour, 1.0f - sky_weight);
}

FN void store_pixel(Framebuffer framebuffer, int pixel, vec4 sum, int samples, Hit hit) {
    framebuffer.rgba.at[pixel] = pack_rgba((1.0f / float(max(samples, 1))) * sum);
    framebuffer.depth.at[pixel] = hit.t < INFINITE_T ? hit.t : 0.0f;
    framebuffer.segments.at[pixel] = hit.instance == ABSENT ? ABSENT : material_at(hit.instance).segment;
}

// Where the edge layer gets no sample, its depth is the near plane's. That hides all splats, so the blend skips them.
FN void cast_pixel(int x, int y) {
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f), edge_sum = sum;
    Hit centre = {args.lens.near_plane, ABSENT, ABSENT}, edge = centre;
    int edge_samples = 0;
    NO_UNROLL for (int i = 0; i < args.samples; ++i) {
        Hit hit = centre;
        vec4 colour = radiance(camera_ray(x, y, i), hit);
        if (i == 0) centre = hit;
        if (args.has_edges != 0 && abs(hit.t - centre.t) > SAME_DEPTH * min(hit.t, centre.t)) {
            edge_sum = edge_sum + colour;
            edge = hit;
            ++edge_samples;
        } else {
            sum = sum + colour;
        }
    }
    int pixel = (world * args.lens.height + y) * args.lens.width + x;
    store_pixel(args.framebuffer, pixel, sum, args.samples - edge_samples, centre);
    if (args.has_edges == 0) return;
    store_pixel(args.edges.framebuffer, pixel, edge_sum, edge_samples, edge);
    args.edges.coverage.at[pixel] = float(edge_samples) / float(args.samples);
}

FN void run() {
    PixelIndex corner = enter_tile();
    for (int i = lane(); i < CAST_TILE * CAST_TILE; i += LANES) {
        int x = corner.x + i % CAST_TILE, y = corner.y + i / CAST_TILE;
        if (x < args.lens.width && y < args.lens.height) cast_pixel(x, y);
    }
}

#endif

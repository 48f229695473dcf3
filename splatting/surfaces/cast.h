// Casts one camera's rays in every world, and fills its film. A team has a square of pixels in one world.
#ifndef TRINE_SPLATTING_SURFACES_CAST_H
#define TRINE_SPLATTING_SURFACES_CAST_H

#include "splatting/film.h"
#include "splatting/surfaces/tables.h"

BEGIN_KERNEL_TYPES
CONST int CAST_SIDE = 8;

struct CastArgs {
    SurfaceTables scene;
    Stances stances;
    Film film;
    Fringe fringe;
    vec2 focal, principal;
    float near_limit;
    int width, height;
    int camera;   // its stance
    int samples;  // rays for a pixel's colour
    int has_fringe;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(CastArgs)

// clang-format off
#include "compute/kernels/rotations.h"
#include "compute/kernels/intervals.h"
#include "splatting/surfaces/trace.h"
#include "splatting/surfaces/filter.h"
#include "splatting/surfaces/mapping.h"
#include "splatting/surfaces/shade.h"
// clang-format on

CONST int MOST_LAYERS = 8;       // of glass and mirrors
CONST float SAME_DEPTH = 0.02f;  // as a fraction
CONST float NEGLIGIBLE = 1.0f / 512.0f;

FN vec3 y_up(vec3 v) { return vec3(v.x, v.z, -v.y); }

FN vec3 sky_along(Beam beam) {
    if (args.scene.sky.texture == ABSENT) return args.scene.sky.colour;
    Dab dab = {y_up(beam.ray.direction), y_up(beam.across), y_up(beam.down)};
    return vec3(filtered(args.scene.sky.texture, cube_patch(dab)));
}

// The shares of haze, and of sky within that, which stand before a surface.
FN vec2 haze_before(Beam beam, Hit hit) {
    Sky sky = args.scene.sky;
    Solid solid = solid_at(hit.solid);
    if (sky.texture == ABSENT || solid.kind != SOLID_PLANE || min(solid.size.x, solid.size.y) > 0.0f)
        return vec2(0.0f, 0.0f);
    float range = hit.t * length(beam.ray.direction);
    return vec2(clamp((range - sky.haze_from) / max(sky.haze_to - sky.haze_from, TINY), 0.0f, 1.0f),
                max(1.0f - sky.haze_to / range, 0.0f));
}

FN vec3 mirrored(vec3 v, vec3 normal) { return v - 2.0f * dot(v, normal) * normal; }

FN Beam mirror_image(Beam beam, vec3 point, vec3 normal) {
    Beam image = {{point + mirrored(beam.ray.origin - point, normal), mirrored(beam.ray.direction, normal)},
                  mirrored(beam.across, normal),
                  mirrored(beam.down, normal)};
    return image;
}

// Follows a beam through glass and off one mirror, which shows no sky. Returns its colour, and how much of it solids
// stop.
FN vec4 follow(Beam beam, REF(Hit) first) {
    vec3 colour = vec3(0.0f);
    float weight = 1.0f, from = args.near_limit, sky_share = 0.0f;
    Beam unbent = beam;
    bool reflected = false;
    NO_UNROLL for (int layer = 0; layer < MOST_LAYERS && weight > NEGLIGIBLE; ++layer) {
        Hit hit = trace(beam.ray, from, ENDLESS, ABSENT);
        if (layer == 0) first = hit;
        if (hit.solid == ABSENT) {
            sky_share += reflected ? 0.0f : weight;
            break;
        }
        Paint paint = args.scene.paints.at[hit.solid];
        Spot spot = spot_at(beam, hit, paint);
        vec3 point = beam.ray.origin + hit.t * beam.ray.direction;
        vec4 texel =
            paint.texture == ABSENT ? vec4(1.0f, 1.0f, 1.0f, 1.0f) : filtered(paint.texture, spot.texture_patch);
        vec3 lit =
            min(vec3(texel) * light_on(hit.solid, paint, point, spot.normal, beam.ray.origin - point), vec3(1.0f));

        vec2 haze = reflected ? vec2(0.0f, 0.0f) : haze_before(beam, hit);
        colour += weight * haze.x * (1.0f - haze.y) * args.scene.sky.haze;
        sky_share += weight * haze.x * haze.y;
        weight *= 1.0f - haze.x;

        float opacity = paint.opacity * texel.w;
        colour += weight * opacity * lit;
        bool reflects = spot.mirrors && !reflected && opacity > 1.0f - NEGLIGIBLE;
        weight *= reflects ? paint.reflectance : 1.0f - opacity;
        if (reflects) beam = mirror_image(beam, point, spot.normal);
        reflected = reflected || reflects;
        from = hit.t * (1.0f + CLEARANCE);
    }
    if (sky_share > 0.0f) colour += sky_share * sky_along(unbent);
    return vec4(colour, 1.0f - sky_share);
}

// Samples follow the sequence of the plastic number, which covers a square evenly at any count. The first is the
// centre.
FN Beam beam_through(int x, int y, int sample_index) {
    float u = 0.5f + 0.7548777f * float(sample_index), v = 0.5f + 0.5698403f * float(sample_index);
    Stance camera = stance_of(args.camera);
    vec3 across = vec3(camera.x) / args.focal.x, down = vec3(camera.y) / args.focal.y;
    vec3 direction = vec3(camera.z) + (float(x) + u - floor(u) - args.principal.x) * across +
                     (float(y) + v - floor(v) - args.principal.y) * down;
    float spacing = inversesqrt(float(args.samples));
    Beam beam = {{origin_of(camera), direction}, spacing * across, spacing * down};
    return beam;
}

FN void expose(Film film, int pixel, vec4 sum, int rays, Hit hit) {
    film.rgba.at[pixel] = pack_rgba((1.0f / float(max(rays, 1))) * sum);
    film.depth.at[pixel] = hit.t < ENDLESS ? hit.t : 0.0f;
    film.segments.at[pixel] = hit.solid == ABSENT ? ABSENT : args.scene.paints.at[hit.solid].segment;
}

// A beam advances by one along the camera's z for each unit of t, so t is depth. A fringe with no rays is put at the
// near limit, where it hides all splats and so costs nothing.
FN void cast_pixel(int x, int y) {
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f), fringe_sum = sum;
    Hit centre = {args.near_limit, ABSENT, ABSENT}, fringe = centre;
    int fringe_rays = 0;
    NO_UNROLL for (int i = 0; i < args.samples; ++i) {
        Hit hit = centre;
        vec4 colour = follow(beam_through(x, y, i), hit);
        if (i == 0) centre = hit;
        if (args.has_fringe != 0 && abs(hit.t - centre.t) > SAME_DEPTH * min(hit.t, centre.t)) {
            fringe_sum = fringe_sum + colour;
            fringe = hit;
            ++fringe_rays;
        } else {
            sum = sum + colour;
        }
    }
    int pixel = (world * args.height + y) * args.width + x;
    expose(args.film, pixel, sum, args.samples - fringe_rays, centre);
    if (args.has_fringe == 0) return;
    expose(args.fringe.film, pixel, fringe_sum, fringe_rays, fringe);
    args.fringe.shares.at[pixel] = float(fringe_rays) / float(args.samples);
}

FN void run() {
    int across = (args.width + CAST_SIDE - 1) / CAST_SIDE,
        squares = across * ((args.height + CAST_SIDE - 1) / CAST_SIDE);
    int square = team() % squares;
    world = team() / squares;
    for (int i = lane(); i < CAST_SIDE * CAST_SIDE; i += LANES) {
        int x = square % across * CAST_SIDE + i % CAST_SIDE, y = square / across * CAST_SIDE + i / CAST_SIDE;
        if (x < args.width && y < args.height) cast_pixel(x, y);
    }
}
#endif
#endif

// Darkens the pixels that show splats, where a geom stands between them and a light. A team has a tile of one world.
//
// Splats have their own light baked in, and no reliable normal. So a pixel keeps the share of the model's light that
// still reaches its point, as if it faced every light:
//
//   sum of intensity (ambient + visibility diffuse) / sum of intensity (ambient + diffuse).
#ifndef TRINE_SPLATTING_SURFACES_SHADOW_SPLATS_H
#define TRINE_SPLATTING_SURFACES_SHADOW_SPLATS_H

#include "splatting/surfaces/camera_rays.h"
#include "splatting/surfaces/shade.h"

CONST int NO_INSTANCE = 0x7fffffff;  // for the origin of a shadow ray

FN vec3 unshadowed_share(vec3 point) {
    vec3 reaching = vec3(TINY), unblocked = vec3(TINY);
    NO_UNROLL for (int i = 0; i < args.scene.light_count; ++i) {
        Light light = light_at(i);
        LightSample incident = sample_light(light, point, unit_axis(2));
        bool blocked = light.casts_shadows != 0 && incident.intensity > 0.0f &&
                       trace(incident.ray, 0.0f, incident.range, NO_INSTANCE).instance != ABSENT;
        reaching += incident.intensity * (blocked ? light.ambient : light.ambient + light.diffuse);
        unblocked += incident.intensity * (light.ambient + light.diffuse);
    }
    return vec3(reaching.x / unblocked.x, reaching.y / unblocked.y, reaching.z / unblocked.z);
}

FN void shadow_pixel(int x, int y) {
    int pixel = (world * args.lens.height + y) * args.lens.width + x;
    if (args.framebuffer.segments.at[pixel] < args.first_splat_segment) return;
    Ray ray = camera_ray(x, y, 0).ray;
    vec3 share = unshadowed_share(ray.origin + args.framebuffer.depth.at[pixel] * ray.direction);
    vec4 colour = unpack_rgba(args.framebuffer.rgba.at[pixel]);
    args.framebuffer.rgba.at[pixel] = pack_rgba(vec4(share * vec3(colour), colour.w));
}

FN void run() {
    PixelIndex corner = enter_tile();
    for (int i = lane(); i < CAST_TILE * CAST_TILE; i += LANES) {
        int x = corner.x + i % CAST_TILE, y = corner.y + i / CAST_TILE;
        if (x < args.lens.width && y < args.lens.height) shadow_pixel(x, y);
    }
}

#endif

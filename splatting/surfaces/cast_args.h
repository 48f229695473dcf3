// The arguments of the ray casting kernel, and the scene of the world that a team is drawing.
#ifndef TRINE_SPLATTING_SURFACES_CAST_ARGS_H
#define TRINE_SPLATTING_SURFACES_CAST_ARGS_H

#include "splatting/framebuffer.h"
#include "splatting/intrinsics.h"
#include "splatting/surfaces/tables.h"

BEGIN_KERNEL_TYPES
CONST int CAST_TILE = 8;  // pixels on a side of a team's tile

struct CastArgs {
    SurfaceTables scene;
    TransformTable transforms;
    Framebuffer framebuffer;
    EdgeLayer edges;
    CONST_PTR(vec4) intrinsics;  // [world], if has_intrinsics: in place of a pinhole's `focal` and `principal`
    Intrinsics lens;
    int camera;   // the index of its transform
    int samples;  // rays for each pixel
    int has_edges, has_intrinsics;
    int shows_normals;        // in place of the surfaces' colours
    int first_splat_segment;  // for shadow_splats.h
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(CastArgs)

int world;

struct PixelIndex {
    int x, y;
};

// Sets `world`, and returns the top left pixel of the team's tile.
FN PixelIndex enter_tile() {
    int columns = (args.lens.width + CAST_TILE - 1) / CAST_TILE,
        tiles = columns * ((args.lens.height + CAST_TILE - 1) / CAST_TILE);
    world = team() / tiles;
    ASSERT(world < args.transforms.worlds);
    PixelIndex corner = {team() % tiles % columns * CAST_TILE, team() % tiles / columns * CAST_TILE};
    return corner;
}

FN Instance instance_at(int i) { return args.scene.instances.at[world * args.scene.instance_stride + i]; }

FN PhongMaterial material_at(int i) { return args.scene.materials.at[world * args.scene.material_stride + i]; }
FN Light light_at(int i) { return args.scene.lights.at[world * args.scene.light_stride + i]; }

FN RigidTransform transform_at(int i) {
    ASSERT(i >= 0 && i < args.transforms.per_world);
    return args.transforms.all.at[world * args.transforms.per_world + i];
}
#endif
#endif

// The view that one camera has of each set of splats, in every world.
#ifndef TRINE_SPLATTING_RENDER_AIM_H
#define TRINE_SPLATTING_RENDER_AIM_H

#include "splatting/render/view.h"
#include "splatting/stance.h"

BEGIN_KERNEL_TYPES
CONST int AIMS_PER_TEAM = 64;

struct AimArgs {
    Stances stances;
    CONST_PTR(float) scales;  // [set]
    PTR(View) views;          // [world, set]
    vec2 focal;
    int camera, first_set;  // stances
    int set_count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(AimArgs)

// Depths stay those of the world, whatever the set's scale.
FN View view_of(Stance set, float scale, Stance camera) {
    mat3 axes = axes_of(set);
    vec3 eye = (origin_of(camera) - origin_of(set)) * axes / scale;
    View view = {vec4(scale * args.focal.x * (vec3(camera.x) * axes), eye.x),
                 vec4(scale * args.focal.y * (vec3(camera.y) * axes), eye.y),
                 vec4(scale * (vec3(camera.z) * axes), eye.z)};
    return view;
}

FN void run() {
    FOR_LANES(i, team() * AIMS_PER_TEAM, min((team() + 1) * AIMS_PER_TEAM, args.stances.worlds * args.set_count)) {
        int set = i % args.set_count, first = i / args.set_count * args.stances.per_world;
        args.views.at[i] = view_of(args.stances.all.at[first + args.first_set + set], args.scales.at[set],
                                   args.stances.all.at[first + args.camera]);
    }
}
#endif
#endif

// Makes the View that one camera has of each set of splats, in every world, from their transforms.
#ifndef TRINE_SPLATTING_RENDER_MAKE_VIEWS_H
#define TRINE_SPLATTING_RENDER_MAKE_VIEWS_H

#include "splatting/render/view.h"
#include "splatting/transform.h"

BEGIN_KERNEL_TYPES
CONST int VIEWS_MADE_PER_TEAM = 64;

struct MakeViewsArgs {
    TransformTable transforms;
    CONST_PTR(float) scales;  // [set]
    CONST_PTR(vec4) looks;    // [world, set]
    PTR(View) views;          // [world, set]
    vec2 focal;
    int camera, first_set;  // indices of transforms
    int set_count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(MakeViewsArgs)

// The axes carry the set's scale, so depths are in the world's units.
FN View view_of(RigidTransform set, float scale, vec4 look, RigidTransform camera) {
    mat3 axes = axes_of(set);
    vec3 eye = (origin_of(camera) - origin_of(set)) * axes / scale;
    View view = {vec4(scale * args.focal.x * (vec3(camera.x) * axes), eye.x),
                 vec4(scale * args.focal.y * (vec3(camera.y) * axes), eye.y),
                 vec4(scale * (vec3(camera.z) * axes), eye.z), look};
    return view;
}

FN void run() {
    FOR_LANES(i, team() * VIEWS_MADE_PER_TEAM,
              min((team() + 1) * VIEWS_MADE_PER_TEAM, args.transforms.worlds * args.set_count)) {
        int set = i % args.set_count, first = i / args.set_count * args.transforms.per_world;
        args.views.at[i] = view_of(args.transforms.all.at[first + args.first_set + set], args.scales.at[set],
                                   args.looks.at[i], args.transforms.all.at[first + args.camera]);
    }
}
#endif
#endif

// Packs a generator's arrays of floats into a set's splats.
#ifndef TRINE_SPLATTING_GENERATORS_UPDATE_H
#define TRINE_SPLATTING_GENERATORS_UPDATE_H

#include "splatting/render/gaussian.h"

BEGIN_KERNEL_TYPES
CONST int NEW_MEANS = 1, NEW_SCALES = 2, NEW_ROTATIONS = 4, NEW_OPACITIES = 8, NEW_HARMONICS = 16;

struct UpdateArgs {
    WritableSplats splats;
    CONST_PTR(float) means;
    CONST_PTR(float) scales;
    CONST_PTR(float) rotations;
    CONST_PTR(float) opacities;
    CONST_PTR(float) harmonics;
    int count, degree;
    int given, unused;  // a bit for each array
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(UpdateArgs)

FN bool has(int array) { return (args.given & array) != 0; }
FN vec3 three_at(CONST_PTR(float) values, int first) {
    return vec3(values.at[first], values.at[first + 1], values.at[first + 2]);
}

// In a partial update, a value that is not finite hides the splat until the next update, and the old values stay.
FN void update_gaussian(int splat) {
    vec4 sphere = args.splats.spheres.at[splat];
    Gaussian gaussian = unpack_gaussian(sphere, args.splats.shapes.at[splat]);
    if (has(NEW_MEANS)) gaussian.mean = three_at(args.means, 3 * splat);
    if (has(NEW_SCALES)) gaussian.scales = three_at(args.scales, 3 * splat);
    if (has(NEW_ROTATIONS))
        gaussian.rotation = vec4(three_at(args.rotations, 4 * splat + 1), args.rotations.at[4 * splat]);
    if (has(NEW_OPACITIES)) gaussian.opacity = args.opacities.at[splat];
    bool is_whole = has(NEW_MEANS) && has(NEW_SCALES) && has(NEW_ROTATIONS) && has(NEW_OPACITIES);
    if (is_whole || (sphere.w != HIDDEN && is_valid(gaussian))) {
        store_gaussian(args.splats, splat, gaussian);
    } else {
        args.splats.spheres.at[splat] = vec4(vec3(sphere), -abs(sphere.w));
    }
}

FN void update_block(int splat, int block) {
    int size = sh_values(args.degree);
    float values[HALVES_PER_BLOCK];
    FOR_OWNED(k, HALVES_PER_BLOCK) {
        int index = block * HALVES_PER_BLOCK + k;
        values[k] = index < size ? args.harmonics.at[splat * size + index] : 0.0f;
    }
    store_sh_block(args.splats, splat, args.degree, block, values);
}

FN void run() {
    if (args.given != NEW_HARMONICS) {
        FOR_TEAM_SPLATS(splat, args.count) update_gaussian(splat);
    }
    int first = team() * SPLATS_PER_TEAM, blocks = sh_blocks(args.degree);
    FOR_LANES(i, 0, has(NEW_HARMONICS) ? min(SPLATS_PER_TEAM, args.count - first) * blocks : 0) {
        update_block(first + i / blocks, i % blocks);
    }
}
#endif
#endif

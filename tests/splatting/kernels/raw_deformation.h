// Gives the values of a 4D-GS network before their activations, which packing would round to half precision.
// Each is the x of an element of `splats.spheres`, which is here [splat, raw_size].
#ifndef TRINE_TESTS_SPLATTING_KERNELS_RAW_DEFORMATION_H
#define TRINE_TESTS_SPLATTING_KERNELS_RAW_DEFORMATION_H

#include "splatting/generators/network.h"

FN void store_raw(int own, int first, int end, int head) {
    for (int k = first; k < end; ++k) {
        args.splats.spheres.at[splat_of(own) * args.raw_size + k] =
            vec4(deformed(own, first, head, k - first), 0.0f, 0.0f, 0.0f);
    }
}

FN void run() {
    evaluate_network();
    FOR_LANES(own, 0, splats_in_team()) {
        store_raw(own, RAW_MEAN, RAW_SCALES, args.heads.mean);
        store_raw(own, RAW_SCALES, RAW_ROTATION, args.heads.scales);
        store_raw(own, RAW_ROTATION, RAW_OPACITY, args.heads.rotation);
        store_raw(own, RAW_OPACITY, RAW_HARMONICS, args.heads.opacity);
        store_raw(own, RAW_HARMONICS, args.raw_size, args.heads.harmonics);
    }
}

#endif

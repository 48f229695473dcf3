// Deforms splats by a 4D-GS network in one launch: evaluates the network, applies the activations, and packs the
// splats.
#ifndef TRINE_SPLATTING_GENERATORS_DEFORM_H
#define TRINE_SPLATTING_GENERATORS_DEFORM_H

#include "splatting/generators/network.h"

FN vec3 three_deformed(int own, int first, int head, int k) {
    return vec3(deformed(own, first, head, k), deformed(own, first, head, k + 1), deformed(own, first, head, k + 2));
}

FN void store_deformed_gaussian(int own) {
    Heads heads = args.heads;
    vec3 logs = three_deformed(own, RAW_SCALES, heads.scales, 0);
    Gaussian gaussian = {
        three_deformed(own, RAW_MEAN, heads.mean, 0), vec3(exp(logs.x), exp(logs.y), exp(logs.z)),
        vec4(three_deformed(own, RAW_ROTATION, heads.rotation, 1), deformed(own, RAW_ROTATION, heads.rotation, 0)),
        sigmoid(deformed(own, RAW_OPACITY, heads.opacity, 0))};
    store_gaussian(args.splats, splat_of(own), gaussian);
}

FN void store_deformed_block(int own, int block) {
    float values[HALVES_PER_BLOCK];
    FOR_OWNED(k, HALVES_PER_BLOCK) {
        int index = block * HALVES_PER_BLOCK + k;
        values[k] = index < sh_values(args.degree) ? deformed(own, RAW_HARMONICS, args.heads.harmonics, index) : 0.0f;
    }
    store_sh_block(args.splats, splat_of(own), args.degree, block, values);
}

FN void run() {
    evaluate_network();
    int own_count = splats_in_team();
    FOR_LANES(own, 0, own_count) store_deformed_gaussian(own);
    FOR_LANES(i, 0, args.heads.harmonics == NO_HEAD ? 0 : own_count * sh_blocks(args.degree)) {
        store_deformed_block(i % own_count, i / own_count);
    }
}

#endif

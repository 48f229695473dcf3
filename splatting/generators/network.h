// Evaluates the deformation network of 4D-GS (Wu et al. 2024): a HexPlane encoder and an MLP.
//
// Each level of resolution has six planes of features, one for each pair of x, y, z and t. The product of their
// bilinear samples is that level's part of the MLP's input. A trunk of dense layers leads to heads, whose outputs are
// added to the canonical splat's raw values. Those are its values before activation: logarithms of scales, a quaternion
// of any length, and the logit of the opacity.
//
// A team has a few splats, and keeps their activations in scratch memory as [row, splat]. In a layer, a lane computes
// OUTPUT_GROUP outputs of four splats, so that three loads feed 32 multiplications.
#ifndef TRINE_SPLATTING_GENERATORS_NETWORK_H
#define TRINE_SPLATTING_GENERATORS_NETWORK_H

#include "splatting/render/gaussian.h"

BEGIN_KERNEL_TYPES
CONST int PLANES = 6, OUTPUT_GROUP = 8;
// Offsets among a splat's raw values. Its quaternion is (w, x, y, z).
CONST int RAW_MEAN = 0, RAW_SCALES = 3, RAW_ROTATION = 6, RAW_OPACITY = 10, RAW_HARMONICS = 11;
CONST int NO_HEAD = -1;

// Its features are [row, column, quad], where a quad is four features. A level's planes are xy, xz, xt, yz, yt and zt.
struct FeaturePlane {
    int first, columns, rows;
};
DECLARE_PTR(FeaturePlane, 4)

// Its weights are [group of outputs, input and then the bias, OUTPUT_GROUP].
struct DenseLayer {
    int first, inputs, groups;
    int from_row, to_row;
    float least;  // lower bound of its outputs: 0 is a ReLU
};
DECLARE_PTR(DenseLayer, 4)

// The scratch row at which each head's outputs begin, or NO_HEAD.
struct Heads {
    int mean, scales, rotation, opacity, harmonics;
};

struct DeformArgs {
    WritableSplats splats;
    CONST_PTR(float) canonical;  // [splat, raw_size]
    CONST_PTR(vec4) features;
    CONST_PTR(vec4) weights;
    CONST_PTR(FeaturePlane) planes;
    CONST_PTR(DenseLayer) layers;
    vec3 corner, per_length;  // take a mean into the unit cube
    Heads heads;
    float time;
    int levels, quads, layer_count;
    int count, per_team, degree, raw_size, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(DeformArgs)

// `own` numbers the team's own splats.
FN int scratch_at(int row, int own) { return row * args.per_team + own; }
FN int splats_in_team() { return min(args.per_team, args.count - team() * args.per_team); }
FN int splat_of(int own) { return min(team() * args.per_team + own, args.count - 1); }

FN vec4 times(vec4 a, vec4 b) { return vec4(vec3(a) * vec3(b), a.w * b.w); }
FN float unit_interval(float x) { return is_finite(x) ? clamp(x, 0.0f, 1.0f) : 0.0f; }

FN vec4 bilinear(int index, int quad, float u, float v) {
    FeaturePlane plane = args.planes.at[index];
    float x = u * float(plane.columns - 1), y = v * float(plane.rows - 1), s = x - floor(x), t = y - floor(y);
    int at = plane.first + (int(y) * plane.columns + int(x)) * args.quads + quad;
    int right = s > 0.0f ? args.quads : 0, up = t > 0.0f ? plane.columns * args.quads : 0;
    return (1.0f - t) * ((1.0f - s) * args.features.at[at] + s * args.features.at[at + right]) +
           t * ((1.0f - s) * args.features.at[at + up] + s * args.features.at[at + up + right]);
}

FN void sample_planes() {
    int per_splat = args.levels * args.quads;
    FOR_LANES(i, 0, args.per_team * per_splat) {
        int own = i / per_splat, part = i % per_splat, first = part / args.quads * PLANES, quad = part % args.quads;
        int at = splat_of(own) * args.raw_size + RAW_MEAN;
        vec3 p = (vec3(args.canonical.at[at], args.canonical.at[at + 1], args.canonical.at[at + 2]) - args.corner) *
                 args.per_length;
        float x = unit_interval(p.x), y = unit_interval(p.y), z = unit_interval(p.z);
        vec4 still =
            times(times(bilinear(first, quad, x, y), bilinear(first + 1, quad, x, z)), bilinear(first + 3, quad, y, z));
        vec4 moving = times(times(bilinear(first + 2, quad, x, args.time), bilinear(first + 4, quad, y, args.time)),
                            bilinear(first + 5, quad, z, args.time));
        vec4 product = times(still, moving);
        SCRATCH(scratch_at(4 * part, own)) = product.x;
        SCRATCH(scratch_at(4 * part + 1, own)) = product.y;
        SCRATCH(scratch_at(4 * part + 2, own)) = product.z;
        SCRATCH(scratch_at(4 * part + 3, own)) = product.w;
    }
}

vec4 sums[OUTPUT_GROUP];  // each of four splats

FN void accumulate(int weights, vec4 x) {
    vec4 low = args.weights.at[weights], high = args.weights.at[weights + 1];
    sums[0] = sums[0] + low.x * x;
    sums[1] = sums[1] + low.y * x;
    sums[2] = sums[2] + low.z * x;
    sums[3] = sums[3] + low.w * x;
    sums[4] = sums[4] + high.x * x;
    sums[5] = sums[5] + high.y * x;
    sums[6] = sums[6] + high.z * x;
    sums[7] = sums[7] + high.w * x;
}

FN void apply_layer(DenseLayer layer) {
    ASSERT(layer.inputs % 4 == 0 && args.per_team % 4 == 0);
    int fours = args.per_team / 4;
    for (int i = lane(); i < layer.groups * fours; i += LANES) {
        int own = i % fours * 4, group = i / fours, first = layer.first + 2 * group * (layer.inputs + 1);
        FOR_OWNED(k, OUTPUT_GROUP) sums[k] = vec4(0.0f, 0.0f, 0.0f, 0.0f);
        NO_UNROLL for (int row = 0; row < layer.inputs; row += 4) {
            FOR_OWNED(k, 4) accumulate(first + 2 * (row + k), scratch_load4(scratch_at(layer.from_row + row + k, own)));
        }
        accumulate(first + 2 * layer.inputs, vec4(1.0f, 1.0f, 1.0f, 1.0f));
        FOR_OWNED(k, OUTPUT_GROUP) {
            scratch_store4(scratch_at(layer.to_row + group * OUTPUT_GROUP + k, own),
                           vec4(max(vec3(sums[k]), vec3(layer.least)), max(sums[k].w, layer.least)));
        }
    }
}

// One raw value after deformation: number k from offset `first`, plus output k of the head at row `head`.
FN float deformed(int own, int first, int head, int k) {
    int at = splat_of(own) * args.raw_size + first + k;
    return args.canonical.at[at] + (head == NO_HEAD ? 0.0f : SCRATCH(scratch_at(max(head, 0) + k, own)));
}

// Leaves the heads' outputs in scratch memory.
FN void evaluate_network() {
    sample_planes();
    team_sync();
    NO_UNROLL for (int layer = 0; layer < args.layer_count; ++layer) {
        apply_layer(args.layers.at[layer]);
        team_sync();
    }
}
#endif

#endif

// Applies a budget and foveation: hides the dropped splats, and gives the kept ones their merge deltas.
//
// Around the fovea, the budget is halved in each of three rings. Across the inner half of a ring, the splats that it
// drops fade out while the others grow. A splat belongs to the ring of its nearest edge, so the fovea is untouched.
//
// Beyond the rings nothing depends on the gaze. A splat that was there in the last launch, and still is, is skipped.
#ifndef TRINE_SPLATTING_BUDGET_THIN_SPLATS_H
#define TRINE_SPLATTING_BUDGET_THIN_SPLATS_H

#include "splatting/budget/merge_delta.h"
#include "splatting/render/gaussian.h"

BEGIN_KERNEL_TYPES
CONST int THINNED_PER_TEAM = 256;

struct ThinArgs {
    PackedSplats from;
    WritableSplats to;
    CONST_PTR(int) ranks;
    CONST_PTR(PackedMergeDelta) deltas;  // [level from 1, rank]
    PTR(float) far_sizes;                // [splat]: its merged size if it was beyond the rings; or else NEAR
    vec3 eye, gaze;                      // the gaze is a unit vector
    float fovea;                         // its radius, in radians; or negative if there is no gaze
    int count, kept;
    int continues;  // whether the last launch differed only in the eye and the gaze
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
#include "compute/kernels/rotations.h"

ARGUMENTS(ThinArgs)

SHARED(int, drawn_splats, THINNED_PER_TEAM)

CONST int RINGS = 3;
CONST float RING_WIDTH = 0.06f;  // radians
CONST float REACH = 3.33f;       // standard deviations within which an opaque splat is visible

CONST float FAR_GAP = (float(RINGS) - 0.5f) * RING_WIDTH, NEAR = -1.0f;
CONST int SPLATS_AT_ONCE = 4;  // that a lane loads together, so that the loads overlap

// The budget at a splat's place in the visual field.
struct LocalBudget {
    float gap;         // between the splat and the fovea, in radians
    int inner, outer;  // how many splats are kept at its ring's inner and outer sides
    float transition;  // a smoothstep from the inner budget to the outer
};

// The angle from the fovea's edge to the splat's, in radians. It is negative if they overlap.
FN float beyond_fovea(vec3 mean, float size) {
    vec3 offset = mean - args.eye;
    float sine = min(REACH * size * inversesqrt(squared(offset) + TINY), 1.0f);
    float half_angle = sine * (1.0f + (0.5f * PI - 1.0f) * sine * sine);  // no less than the arcsine
    return atan(length(cross(offset, args.gaze)), dot(offset, args.gaze)) - half_angle - args.fovea;
}

FN LocalBudget budget_at(vec4 sphere) {
    float gap = args.fovea < 0.0f ? 0.0f : max(beyond_fovea(vec3(sphere), sphere.w), 0.0f), rings = gap / RING_WIDTH;
    int ring = int(min(rings, float(RINGS - 1)));  // a hidden splat's gap may be infinite
    float x = min(2.0f * (rings - float(ring)), 1.0f);
    LocalBudget local = {gap, max(args.kept >> ring, 1), max(args.kept >> (ring + 1), 1), x * x * (3.0f - 2.0f * x)};
    return local;
}

FN void add_delta(REF(MergeDelta) sum, float share, int index) {
    uvec4 first = args.deltas.at[index].first, second = args.deltas.at[index].second;
    vec2 a = unpack_halves(first.x), b = unpack_halves(first.y), c = unpack_halves(first.z), d = unpack_halves(first.w);
    vec2 e = unpack_halves(second.x), f = unpack_halves(second.y);
    sum.shift += share * vec3(a.x, a.y, b.x);
    sum.growth += share * vec3(b.y, c.x, c.y);
    sum.turn += share * vec3(d.x, d.y, e.x);
    sum.tint += share * vec3(e.y, f.x, f.y);
    sum.opacity_gain += share * unpack_halves(second.z).x;
}

// Adds the delta for a budget of `kept` splats. Between two levels of detail, the splat's ramp blends their deltas.
FN void add_delta_for(REF(MergeDelta) sum, float share, int rank, int kept) {
    if (share <= 0.0f) return;
    int level = 0, next_first = 0;
    for (; level < LOD_LEVELS && args.count >> (level + 1) >= kept; ++level) next_first += args.count >> (level + 1);
    int size = args.count >> level, next_size = size >> 1;
    float onward = 0.0f;
    if (level < LOD_LEVELS && kept < size && rank < next_size) {
        vec2 ramp = unpack_halves(args.deltas.at[next_first + rank].second.w);
        onward =
            clamp((float(size - kept) / float(size - next_size) - ramp.x) / max(ramp.y - ramp.x, TINY), 0.0f, 1.0f);
    }
    if (level > 0 && onward < 1.0f) add_delta(sum, share * (1.0f - onward), next_first - size + rank);
    if (onward > 0.0f) add_delta(sum, share * onward, next_first + rank);
}

// The delta that is `share` of the way from the whole budget's to the local budget's. A fading splat keeps its shape.
FN MergeDelta delta_of(int rank, LocalBudget local, float share) {
    MergeDelta delta = {vec3(0.0f), vec3(0.0f), vec3(0.0f), vec3(0.0f), 0.0f};
    float outward = rank < local.outer ? local.transition : 0.0f;
    add_delta_for(delta, share * outward, rank, local.outer);
    add_delta_for(delta, share * (1.0f - outward), rank, local.inner);
    add_delta_for(delta, 1.0f - share, rank, args.kept);
    return delta;
}

FN Gaussian merged(Gaussian own, float size, MergeDelta delta) {
    vec4 rotation = unit_quaternion(own.rotation);
    Gaussian gaussian = {own.mean + size * rotate(rotation, delta.shift), own.scales + size * delta.growth,
                         multiply(rotation, vec4(delta.turn, 1.0f)),
                         min(own.opacity * (1.0f + delta.opacity_gain), 1.0f)};
    return gaussian;
}

FN uvec4 tinted(uvec4 base, vec3 tint) {
    vec2 red_green = unpack_halves(base.x), blue_next = unpack_halves(base.y);
    return uvec4(pack_halves(red_green.x + tint.x, red_green.y + tint.y),
                 pack_halves(blue_next.x + tint.z, blue_next.y), base.z, base.w);
}

// The factor on the splat's opacity.
FN float fade_of(int rank, LocalBudget local) {
    return rank < local.outer ? 1.0f : rank < local.inner ? 1.0f - local.transition : 0.0f;
}

// Hides the splat if it is dropped. Returns whether it is kept, and must be stored anew.
FN bool cull(int splat, vec4 sphere, float far_size) {
    if (far_size != NEAR && beyond_fovea(vec3(sphere), far_size) >= FAR_GAP) return false;
    LocalBudget local = budget_at(sphere);
    if (sphere.w > 0.0f && fade_of(args.ranks.at[splat], local) > 0.0f) return true;
    args.to.spheres.at[splat] = vec4(vec3(0.0f), HIDDEN);
    args.far_sizes.at[splat] = local.gap >= FAR_GAP ? abs(sphere.w) : NEAR;
    return false;
}

FN void store_merged(int splat) {
    int rank = args.ranks.at[splat];
    ASSERT(rank >= 0 && rank < args.kept);
    vec4 sphere = args.from.spheres.at[splat];
    LocalBudget local = budget_at(sphere);
    MergeDelta delta = delta_of(rank, local, 1.0f);
    Gaussian own = unpack_gaussian(sphere, args.from.shapes.at[splat]), gaussian = merged(own, sphere.w, delta);
    float intrusion = local.gap > 0.0f ? -beyond_fovea(gaussian.mean, largest(abs(gaussian.scales))) : 0.0f;
    if (intrusion > 0.0f) {  // it may grow only up to the fovea
        delta = delta_of(rank, local, local.gap / (local.gap + intrusion));
        gaussian = merged(own, sphere.w, delta);
    }
    gaussian.opacity *= fade_of(rank, local);
    store_gaussian(args.to, splat, gaussian);
    args.to.sh_first.at[splat] = tinted(args.from.sh_first.at[splat], delta.tint);

    float size = max(sphere.w, largest(abs(gaussian.scales)) + length(gaussian.mean - own.mean) / REACH);
    args.far_sizes.at[splat] = local.gap >= FAR_GAP && intrusion <= 0.0f ? size : NEAR;
}

// Few splats are kept, so they are compacted first, and then fill whole warps.
FN void run() {
    int drawn = 0;
    for (int first = team() * THINNED_PER_TEAM + lane(), end = first + THINNED_PER_TEAM; first < end;
         first += SPLATS_AT_ONCE * LANES) {
        vec4 spheres[SPLATS_AT_ONCE];
        float far_sizes[SPLATS_AT_ONCE];
        FOR_OWNED(k, SPLATS_AT_ONCE) {
            int splat = min(first + k * LANES, args.count - 1);
            spheres[k] = args.from.spheres.at[splat];
            far_sizes[k] = args.continues != 0 && first + k * LANES < args.count ? args.far_sizes.at[splat] : NEAR;
        }
        FOR_OWNED(k, SPLATS_AT_ONCE) {
            int splat = first + k * LANES;
            bool draws = splat < args.count && cull(splat, spheres[k], far_sizes[k]);
            int place = team_append(int(draws), drawn);
            if (draws) drawn_splats[place] = splat;
        }
    }
    team_sync();
    FOR_LANES(i, 0, drawn) store_merged(drawn_splats[i]);
}
#endif
#endif

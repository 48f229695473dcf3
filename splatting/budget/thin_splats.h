// Hides the splats that a budget leaves out, and has the others cover for them.
//
// Around a gaze, the budget is halved in each of three rings. In the inner half of a ring, the splats that it leaves
// out fade away while the others grow. A splat is in the ring of its nearest edge, so the fovea is untouched.
//
// Beyond the rings, nothing depends on the gaze. A splat that was there in the last launch, and still is, is left
// alone.
#ifndef TRINE_SPLATTING_BUDGET_THIN_SPLATS_H
#define TRINE_SPLATTING_BUDGET_THIN_SPLATS_H

#include "splatting/budget/cover.h"
#include "splatting/render/form.h"

BEGIN_KERNEL_TYPES
CONST int THINNED_PER_TEAM = 256;

struct ThinArgs {
    StoredSplats from;
    FilledSplats to;
    CONST_PTR(int) ranks;
    CONST_PTR(PackedCover) covers;  // [level from 1, rank]
    PTR(float) far_sizes;           // of a splat that was beyond the rings, with its cover; or else NEAR
    vec3 eye, gaze;                 // which has unit length
    float fovea;                    // its radius, in radians; or negative if there is no gaze
    int count, kept;
    int continues;  // whether the last launch differed only in where the eye and the gaze were
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
#include "compute/kernels/rotations.h"

ARGUMENTS(ThinArgs)

SHARED(int, drawn_splats, THINNED_PER_TEAM)

CONST int RINGS = 3;
CONST float RING_WIDTH = 0.06f;  // radians
CONST float REACH = 3.33f;       // standard deviations within which an opaque splat is seen

CONST float FAR_GAP = (float(RINGS) - 0.5f) * RING_WIDTH, NEAR = -1.0f;
CONST int SIFTED = 4;  // by a lane at once, so that their loads overlap

struct Allowance {
    float gap;         // between the splat and the fovea, in radians
    int inner, outer;  // the budgets of its ring's two sides
    float crossed;     // from the one to the other
};

// In radians; negative if the splat reaches into it.
FN float beyond_fovea(vec3 mean, float size) {
    vec3 offset = mean - args.eye;
    float sine = min(REACH * size * inversesqrt(squared(offset) + TINY), 1.0f);
    float half_angle = sine * (1.0f + (0.5f * PI - 1.0f) * sine * sine);  // no less than the arcsine
    return atan(length(cross(offset, args.gaze)), dot(offset, args.gaze)) - half_angle - args.fovea;
}

FN Allowance allowance_at(vec4 sphere) {
    float gap = args.fovea < 0.0f ? 0.0f : max(beyond_fovea(vec3(sphere), sphere.w), 0.0f), rings = gap / RING_WIDTH;
    int ring = int(min(rings, float(RINGS - 1)));  // a hidden splat's gap may be infinite
    float x = min(2.0f * (rings - float(ring)), 1.0f);
    Allowance allowance = {gap, max(args.kept >> ring, 1), max(args.kept >> (ring + 1), 1), x * x * (3.0f - 2.0f * x)};
    return allowance;
}

FN void add_cover(REF(Cover) sum, float share, int index) {
    uvec4 first = args.covers.at[index].first, second = args.covers.at[index].second;
    vec2 a = unpack_halves(first.x), b = unpack_halves(first.y), c = unpack_halves(first.z), d = unpack_halves(first.w);
    vec2 e = unpack_halves(second.x), f = unpack_halves(second.y);
    sum.shift += share * vec3(a.x, a.y, b.x);
    sum.growth += share * vec3(b.y, c.x, c.y);
    sum.turn += share * vec3(d.x, d.y, e.x);
    sum.tint += share * vec3(e.y, f.x, f.y);
    sum.thickening += share * unpack_halves(second.z).x;
}

// Between two levels, a splat takes on the next one's cover as the splats that it absorbs are dropped.
FN void add_cover_for(REF(Cover) sum, float share, int rank, int kept) {
    if (share <= 0.0f) return;
    int level = 0, next_first = 0;
    for (; level < COVER_LEVELS && args.count >> (level + 1) >= kept; ++level) next_first += args.count >> (level + 1);
    int size = args.count >> level, next_size = size >> 1;
    float onward = 0.0f;
    if (level < COVER_LEVELS && kept < size && rank < next_size) {
        vec2 ramp = unpack_halves(args.covers.at[next_first + rank].second.w);
        onward =
            clamp((float(size - kept) / float(size - next_size) - ramp.x) / max(ramp.y - ramp.x, TINY), 0.0f, 1.0f);
    }
    if (level > 0 && onward < 1.0f) add_cover(sum, share * (1.0f - onward), next_first - size + rank);
    if (onward > 0.0f) add_cover(sum, share * onward, next_first + rank);
}

// That share of the way from the whole budget's cover to the allowance's. A splat that is fading keeps its shape.
FN Cover cover_of(int rank, Allowance allowance, float share) {
    Cover cover = {vec3(0.0f), vec3(0.0f), vec3(0.0f), vec3(0.0f), 0.0f};
    float outward = rank < allowance.outer ? allowance.crossed : 0.0f;
    add_cover_for(cover, share * outward, rank, allowance.outer);
    add_cover_for(cover, share * (1.0f - outward), rank, allowance.inner);
    add_cover_for(cover, 1.0f - share, rank, args.kept);
    return cover;
}

FN Form covering(Form own, float size, Cover cover) {
    vec4 rotation = unit_quaternion(own.rotation);
    Form form = {own.mean + size * rotate(rotation, cover.shift), own.scales + size * cover.growth,
                 multiply(rotation, vec4(cover.turn, 1.0f)), min(own.opacity * (1.0f + cover.thickening), 1.0f)};
    return form;
}

FN uvec4 tinted(uvec4 base, vec3 tint) {
    vec2 red_green = unpack_halves(base.x), blue_next = unpack_halves(base.y);
    return uvec4(pack_halves(red_green.x + tint.x, red_green.y + tint.y),
                 pack_halves(blue_next.x + tint.z, blue_next.y), base.z, base.w);
}

// How much of the splat is left.
FN float fade_of(int rank, Allowance allowance) {
    return rank < allowance.outer ? 1.0f : rank < allowance.inner ? 1.0f - allowance.crossed : 0.0f;
}

// Returns whether the splat is yet to be stored.
FN bool sift(int splat, vec4 sphere, float far_size) {
    if (far_size != NEAR && beyond_fovea(vec3(sphere), far_size) >= FAR_GAP) return false;
    Allowance allowance = allowance_at(sphere);
    if (sphere.w > 0.0f && fade_of(args.ranks.at[splat], allowance) > 0.0f) return true;
    args.to.spheres.at[splat] = vec4(vec3(0.0f), HIDDEN);
    args.far_sizes.at[splat] = allowance.gap >= FAR_GAP ? abs(sphere.w) : NEAR;
    return false;
}

FN void store_covering(int splat) {
    int rank = args.ranks.at[splat];
    vec4 sphere = args.from.spheres.at[splat];
    Allowance allowance = allowance_at(sphere);
    Cover cover = cover_of(rank, allowance, 1.0f);
    Form own = unpack_form(sphere, args.from.shapes.at[splat]), form = covering(own, sphere.w, cover);
    float intrusion = allowance.gap > 0.0f ? -beyond_fovea(form.mean, largest(abs(form.scales))) : 0.0f;
    if (intrusion > 0.0f) {  // it may grow only up to the fovea
        cover = cover_of(rank, allowance, allowance.gap / (allowance.gap + intrusion));
        form = covering(own, sphere.w, cover);
    }
    form.opacity *= fade_of(rank, allowance);
    store_form(args.to, splat, form);
    args.to.bases.at[splat] = tinted(args.from.bases.at[splat], cover.tint);

    float size = max(sphere.w, largest(abs(form.scales)) + length(form.mean - own.mean) / REACH);
    args.far_sizes.at[splat] = allowance.gap >= FAR_GAP && intrusion <= 0.0f ? size : NEAR;
}

// Few splats are drawn, so they are gathered first, and then fill whole warps.
FN void run() {
    int drawn = 0;
    for (int first = team() * THINNED_PER_TEAM + lane(), end = first + THINNED_PER_TEAM; first < end;
         first += SIFTED * LANES) {
        vec4 spheres[SIFTED];
        float far_sizes[SIFTED];
        FOR_OWNED(k, SIFTED) {
            int splat = min(first + k * LANES, args.count - 1);
            spheres[k] = args.from.spheres.at[splat];
            far_sizes[k] = args.continues != 0 && first + k * LANES < args.count ? args.far_sizes.at[splat] : NEAR;
        }
        FOR_OWNED(k, SIFTED) {
            int splat = first + k * LANES;
            bool draws = splat < args.count && sift(splat, spheres[k], far_sizes[k]);
            int place = team_append(int(draws), drawn);
            if (draws) drawn_splats[place] = splat;
        }
    }
    team_sync();
    FOR_LANES(i, 0, drawn) store_covering(drawn_splats[i]);
}
#endif
#endif

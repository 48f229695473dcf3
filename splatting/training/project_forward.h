// Projects trainable splats to footprints for one camera, as render/project.h does for packed ones. It also keeps what
// the backward pass needs: colours and opacities in full precision, and each splat's slot. A team has a chunk.
#ifndef TRINE_SPLATTING_TRAINING_PROJECT_FORWARD_H
#define TRINE_SPLATTING_TRAINING_PROJECT_FORWARD_H

#include "splatting/training/projection.h"

BEGIN_KERNEL_TYPES
struct ProjectForwardArgs {
    ParameterSet set;
    CONST_PTR(PosedCamera) camera;
    PTR(PackedFootprint) footprints;  // [slot]
    PTR(vec4) colours;                // [slot]: with log2_opacity
    PTR(uint) rects;                  // [slot]
    PTR(uint) depth_keys;             // [slot]
    PTR(uint) chunk_sizes;            // [chunk]: how many of its splats are visible
    PTR(int) records;                 // [splat]; see projection.h
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ProjectForwardArgs)

CONST int BIN_SIDE_BITS = 5;  // of coarse tiles

FN vec3 unclamped_colour(int splat, vec3 direction) {
    vec3 sum = vec3(0.5f);
    UNROLL for (int quad = 0; quad < CHANNEL_QUADS; ++quad) {
        if (quad >= channel_quads(args.set.degree)) continue;
        vec4 basis = harmonics_of_quad(args.set.degree, quad, direction);
        sum += vec3(dot(basis, coefficients_of(args.set, splat, 0, quad)),
                    dot(basis, coefficients_of(args.set, splat, 1, quad)),
                    dot(basis, coefficients_of(args.set, splat, 2, quad)));
    }
    return sum;
}

// Returns whether the splat is visible. The tests are written so that a NaN culls it.
FN bool project(int splat, REF(Footprint) f, REF(uint) rect) {
    View view = args.camera.at[0].view;
    Intrinsics lens = args.camera.at[0].lens;
    Geometry g = load_geometry(args.set, splat);
    vec3 offset = g.mean - eye_of(view), point = offset * axes_of(view);
    if (!is_in_front(lens, point)) return false;

    ProjectedPoint pixel = project_point(lens, point);
    Jacobian rows = in_splat_frame(pixel.jacobian, view, g.rotation);
    vec3 m = g.scales * rows.x, n = g.scales * rows.y;
    if (!may_reach_image(pixel.point.x, m, lens.width) || !may_reach_image(pixel.point.y, n, lens.height)) return false;

    f.centre = pixel.point;
    f.depth = depth_of(lens, point);
    float det_ratio = set_conic(m, n, LOW_PASS, f);
    f.log2_opacity = log2(args.set.antialiased != 0 ? g.opacity * opacity_compensation(det_ratio) : g.opacity);
    if (!find_rect(f, lens.width, lens.height, BIN_SIDE_BITS, rect)) return false;
    f.colour = unclamped_colour(splat, normalize(offset));
    return true;
}

FN void run() {
    ASSERT(1 << BIN_SIDE_BITS == COARSE_TILE * BIN_TILES);
    int first = team() * CHUNK, size = args.set.chunk_sizes.at[team()], visible_count = 0;
    FOR_ROUNDS(i, size) {
        Footprint f = {vec2(0.0f, 0.0f), 0.0f, 0.0f, 0.0f, 0.0f, vec3(0.0f), 0.0f};
        uint rect = 0u;
        bool visible = i < size && project(first + i, f, rect);
        int place = team_append(int(visible), visible_count);
        int clamped = int(f.colour.x < 0.0f) | int(f.colour.y < 0.0f) << 1 | int(f.colour.z < 0.0f) << 2;
        if (i < size) args.records.at[first + i] = visible ? place + FIRST_CLAMP_BIT * clamped : NOT_VISIBLE;
        if (!visible) continue;
        store_footprint(args.footprints, first + place, f);
        args.colours.at[first + place] = vec4(max(f.colour, vec3(0.0f)), f.log2_opacity);
        args.rects.at[first + place] = rect;
        args.depth_keys.at[first + place] = uint(floatBitsToInt(f.depth));
    }
    if (lane() == 0) args.chunk_sizes.at[team()] = uint(visible_count);
}
#endif
#endif

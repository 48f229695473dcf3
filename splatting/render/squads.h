// A fine tile has too few pixels for a warp, so each squad of its lanes takes a part of a batch. The product of
// 1 - alpha over the earlier squads' parts gives it the T to start from, and the squads' colours are added at the end.
// There are two or four squads, and a lane has two pixels.
#ifndef TRINE_SPLATTING_RENDER_SQUADS_H
#define TRINE_SPLATTING_RENDER_SQUADS_H

struct Passage {
    vec2 before, all;  // the products over the squads before this one, and over all
};

FN Passage joined(Passage own, int distance) {
    vec2 other = vec2(warp_shuffle_xor(own.all.x, distance), warp_shuffle_xor(own.all.y, distance));
    vec2 earlier = (warp_lane() & distance) != 0 ? other : vec2(1.0f, 1.0f);
    Passage both = {vec2(own.before.x * earlier.x, own.before.y * earlier.y),
                    vec2(own.all.x * other.x, own.all.y * other.y)};
    return both;
}

FN void blend_in_squads(int first) {
    int left = 0, right = 1;  // GLSL takes no constant index into an array whose size depends on the warp's
    vec2 alphas[GROUP];
    Passage passage = {vec2(1.0f, 1.0f), vec2(1.0f, 1.0f)};
    FOR_OWNED(j, GROUP) {
        vec2 line = line_of(first + j, 0);
        float across = colour_across[warp() * BATCH + first + j].w;
        alphas[j] = vec2(alpha_of(first + j, 0, left, line, across), alpha_of(first + j, 0, right, line, across));
        passage.all.x *= 1.0f - MOST_ALPHA * alphas[j].x;
        passage.all.y *= 1.0f - MOST_ALPHA * alphas[j].y;
    }
    passage = joined(passage, SQUAD_LANES);
    if (SQUADS > 2) passage = joined(passage, 2 * SQUAD_LANES);

    vec2 start = vec2(through[left], through[right]);
    through[left] *= passage.before.x;
    through[right] *= passage.before.y;
    warp_sync();  // or the compiler loads all the colours first, and runs out of registers
    FOR_OWNED(j, GROUP) {
        vec3 colour = vec3(colour_across[warp() * BATCH + first + j]);
        blend_pixel(first + j, left, colour, alphas[j].x);
        blend_pixel(first + j, right, colour, alphas[j].y);
    }
    through[left] = start.x * passage.all.x;
    through[right] = start.y * passage.all.y;
}

FN void merge_with_squad(int k, int distance) {
    red[k] += warp_shuffle_xor(red[k], distance);
    green[k] += warp_shuffle_xor(green[k], distance);
    blue[k] += warp_shuffle_xor(blue[k], distance);
    merge_pixel(k, distance);
}

FN void merge_with_squad(int distance) {
    merge_with_squad(0, distance);
    merge_with_squad(1, distance);
}

FN void merge_squads() {
    if (SQUADS > 1) merge_with_squad(SQUAD_LANES);
    if (SQUADS > 2) merge_with_squad(2 * SQUAD_LANES);
}

#endif

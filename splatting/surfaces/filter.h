// A texture's mean over a pixel's footprint: a few taps along its longer side, from the two levels that fit its
// shorter.
#ifndef TRINE_SPLATTING_SURFACES_FILTER_H
#define TRINE_SPLATTING_SURFACES_FILTER_H

CONST float MOST_TAPS = 4.0f;

// A point of a face, and how it moves with a step to the right and a step down in the image.
struct TexturePatch {
    int face;
    vec2 at, across, down;
};

FN int wrapped(float texel, int size, bool repeats) {
    float side = float(size);
    return clamp(int(repeats ? texel - side * floor((texel + 0.5f) / side) : texel), 0, size - 1);
}

FN vec4 bilinear(MipLevel level, float u, float v, bool repeats) {
    float x = u * float(level.width) - 0.5f, y = v * float(level.height) - 0.5f;
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    FOR_OWNED(k, 4) {
        float column = floor(x) + float(k & 1), row = floor(y) + float(k >> 1);
        int texel = wrapped(row, level.height, repeats) * level.width + wrapped(column, level.width, repeats);
        sum = sum + (1.0f - abs(x - column)) * (1.0f - abs(y - row)) *
                        unpack_rgba(args.scene.texels.at[level.first_texel + texel]);
    }
    return sum;
}

FN float texels_along(vec2 side, MipLevel level) {
    return length(vec3(side.x * float(level.width), side.y * float(level.height), 0.0f));
}

FN vec4 filtered(int texture_index, TexturePatch p) {
    Mipmap map = args.scene.textures.at[texture_index];
    int first = map.first_level + p.face * map.levels_per_face;
    float wide = texels_along(p.across, args.scene.levels.at[first]),
          tall = texels_along(p.down, args.scene.levels.at[first]);
    vec2 longer = wide > tall ? p.across : p.down;
    float span = max(max(wide, tall), 1.0f),
          taps = clamp(floor(span / max(min(wide, tall), 1.0f) + 0.5f), 1.0f, MOST_TAPS);
    float level = clamp(log2(span / taps), 0.0f, float(map.levels - 1));

    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    NO_UNROLL for (int i = 0; i < 2 * int(taps); ++i) {
        float along = (float(i >> 1) + 0.5f) / taps - 0.5f, own = floor(level) + float(i & 1),
              weight = 1.0f - abs(level - own);
        if (!(weight > 0.0f)) continue;
        sum = sum + (weight / taps) * bilinear(args.scene.levels.at[first + int(own)], p.at.x + along * longer.x,
                                               p.at.y + along * longer.y, map.repeats != 0);
    }
    return sum;
}

#endif

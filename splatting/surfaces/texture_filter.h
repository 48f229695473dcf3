// Anisotropic texture filtering: a few trilinear taps along the major axis of a pixel's footprint, from the two mip
// levels that fit its minor axis.
#ifndef TRINE_SPLATTING_SURFACES_TEXTURE_FILTER_H
#define TRINE_SPLATTING_SURFACES_TEXTURE_FILTER_H

#include "splatting/surfaces/cast_args.h"
#include "splatting/surfaces/texture_mapping.h"

CONST float MAX_TAPS = 4.0f;

FN int wrap_texel(float texel, int size, bool repeats) {
    float side = float(size);
    return clamp(int(repeats ? texel - side * floor((texel + 0.5f) / side) : texel), 0, size - 1);
}

FN vec4 bilinear(MipLevel level, float u, float v, bool repeats) {
    float x = u * float(level.width) - 0.5f, y = v * float(level.height) - 0.5f;
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    FOR_OWNED(k, 4) {
        float column = floor(x) + float(k & 1), row = floor(y) + float(k >> 1);
        int texel = wrap_texel(row, level.height, repeats) * level.width + wrap_texel(column, level.width, repeats);
        sum = sum + (1.0f - abs(x - column)) * (1.0f - abs(y - row)) *
                        unpack_rgba(args.scene.texels.at[level.first_texel + texel]);
    }
    return sum;
}

FN float length_in_texels(vec2 duv, MipLevel level) {
    return length(vec3(duv.x * float(level.width), duv.y * float(level.height), 0.0f));
}

FN vec4 filter_texture(int texture_index, TexCoords c) {
    Mipmap map = args.scene.textures.at[texture_index];
    int first = map.first_level + c.face * map.levels_per_face;
    float length_x = length_in_texels(c.duvdx, args.scene.levels.at[first]),
          length_y = length_in_texels(c.duvdy, args.scene.levels.at[first]);
    vec2 major_axis = length_x > length_y ? c.duvdx : c.duvdy;
    float major_length = max(max(length_x, length_y), 1.0f),
          taps = clamp(floor(major_length / max(min(length_x, length_y), 1.0f) + 0.5f), 1.0f, MAX_TAPS);
    float lod = clamp(log2(major_length / taps), 0.0f, float(map.levels - 1));

    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    NO_UNROLL for (int i = 0; i < 2 * int(taps); ++i) {
        float along = (float(i >> 1) + 0.5f) / taps - 0.5f, level = floor(lod) + float(i & 1),
              weight = 1.0f - abs(lod - level);
        if (!(weight > 0.0f)) continue;
        sum = sum + (weight / taps) * bilinear(args.scene.levels.at[first + int(level)], c.uv.x + along * major_axis.x,
                                               c.uv.y + along * major_axis.y, map.repeats != 0);
    }
    return sum;
}

#endif

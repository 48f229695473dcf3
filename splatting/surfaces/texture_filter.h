// Anisotropic texture filtering: a few trilinear taps along the major axis of a pixel's footprint, from the two mip
// levels that fit its minor axis.
#ifndef TRINE_SPLATTING_SURFACES_TEXTURE_FILTER_H
#define TRINE_SPLATTING_SURFACES_TEXTURE_FILTER_H

#include "splatting/surfaces/cast_args.h"
#include "splatting/surfaces/texture_mapping.h"

CONST float MAX_TAPS = 4.0f;

// The two texels about a texture coordinate, along one axis.
struct TexelPair {
    int first, second;
    float weight;  // of the second
};

FN TexelPair texels_about(float u, int size, bool repeats) {
    float x = (repeats ? u - floor(u) : saturate(u)) * float(size) + 0.5f;
    int second = clamp(int(x), 0, size), before = repeats ? size - 1 : 0;
    TexelPair pair = {second > 0 ? second - 1 : before, second < size ? second : size - 1 - before, x - float(second)};
    return pair;
}

FN vec4 along_row(int row_start, TexelPair x) {
    return (1.0f - x.weight) * unpack_rgba(args.scene.texels.at[row_start + x.first]) +
           x.weight * unpack_rgba(args.scene.texels.at[row_start + x.second]);
}

FN vec4 bilinear(MipLevel level, float u, float v, bool repeats) {
    TexelPair x = texels_about(u, level.width, repeats), y = texels_about(v, level.height, repeats);
    return (1.0f - y.weight) * along_row(level.first_texel + y.first * level.width, x) +
           y.weight * along_row(level.first_texel + y.second * level.width, x);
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

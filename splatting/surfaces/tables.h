// Solid surfaces, as kernels read them. Solid number i has stance number i.
#ifndef TRINE_SPLATTING_SURFACES_TABLES_H
#define TRINE_SPLATTING_SURFACES_TABLES_H

#include "splatting/stance.h"

BEGIN_KERNEL_TYPES
CONST int ABSENT = -1;
CONST int SOLID_PLANE = 0, SOLID_ELLIPSOID = 1, SOLID_CAPSULE = 2, SOLID_CYLINDER = 3, SOLID_BOX = 4, SOLID_MESH = 5;

// Each fills the box of these half sizes. A plane's are 0 where it has no end, and only a mesh is off centre.
struct Solid {
    vec3 size;
    int kind;
    vec3 centre;
    int mesh;  // on the device, the link to its hierarchy
};
DECLARE_PTR(Solid, 4)

// A link is the index of two neighbouring boxes, or is negative for a leaf.
CONST int LEAF_BITS = 3, EMPTY_LINK = ~0;
CONST int DEEPEST = 32;  // of any hierarchy

HOST_FN int leaf_link(int first, int count) { return ~(first << LEAF_BITS | count); }
HOST_FN int first_in_leaf(int link) { return ~link >> LEAF_BITS; }
HOST_FN int count_in_leaf(int link) { return ~link & ((1 << LEAF_BITS) - 1); }

// Two corners, as bits. The fourth component of `low` is the link to what is inside.
struct ALIGNED BvhBox {
    uvec4 low, high;
};
DECLARE_PTR(BvhBox, 16)

// A corner, and the sides from it to the other two, which go anticlockwise as seen from outside.
struct ALIGNED Facet {
    vec4 corner, first_side, second_side;
};
DECLARE_PTR(Facet, 16)

struct CornerLook {
    vec3 normal;
    vec2 uv;
};
DECLARE_PTR(CornerLook, 4)

// How a point p in a solid's frame finds its place in a texture.
CONST int MAP_FLAT = 0;     // at offset + scale p, in x and y
CONST int MAP_WRAPPED = 1;  // at scale times its place on the unwrapped primitive
CONST int MAP_CUBE = 2;     // in the direction of scale p
CONST int MAP_CORNERS = 3;  // by the mesh's own coordinates

struct Paint {
    vec3 colour;
    float opacity;
    float emission, specular, shininess;  // the last is an exponent
    float reflectance;                    // of the side that faces along the solid's z
    int texture, mapping;
    vec3 scale;
    vec2 offset;
    int segment;
};
DECLARE_PTR(Paint, 4)

// Each of a face's levels has half the sides of the one before. A cube's faces are +x, -x, +y, -y, +z and -z.
struct Mipmap {
    int first_level, levels;
    int levels_per_face;  // 0 if all faces are alike
    int repeats;          // or else it is a cube
};
DECLARE_PTR(Mipmap, 4)

struct MipLevel {
    int first_texel, width, height;
};
DECLARE_PTR(MipLevel, 4)

// OpenGL's lights. One whose stance is ABSENT stands with the camera.
struct Lamp {
    vec3 ambient, diffuse, specular;
    vec3 attenuation;  // the terms of 1, the distance and its square
    float cutoff_cosine, exponent;
    int stance, directional, casts_shadows;
};
DECLARE_PTR(Lamp, 4)

// An endless plane fades into haze between two distances, and beyond them into the sky.
struct Sky {
    vec3 colour;
    int texture;  // a cube whose y is up, in place of the colour
    vec3 haze;
    float haze_from, haze_to;
};

struct SurfaceTables {
    CONST_PTR(Solid) solids;        // [world, solid_stride]
    CONST_PTR(Paint) paints;        // [solid]
    CONST_PTR(int) planes;          // the solids that are; the others are in the worlds' hierarchies
    CONST_PTR(BvhBox) world_boxes;  // [world, box_count]
    CONST_PTR(BvhBox) mesh_boxes;
    CONST_PTR(Facet) facets;
    CONST_PTR(CornerLook) corners;  // [facet, 3]
    CONST_PTR(Mipmap) textures;
    CONST_PTR(MipLevel) levels;
    CONST_PTR(uint) texels;
    CONST_PTR(Lamp) lamps;
    int solid_stride;  // 0 if all worlds have the same
    int plane_count, lamp_count, box_count;
    int root;  // the link to a world's hierarchy
    Sky sky;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
FN vec3 corner_of(uvec4 bits) {
    return vec3(intBitsToFloat(int(bits.x)), intBitsToFloat(int(bits.y)), intBitsToFloat(int(bits.z)));
}
#endif

#endif

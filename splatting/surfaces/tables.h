// The ray caster's scene, as kernels read it. Instance i has material i and transform i.
#ifndef TRINE_SPLATTING_SURFACES_TABLES_H
#define TRINE_SPLATTING_SURFACES_TABLES_H

#include "compute/kernels/bvh_node.h"
#include "splatting/transform.h"

BEGIN_KERNEL_TYPES
CONST int ABSENT = -1;  // in place of an index
CONST int INSTANCE_PLANE = 0, INSTANCE_ELLIPSOID = 1, INSTANCE_CAPSULE = 2, INSTANCE_CYLINDER = 3, INSTANCE_BOX = 4,
          INSTANCE_MESH = 5, INSTANCE_HIDDEN = 6;

// One use of a primitive shape or of a mesh.
struct Instance {
    vec3 size;  // half sides of its bounding box, in its own frame. A plane's are 0 along an axis where it is infinite
    int kind;
    vec3 centre;  // of that box; zero except for a mesh
    int mesh;     // on the host, the mesh's index; on the device, the root link of its BVH
};
DECLARE_PTR(Instance, 4)

// The first vertex, and the edges from it to the other two. Vertices go anticlockwise as seen from outside.
struct ALIGNED PackedTriangle {
    vec4 vertex, edge1, edge2;
};
DECLARE_PTR(PackedTriangle, 16)

struct VertexAttributes {
    vec3 normal;
    vec2 uv;
};
DECLARE_PTR(VertexAttributes, 4)

// Texture mappings: the texture coordinates of a point p in an instance's frame.
CONST int MAP_PLANAR = 0;     // offset + scale p, in x and y
CONST int MAP_PRIMITIVE = 1;  // scale times the primitive's own parametrisation
CONST int MAP_CUBE = 2;       // a cube map, in the direction of scale p
CONST int MAP_VERTEX_UV = 3;  // interpolated from the mesh's vertices

struct PhongMaterial {
    vec3 colour;
    float opacity;
    float emission, specular, shininess;  // shininess is the specular exponent
    float reflectance;                    // of the side that faces along the instance's +z
    int texture, mapping;
    vec3 scale;  // this and the offset belong to the mapping
    vec2 offset;
    int segment;  // the id that the segmentation image shows
};
DECLARE_PTR(PhongMaterial, 4)

// Each of a face's mip levels has half the sides of the one before. A cube map's faces are +x, -x, +y, -y, +z and -z.
struct Mipmap {
    int first_level, levels;
    int levels_per_face;  // the stride between faces; 0 if all faces share one image
    int repeats;          // 1 to wrap around; 0 to clamp to the edge, as a cube map does
};
DECLARE_PTR(Mipmap, 4)

struct MipLevel {
    int first_texel, width, height;
};
DECLARE_PTR(MipLevel, 4)

// A light of OpenGL's fixed-function pipeline.
struct Light {
    vec3 ambient, diffuse, specular;
    vec3 attenuation;               // constant, linear and quadratic
    float cutoff_cosine, exponent;  // of a spot light
    int transform;                  // its index; ABSENT for a headlight, which has the camera's
    int directional, casts_shadows;
};
DECLARE_PTR(Light, 4)

// An infinite plane fades into the haze's colour between two distances, and beyond them into the sky.
struct Sky {
    vec3 colour;
    int texture;  // a skybox, whose y is up, in place of the colour; or ABSENT
    vec3 haze;
    float haze_from, haze_to;
};

// The BVH has two levels: each world has a top-level tree over its instances, and each mesh a bottom-level one.
struct SurfaceTables {
    CONST_PTR(Instance) instances;       // [world, instance_stride]
    CONST_PTR(PhongMaterial) materials;  // [world, material_stride]
    CONST_PTR(int) planes;               // the instances that are planes, which are not in the top-level BVH
    CONST_PTR(BvhNode) top_nodes;        // [world, top_node_count]
    CONST_PTR(BvhNode) mesh_nodes;
    CONST_PTR(PackedTriangle) triangles;
    CONST_PTR(VertexAttributes) vertices;  // [triangle, 3]
    CONST_PTR(Mipmap) textures;
    CONST_PTR(MipLevel) levels;
    CONST_PTR(uint) texels;
    CONST_PTR(Light) lights;                             // [world, light_stride]
    int instance_stride, material_stride, light_stride;  // each is 0 if all worlds share that table
    int plane_count, light_count, top_node_count;
    int top_root;  // the root link of the top-level BVH
    Sky sky;
};
END_KERNEL_TYPES

#endif

#include "engine/scene/meshes.h"

#include <cmath>

namespace trine::engine {
namespace {

using kernel::vec3;
using physics::Array, physics::ModelArrays;
using splatting::Triangle;

constexpr float crease_cosine = 0.8f;  // a vertex whose normal is further from its face's is on a sharp edge

vec3 unit(vec3 v) { return dot(v, v) > 0 ? v / std::sqrt(dot(v, v)) : v; }

void sharpen_creases(Triangle& triangle) {
    const auto& [a, b, c] = triangle.vertices;
    const vec3 face = unit(cross(unit(b - a), unit(c - a)));
    for (kernel::VertexAttributes& vertex : triangle.attributes) {
        if (dot(vertex.normal, face) < crease_cosine) vertex.normal = face;
    }
}

class Terrain {
public:
    Terrain(const ModelArrays& m, int field)
        : columns(m["hfield_ncol"].integer(field)),
          rows(m["hfield_nrow"].integer(field)),
          base(m["hfield_size"].real(field, 3)),
          size_(m["hfield_size"].vector(field)),
          heights_(&m["hfield_data"].values.at(m["hfield_adr"].integer(field))) {}

    [[nodiscard]] vec3 point(int column, int row) const {
        const int c = std::clamp(column, 0, columns - 1), r = std::clamp(row, 0, rows - 1);
        return size_ * vec3(2 * float(c) / float(columns - 1) - 1, 2 * float(r) / float(rows - 1) - 1,
                            float(heights_[r * columns + c]));
    }

    [[nodiscard]] kernel::VertexAttributes vertex(int c, int r) const {
        return {unit(cross(point(c + 1, r) - point(c - 1, r), point(c, r + 1) - point(c, r - 1))), {0, 0}};
    }

    int columns, rows;
    float base;

private:
    vec3 size_;
    const double* heights_;
};

void add_flat_quad(vec3 a, vec3 b, vec3 c, vec3 d, std::vector<Triangle>& triangles) {
    sharpen_creases(triangles.emplace_back(Triangle{{a, b, c}}));
    sharpen_creases(triangles.emplace_back(Triangle{{a, c, d}}));
}

void add_sides_and_base(const Terrain& terrain, std::vector<Triangle>& triangles) {
    const int right = terrain.columns - 1, top = terrain.rows - 1;
    const auto under = [&](int c, int r) { return vec3(terrain.point(c, r).x, terrain.point(c, r).y, -terrain.base); };
    int c = 0, r = 0;
    for (const auto& [dc, dr] : {std::pair(1, 0), {0, 1}, {-1, 0}, {0, -1}}) {
        for (int steps = dc != 0 ? right : top; steps > 0; --steps, c += dc, r += dr) {
            add_flat_quad(under(c, r), under(c + dc, r + dr), terrain.point(c + dc, r + dr), terrain.point(c, r),
                          triangles);
        }
    }
    add_flat_quad(under(0, 0), under(0, top), under(right, top), under(right, 0), triangles);
}

}  // namespace

std::vector<Triangle> triangles_of_mesh(const ModelArrays& m, int mesh) {
    const Array &vertices = m["mesh_vert"], &normals = m["mesh_normal"], &uvs = m["mesh_texcoord"];
    const Array &faces = m["mesh_face"], &face_normals = m["mesh_facenormal"], &face_uvs = m["mesh_facetexcoord"];
    const int first_face = m["mesh_faceadr"].integer(mesh), first_vertex = m["mesh_vertadr"].integer(mesh);
    const int first_normal = m["mesh_normaladr"].integer(mesh), first_uv = m["mesh_texcoordadr"].integer(mesh);

    std::vector<Triangle> triangles(m["mesh_facenum"].integer(mesh));
    for (int face = first_face; Triangle & triangle : triangles) {
        for (int i = 0; i < 3; ++i) {
            triangle.vertices[i] = vertices.vector(first_vertex + faces.integer(face, i));
            triangle.attributes[i].normal = normals.vector(first_normal + face_normals.integer(face, i));
            if (first_uv < 0) continue;
            const int uv = first_uv + face_uvs.integer(face, i);
            triangle.attributes[i].uv = {uvs.real(uv, 0), uvs.real(uv, 1)};
        }
        sharpen_creases(triangle);
        ++face;
    }
    return triangles;
}

std::vector<Triangle> triangles_of_terrain(const ModelArrays& m, int field) {
    const Terrain terrain(m, field);
    std::vector<Triangle> triangles;
    for (int r = 0; r + 1 < terrain.rows; ++r) {
        for (int c = 0; c + 1 < terrain.columns; ++c) {
            const auto add = [&](int c1, int r1, int c2, int r2) {
                triangles.push_back({{terrain.point(c, r), terrain.point(c1, r1), terrain.point(c2, r2)},
                                     {terrain.vertex(c, r), terrain.vertex(c1, r1), terrain.vertex(c2, r2)}});
            };
            add(c + 1, r, c + 1, r + 1);
            add(c + 1, r + 1, c, r + 1);
        }
    }
    add_sides_and_base(terrain, triangles);
    return triangles;
}

}  // namespace trine::engine

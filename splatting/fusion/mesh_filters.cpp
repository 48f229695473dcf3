#include "splatting/fusion/mesh_filters.h"

#include <numeric>

namespace trine::splatting {
namespace {

/// For each vertex, one vertex that stands for its component, by union-find.
std::vector<int> components_of(const ColliderMesh& mesh) {
    std::vector<int> parents(mesh.vertices.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](int vertex) {
        while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
        return vertex;
    };
    for (const auto& triangle : mesh.triangles) {
        const int root = root_of(triangle[0]);
        for (const int vertex : triangle) parents[root_of(vertex)] = root;
    }
    for (int vertex = 0; vertex < std::ssize(parents); ++vertex) parents[vertex] = root_of(vertex);
    return parents;
}

/// Gives each vertex the mean of the values at the corners of its triangles.
std::vector<Eigen::Vector3f> averaged(const ColliderMesh& mesh, const std::vector<Eigen::Vector3f>& values) {
    std::vector<Eigen::Vector4f> sums(values.size(), Eigen::Vector4f::Zero());
    for (const auto& [a, b, c] : mesh.triangles) {
        const Eigen::Vector3f mean = (values[a] + values[b] + values[c]) / 3;
        for (const int vertex : {a, b, c}) sums[vertex] += mean.homogeneous();
    }
    std::vector<Eigen::Vector3f> means(values.size());
    std::ranges::transform(sums, means.begin(), [](const Eigen::Vector4f& sum) { return sum.hnormalized().eval(); });
    return means;
}

/// By normals that are averaged over a few voxels, so that a small bump counts with the ground around it.
std::vector<bool> vertices_facing_up(const ColliderMesh& mesh) {
    constexpr float min_cosine = 0.94f;
    constexpr int rounds = 8;
    std::vector<Eigen::Vector3f> normals(mesh.vertices.size(), Eigen::Vector3f::Zero());
    for (const auto& [a, b, c] : mesh.triangles) {
        const Eigen::Vector3f area = (mesh.vertices[b] - mesh.vertices[a]).cross(mesh.vertices[c] - mesh.vertices[a]);
        for (const int vertex : {a, b, c}) normals[vertex] += area;
    }
    for (int round = 0; round < rounds; ++round) normals = averaged(mesh, normals);
    std::vector<bool> faces_up(normals.size());
    for (std::size_t i = 0; i < normals.size(); ++i) faces_up[i] = normals[i].z() > min_cosine * normals[i].norm();
    return faces_up;
}

}  // namespace

void remove_floaters(ColliderMesh& mesh, int min_triangles) {
    constexpr int small_part = 50;
    const std::vector<int> components = components_of(mesh);
    std::vector<int> sizes(components.size()), renumbered(components.size());
    for (const auto& triangle : mesh.triangles) ++sizes[components[triangle[0]]];
    const int fewest = std::min(min_triangles, int(mesh.triangles.size()) / small_part + 1);
    const auto stays = [&](int vertex) { return sizes[components[vertex]] >= fewest; };

    ColliderMesh kept;
    for (int vertex = 0; vertex < std::ssize(components); ++vertex) {
        renumbered[vertex] = int(kept.vertices.size());
        if (stays(vertex)) kept.vertices.push_back(mesh.vertices[vertex]);
    }
    for (const auto& [a, b, c] : mesh.triangles) {
        if (stays(a)) kept.triangles.push_back({renumbered[a], renumbered[b], renumbered[c]});
    }
    mesh = std::move(kept);
}

// Whole vertices are averaged, so that they stay on a slope.
void smooth_ground(ColliderMesh& mesh, int rounds) {
    const std::vector<bool> faces_up = vertices_facing_up(mesh);
    for (int round = 0; round < rounds; ++round) {
        const std::vector<Eigen::Vector3f> means = averaged(mesh, mesh.vertices);
        for (std::size_t i = 0; i < means.size(); ++i) {
            if (faces_up[i]) mesh.vertices[i] = means[i];
        }
    }
}

}  // namespace trine::splatting

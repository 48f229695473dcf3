#include "splatting/formats/gltf_scene.h"

#include <Eigen/SVD>
#include "splatting/arrays.h"

namespace trine::splatting::gltf {
namespace {

using Eigen::Matrix3d;

Eigen::Affine3d local_transform(const Json& node) {
    if (node.contains("matrix")) {
        const Eigen::Matrix4f columns(numbers_member(node, "matrix", 16).data());
        return Eigen::Affine3d(columns.topRows<3>().cast<double>());
    }
    const auto vector = [&](const char* key) -> Eigen::Vector3d {
        return Eigen::Vector3f(numbers_member(node, key, 3).data()).cast<double>();
    };
    Eigen::Affine3d map = Eigen::Affine3d::Identity();
    if (node.contains("translation")) map.translate(vector("translation"));
    if (node.contains("rotation")) {
        map.rotate(Eigen::Quaternionf(numbers_member(node, "rotation", 4).data()).cast<double>().normalized());
    }
    if (node.contains("scale")) map.scale(vector("scale"));
    return map;
}

// A splat is the image of a unit ball under Q S. Stretched by P it is that under P Q S = U D V^T, and V^T leaves the
// ball as it is: U is the new rotation, and D holds the new scales.
void stretch(const Matrix3d& by, Splats& splats) {
    for_each_index(splats.size(), [&](std::size_t i) {
        if (!is_valid(splats, i)) return;
        const Matrix3d axes = splats.rotations[i].cast<double>().normalized().toRotationMatrix();
        const Eigen::JacobiSVD<Matrix3d> svd(by * axes * splats.scales[i].cast<double>().asDiagonal(),
                                             Eigen::ComputeFullU);
        splats.means[i] = (by * splats.means[i].cast<double>()).cast<float>();
        splats.scales[i] = svd.singularValues().cast<float>();
        splats.rotations[i] = Eigen::Quaterniond(svd.matrixU() * svd.matrixU().determinant()).cast<float>();
    });
}

}  // namespace

std::vector<Instance> instances(const Document& document) {
    const Json& json = document.json();
    std::vector<Instance> found;
    if (optional_list(json, "scenes").empty()) {
        for (std::size_t mesh = 0; mesh < optional_list(json, "meshes").size(); ++mesh) {
            found.push_back({mesh, Eigen::Affine3d::Identity()});
        }
        return found;
    }
    std::vector<std::pair<std::size_t, Eigen::Affine3d>> waiting;  // a node, and where its parent stands
    const auto add = [&](const Json& parent, const char* key, const Eigen::Affine3d& to_world) {
        const Json& children = optional_list(parent, key);
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            waiting.emplace_back(as_count(*child, key), to_world);
    };
    add(document.entry("scenes", count_member(json, "scene", 0)), "nodes", Eigen::Affine3d::Identity());
    std::vector<bool> seen(optional_list(json, "nodes").size());
    while (!waiting.empty()) {
        const auto [index, parent_to_world] = waiting.back();
        waiting.pop_back();
        const Json& node = document.entry("nodes", index);
        if (seen[index]) throw input_error("node {} has two parents, or is its own ancestor", index);
        seen[index] = true;
        const Eigen::Affine3d to_world = parent_to_world * local_transform(node);
        if (!to_world.matrix().cast<float>().allFinite()) {
            throw input_error("node {} has a transform that is not finite", index);
        }
        if (node.contains("mesh")) found.push_back({count_member(node, "mesh"), to_world});
        add(node, "children", to_world);
    }
    return found;
}

// By the polar decomposition, the linear part is a rotation after a stretch, once any mirroring is taken out.
void apply(const Eigen::Affine3d& map, Splats& splats) {
    constexpr double uniform_enough = 1e-5;
    if (map.matrix().isIdentity(0)) return;
    Eigen::Affine3d proper = map;
    if (map.linear().determinant() < 0) {
        flip(splats, {-1, 1, 1});
        proper.linear().col(0) *= -1;
    }
    Matrix3d rotation, scaling;
    proper.computeRotationScaling(&rotation, &scaling);
    Placement placement{map.translation().cast<float>(), Eigen::Quaterniond(rotation).cast<float>(),
                        float(scaling.trace() / 3)};
    if (!std::isnormal(placement.scale) || !(scaling / placement.scale).isIdentity(uniform_enough)) {
        stretch(scaling, splats);
        placement.scale = 1;
    }
    transform(splats, placement);
}

}  // namespace trine::splatting::gltf

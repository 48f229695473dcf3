#include "engine/robots/overview.h"

#include "engine/scene/appearance.h"
#include "physics/eigen.h"
#include "splatting/cameras/orbit.h"

namespace trine::engine {
namespace {

using physics::ModelArrays;
using Trees = std::map<int, std::vector<int>>;

constexpr double room_to_move = 2;      // times the size of a geom that is followed
constexpr double azimuth_along_y = 90;  // MuJoCo's, in degrees; an orbit begins there

/// The geoms that are drawn, by the root of their tree. Those of the world itself count only if there are no others.
Trees geoms_by_root(const ModelArrays& m, const Look& look) {
    Trees trees;
    for (const int geom : visible_geoms(m, look))
        trees[m["body_rootid"].integer(m["geom_bodyid"].integer(geom))].push_back(geom);
    if (trees.size() > 1) trees.erase(0);
    return trees;
}

class Framing {
public:
    Framing(const ModelArrays& m, physics::Worlds& world) : m_(m) {
        world.sense();
        xpos_ = world.read(Field::xpos);
        xquat_ = world.read(Field::xquat);
    }

    void add_geoms(std::span<const int> geoms, double room) {
        for (const int geom : geoms) {
            subject_.push_back(
                {pose_of(m_["geom_bodyid"].integer(geom)) * physics::to_eigen(m_["geom_pos"].vector(geom)),
                 room * m_["geom_rbound"](geom), 1});
        }
    }

    void add_splats(const BodySplats& set) {
        const auto& [position, rotation, scale] = set.placement;
        const Eigen::Isometry3d body = pose_of(id_of(m_, "body", set.body));
        for (const splatting::Speck& speck : splatting::subject_of(set.splats)) {
            const Eigen::Vector3d placed = position.cast<double>() + scale * (rotation.cast<double>() * speck.position);
            subject_.push_back({body * placed, scale * speck.radius, speck.weight});
        }
    }

    Overview cameras_on(int body, const OrbitOptions& options) {
        const splatting::Orbit path =
            splatting::orbit_around(subject_, options, m_["vis.global.azimuth"]() - azimuth_along_y);
        Overview overview{.distance = path.distance};
        for (Camera camera : path.cameras) {
            camera.position -= pose_of(body).translation().cast<float>();
            overview.cameras.push_back({camera, m_.label("body", body), false});
        }
        return overview;
    }

private:
    [[nodiscard]] Eigen::Isometry3d pose_of(int body) const {
        const float* q = &xquat_[4 * body];
        return Eigen::Translation3d(Eigen::Vector3f(&xpos_[3 * body]).cast<double>()) *
               Eigen::Quaterniond(q[0], q[1], q[2], q[3]);
    }

    const ModelArrays& m_;
    std::vector<float> xpos_, xquat_;
    splatting::Subject subject_;
};

}  // namespace

Overview orbit(const ModelArrays& m, const Scenery& scenery, physics::Worlds& world, const OrbitOptions& options) {
    const Trees trees = geoms_by_root(m, scenery.look);
    Framing framing(m, world);
    for (const auto& tree : trees) framing.add_geoms(tree.second, 1);
    if (trees.empty() || trees.contains(0)) {
        for (const BodySplats& set : scenery.splats) framing.add_splats(set);
    }
    return framing.cameras_on(0, options);
}

Overview follow(const ModelArrays& m, const Scenery& scenery, physics::Worlds& world, OrbitOptions options) {
    const Trees trees = geoms_by_root(m, scenery.look);
    std::size_t geoms = 0;
    for (const auto& tree : trees) geoms += tree.second.size();
    const auto robot = std::ranges::find_if(
        trees, [&](const auto& tree) { return 2 * tree.second.size() > geoms && m["body_dofnum"](tree.first) > 0; });

    Framing framing(m, world);
    for (const auto& [root, own] : trees) {
        if (robot == trees.end() || robot->first == root) framing.add_geoms(own, room_to_move);
    }
    options.frames = 1;
    return framing.cameras_on(robot == trees.end() ? 0 : robot->first, options);
}

}  // namespace trine::engine

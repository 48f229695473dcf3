#include "engine/robots/overview.h"

#include "engine/scene/appearance.h"
#include "physics/eigen.h"
#include "splatting/cameras/orbit.h"

namespace trine::engine {
namespace {

using physics::ModelArrays;
using Trees = std::map<int, std::vector<int>>;

constexpr int free_dofs = 6;
constexpr double room_to_move = 2;      // margin, as a multiple of a tracked geom's radius
constexpr double azimuth_along_y = 90;  // MuJoCo's, in degrees; an orbit begins there

/// The visible geoms, by the root body of their tree. The world body's count only if there are no others.
Trees geoms_by_root(const ModelArrays& m, const Look& look) {
    Trees trees;
    for (const int geom : visible_geoms(m, look))
        trees[m["body_rootid"].integer(m["geom_bodyid"].integer(geom))].push_back(geom);
    if (trees.size() > 1) trees.erase(0);
    return trees;
}

/// A free body may fall for ever, or be thrown far away.
bool is_free_body(const ModelArrays& m, int root) { return m["body_dofnum"](root) == free_dofs; }

Eigen::Isometry3d pose_of(const BodyPoses& poses, int body) {
    const float* q = &poses.xquat[4 * body];
    return Eigen::Translation3d(Eigen::Vector3f(&poses.xpos[3 * body]).cast<double>()) *
           Eigen::Quaterniond(q[0], q[1], q[2], q[3]);
}

/// Collects the spheres that must be in view, for cameras that translate with one body and do not rotate with it.
class Framing {
public:
    Framing(const ModelArrays& m, int tracked_body) : m_(m), tracked_body_(tracked_body) {}

    void add_geoms(const BodyPoses& poses, std::span<const int> geoms, double room) {
        for (const int geom : geoms) {
            const Eigen::Isometry3d body = relative_pose(poses, m_["geom_bodyid"].integer(geom));
            subject_.push_back(
                {body * physics::to_eigen(m_["geom_pos"].vector(geom)), room * m_["geom_rbound"](geom), 1});
        }
    }

    void add_splats(const BodyPoses& poses, const BodySplats& set) {
        const auto& [position, rotation, scale] = set.placement;
        const Eigen::Isometry3d body = relative_pose(poses, id_of(m_, "body", set.body));
        for (const splatting::SplatSample& sample : splatting::subject_of(set.splats)) {
            const Eigen::Vector3d placed =
                position.cast<double>() + scale * (rotation.cast<double>() * sample.position);
            subject_.push_back({body * placed, scale * sample.radius, sample.weight});
        }
    }

    [[nodiscard]] Overview cameras(const OrbitOptions& options) const {
        const splatting::Orbit path =
            splatting::orbit_around(subject_, options, m_["vis.global.azimuth"]() - azimuth_along_y);
        Overview overview{.distance = path.distance};
        for (const Camera& camera : path.cameras)
            overview.cameras.push_back({camera, m_.label("body", tracked_body_), false});
        return overview;
    }

private:
    [[nodiscard]] Eigen::Isometry3d relative_pose(const BodyPoses& poses, int body) const {
        return Eigen::Translation3d(-pose_of(poses, tracked_body_).translation()) * pose_of(poses, body);
    }

    const ModelArrays& m_;
    int tracked_body_;
    splatting::Subject subject_;
};

}  // namespace

BodyPoses poses_of(physics::Worlds& world) {
    world.forward();
    return {world.read(Field::xpos), world.read(Field::xquat)};
}

Overview orbit(const ModelArrays& m, const Scenery& scenery, const BodyPoses& poses, const OrbitOptions& options) {
    const Trees trees = geoms_by_root(m, scenery.look);
    Framing framing(m, 0);
    for (const auto& tree : trees) framing.add_geoms(poses, tree.second, 1);
    if (trees.empty() || trees.contains(0)) {
        for (const BodySplats& set : scenery.splats) framing.add_splats(poses, set);
    }
    return framing.cameras(options);
}

Overview follow(const ModelArrays& m, const Scenery& scenery, std::span<const BodyPoses> sampled_poses,
                OrbitOptions options) {
    const Trees trees = geoms_by_root(m, scenery.look);
    std::size_t geoms = 0;
    for (const auto& tree : trees) geoms += tree.second.size();
    const auto robot = std::ranges::find_if(
        trees, [&](const auto& tree) { return 2 * tree.second.size() > geoms && m["body_dofnum"](tree.first) > 0; });
    const int tracked_body = robot == trees.end() ? 0 : robot->first;

    Framing framing(m, tracked_body);
    for (const auto& [root, own] : trees) {
        if (tracked_body != 0 && root != tracked_body) continue;
        const bool may_leave = root != tracked_body && is_free_body(m, root);
        for (const BodyPoses& poses : may_leave ? sampled_poses.first(1) : sampled_poses)
            framing.add_geoms(poses, own, room_to_move);
    }
    options.frames = 1;
    return framing.cameras(options);
}

}  // namespace trine::engine

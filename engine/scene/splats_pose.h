// The keys of a scene's [splats.NAME] that place and crop the splats.
#pragma once

#include "foundation/text/table_reader.h"
#include "trine/splats.h"

namespace trine::engine {

/// It is in doubles, since a capture may be in UTM coordinates.
struct SplatsPose {
    Eigen::Vector3d position = Eigen::Vector3d::Zero();
    Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
    double scale = 1;
    std::optional<Eigen::AlignedBox3d> crop;  ///< in the body's frame

    /// Takes the capture's coordinates to the body's.
    [[nodiscard]] Eigen::Affine3d transform() const {
        return Eigen::Translation3d(position) * rotation * Eigen::Scaling(scale);
    }
    /// Of the means of splats that have that origin.
    [[nodiscard]] Placement placement(const Eigen::Vector3d& origin) const {
        return {(transform() * origin).cast<float>(), rotation.cast<float>(), float(scale)};
    }
};

SplatsPose read_pose(TableReader& table);

/// The pose of that set, in a scene's text.
SplatsPose pose_in(const std::string& scene, const std::string& name);
/// The text with another pose for that set. Comments and all other keys stay.
std::string with_pose(std::string scene, const std::string& name, const SplatsPose& pose);

}  // namespace trine::engine

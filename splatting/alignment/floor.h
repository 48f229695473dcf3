// Finds a capture's floor, and so which way is up.
#pragma once

#include <optional>

#include "splatting/cameras/subject.h"

namespace trine::splatting {

struct Floor {
    Eigen::Vector3d up;     ///< of unit length
    double level = 0;       ///< of its points, along `up`
    double share = 0;       ///< of the subject's area that lies in it
    double confidence = 0;  ///< from 0 to 1: how far it is ahead of any floor with another up, and how large it is

    [[nodiscard]] bool is_sure() const { return confidence >= 0.5; }
};

/// Empty if the subject has too few splats to tell. With `known_up`, only planes that roughly face that way compete.
std::optional<Floor> find_floor(const Subject& subject, const std::optional<Eigen::Vector3d>& known_up = {});

/// For a first camera: the floor's up if that is sure, snapped to an axis that is near; or else -y, as most files have.
Eigen::Vector3f guess_up(const Subject& subject);

}  // namespace trine::splatting

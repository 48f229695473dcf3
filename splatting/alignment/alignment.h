// Places a raw capture in a robot's world: z up, in metres, with the floor at z = 0 and free space at the origin.
#pragma once

#include "splatting/alignment/floor.h"

namespace trine::splatting {

/// One length of the capture, in metres.
struct KnownLength {
    enum class Of { height, width, segment };

    Of of = Of::height;  ///< from the floor to the top; across the floor, at its widest; or between two points
    double metres = 1;
    Eigen::Vector3d from = Eigen::Vector3d::Zero(), to = Eigen::Vector3d::Zero();
};

struct Alignment {
    Floor floor;  ///< in the capture's own frame
    double scale = 1;
    Eigen::Quaterniond rotation;
    Eigen::Vector3d position;
    double height = 0, width = 0;  ///< m
    double clearance = 0;          ///< m: the radius of free floor about the origin
    double free_run = 0;           ///< m: how far that floor goes on along x, which is the way where it goes farthest
};

/// Without a length, the capture is taken to be in metres. Throws InputError if it has no floor.
Alignment align(const Splats& splats, const std::optional<KnownLength>& length,
                const std::optional<Eigen::Vector3d>& known_up = {});

}  // namespace trine::splatting

// Downloads the part of a grid array that lies in the box.
#pragma once

#include "particles/pic/device_arrays.h"
#include "particles/pic/sources.h"
#include "trine/plasma.h"

namespace trine::particles {

/// Which part to read, and where it is.
struct BoxRegion {
    const Mesh& mesh;
    double window_offset;              ///< how far the box has moved along x
    std::optional<double> z_fraction;  ///< if given, of a 3D grid only the plane at that fraction of its length in z
};

/// `component` gives the staggering, and `unit` the size of a stored 1. An empty array reads as zeros.
PlasmaField read_box(Queue& queue, const BoxRegion& region, int component, const RealArray& stored, double unit);
/// The current is not shifted with a moving window, so it may have a `pending_shift` of one cell.
PlasmaField read_box(Queue& queue, const BoxRegion& region, int component, const FixedPointGrid& stored, double unit,
                     int pending_shift = 0);
/// From values on just the box's nodes.
PlasmaField node_field(const BoxRegion& region, std::span<const double> values, double unit);

}  // namespace trine::particles

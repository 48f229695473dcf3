// Marker loading: the initial markers and the background, in the layout of kernels/push_arguments.h.
#pragma once

#include "particles/gyro/kernels/push_arguments.h"
#include "particles/tokamak/deck.h"

namespace trine::tokamak {

struct MarkerTable {
    std::vector<float> values;

    float& operator()(int row, int marker) {
        constexpr std::size_t width = kernel::MARKERS_PER_BLOCK;
        return values[(marker / width * kernel::MARKER_ROWS + row) * width + marker % width];
    }
};

/// Markers are in order of radius, so that neighbours in memory are near in space.
struct LoadedMarkers {
    MarkerTable markers;
    double weight_unit = 1;  ///< the physical value of a stored weight of 1
};

/// Throws InputError if the weights are all zero.
LoadedMarkers load_markers(const Deck& deck, int n);

/// The background Maxwellian f0, as a table over the flux.
std::vector<kernel::vec4> tabulate_background(const Deck& deck);

}  // namespace trine::tokamak

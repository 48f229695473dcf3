// The markers at the start of a run, in the form that kernels/push.h takes.
#pragma once

#include "particles/gyro/kernels/push.h"
#include "particles/tokamak/deck.h"

namespace trine::tokamak {

struct MarkerTable {
    std::vector<float> values;

    float& operator()(int row, int marker) {
        constexpr std::size_t width = kernel::MARKERS_PER_ROUND;
        return values[(marker / width * kernel::MARKER_ROWS + row) * width + marker % width];
    }
};

/// From the inside out, so that neighbours in memory are near in radius.
struct Load {
    MarkerTable markers;
    double weight_unit = 1;  ///< the true size of a weight of 1
};

/// Throws InputError if the weights are all zero.
Load load_markers(const Deck& deck, int n);

/// The Maxwellian that the markers move in.
std::vector<kernel::vec4> tabulate_background(const Deck& deck);

}  // namespace trine::tokamak

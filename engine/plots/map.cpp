#include "engine/plots/map.h"

#include <algorithm>
#include <cmath>

namespace trine::plots {
namespace {

/// The cells along one axis that make up a pixel.
struct Footprint {
    int first = 0;
    std::vector<double> weights;
};

/// A tent filter, two cells or two pixels wide, whichever is more. It clamps to the map's edge.
std::vector<Footprint> footprints(const Range& shown, int pixels, const Range& covered, int cells) {
    const double cell = covered.size() / cells, pixel = shown.size() / pixels, radius = std::max(1.0, pixel / cell);
    std::vector<Footprint> all(pixels);
    for (int i = 0; i < pixels; ++i) {
        const double centre =
            std::clamp((shown.lower + (i + 0.5) * pixel - covered.lower) / cell - 0.5, 0.0, cells - 1.0);
        Footprint& footprint = all[i];
        footprint.first = std::max(0, int(std::floor(centre - radius)) + 1);
        double sum = 0;
        for (int j = footprint.first; j < cells && j < centre + radius; ++j)
            sum += footprint.weights.emplace_back(radius - std::abs(j - centre));
        for (double& weight : footprint.weights) weight /= sum;
    }
    return all;
}

}  // namespace

void paint_map(const Plot& plot, const Box& frame, Canvas& canvas) {
    const Map& map = *plot.map;
    const std::vector<Footprint> across = footprints(plot.x.range, frame.width(), map.x, map.columns);
    const std::vector<Footprint> up = footprints(plot.y.range, frame.height(), map.y, map.rows);
    std::vector<double> row;
    for (int y = 0; y < frame.height(); ++y) {
        row.assign(map.columns, 0);
        for (std::size_t j = 0; j < up[y].weights.size(); ++j) {
            const double* cells = &map.values[(up[y].first + j) * map.columns];
            for (int i = 0; i < map.columns; ++i) row[i] += up[y].weights[j] * cells[i];
        }
        for (int x = 0; x < frame.width(); ++x) {
            double value = 0;
            for (std::size_t i = 0; i < across[x].weights.size(); ++i)
                value += across[x].weights[i] * row[across[x].first + i];
            if (std::isnan(value)) continue;
            canvas.blend(frame.left + x, frame.bottom - 1 - y, colour_of(map.colours, map.scale.share(value)));
        }
    }
}

}  // namespace trine::plots

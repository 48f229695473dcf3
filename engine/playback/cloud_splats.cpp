#include "engine/playback/cloud_splats.h"

#include <algorithm>
#include <cmath>

#include "splatting/formats/encodings.h"

namespace trine::engine {

using Eigen::Vector3f;
using plots::Colour;

void add_splat(Splats& splats, const Vector3f& mean, const Vector3f& scales, const Colour& colour, float opacity,
               const Eigen::Quaternionf& rotation) {
    splats.means.push_back(mean);
    splats.scales.push_back(scales);
    splats.rotations.push_back(rotation);
    splats.opacities.push_back(opacity);
    splats.harmonics.push_back(splatting::harmonic_from_colour(Vector3f(colour.data())));
}

plots::Colour category_colour(std::size_t index) { return plots::for_dark_background(plots::line_colour(index)); }

plots::Colour magnitude_colour(double fraction) {
    constexpr double darkest = 0.25;  // that is visible on the dark background
    return plots::colour_of(plots::ColourMap::sequential, std::lerp(darkest, 1, std::clamp(fraction, 0.0, 1.0)));
}

}  // namespace trine::engine

// What a scene is of: its splats without the floaters and the far background.
#pragma once

#include <functional>

#include "trine/splats.h"

namespace trine::splatting {

/// One of a sample of the splats. In doubles, so that no unit of length overflows a square.
struct Speck {
    Eigen::Vector3d position;
    double radius = 0;
    double weight = 0;  ///< the opacity of all the splats that it stands for
};

/// Subjects may be joined end to end.
using Subject = std::vector<Speck>;

Subject subject_of(const Splats& splats);

/// The least value that `share` of the weight does not exceed. The subject must not be empty.
double quantile(const Subject& subject, double share, const std::function<double(const Speck&)>& value);

}  // namespace trine::splatting

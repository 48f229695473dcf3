// A scene's subject: a sample of its splats, without the floaters and the far background.
#pragma once

#include <functional>

#include "trine/splats.h"

namespace trine::splatting {

/// A sampled splat. It is in doubles, so that squared lengths overflow in no unit.
struct SplatSample {
    Eigen::Vector3d position;
    double radius = 0;
    double weight = 0;  ///< the summed opacity of the splats that it stands for
};

/// Subjects may be concatenated.
using Subject = std::vector<SplatSample>;

Subject subject_of(const Splats& splats);

/// A weighted quantile: the least value that `share` of the weight does not exceed. The subject must not be empty.
double quantile(const Subject& subject, double share, const std::function<double(const SplatSample&)>& value);

}  // namespace trine::splatting

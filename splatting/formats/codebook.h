// Vector quantisation, by bisecting k-means.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace trine::splatting {

struct Codebook {
    Eigen::MatrixXf centroids;  ///< a column for each
    std::vector<int> labels;    ///< each vector's centroid
};

/// At most `size` centroids for the columns of `vectors`, which must be finite.
Codebook make_codebook(const Eigen::Ref<const Eigen::MatrixXf>& vectors, int size);

}  // namespace trine::splatting

// What the two kinds of splat PLY share.
#pragma once

#include <Eigen/Core>

#include "splatting/formats/ply_rows.h"
#include "trine/splat_files.h"

namespace trine::splatting {

SplatFile read_compressed_ply(PlyRows& rows, const PlyElement& vertex);

/// The lines before the first element.
std::string ply_opening(const Splats& splats);
std::string ply_element(std::string_view name, std::size_t count, std::string_view type,
                        const std::vector<std::string>& properties);
constexpr std::string_view ply_closing = "end_header\n";

inline Eigen::Vector3f three_values(const double* values) { return Eigen::Vector3d(values).cast<float>(); }

/// Which f_rest property holds a channel of coefficient `n`, from 1. All of red come first.
constexpr std::size_t rest_index(std::size_t rest_count, int channel, std::size_t n) {
    return channel * (rest_count / 3) + n - 1;
}

}  // namespace trine::splatting

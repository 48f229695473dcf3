// What the plain and the compressed splat PLY share.
#pragma once

#include <Eigen/Core>

#include "splatting/formats/ply_rows.h"
#include "trine/splat_files.h"

namespace trine::splatting {

/// Throws InputError if there are none.
const PlyElement& vertices_of(const PlyRows& rows);
bool is_antialiased(const PlyHeader& header);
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

/// From the values of f_dc and f_rest.
inline void take_harmonics(const double* first, const double* rest, std::size_t rest_count,
                           std::span<Eigen::Vector3f> harmonics) {
    harmonics[0] = three_values(first);
    for (std::size_t n = 1; n < harmonics.size(); ++n) {
        for (int c = 0; c < 3; ++c) harmonics[n][c] = float(rest[rest_index(rest_count, c, n)]);
    }
}

}  // namespace trine::splatting

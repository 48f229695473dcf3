// Allocating, iterating over and filtering the arrays of a Splats.
#pragma once

#include <functional>
#include <span>

#include "trine/splats.h"

namespace trine::splatting {

constexpr std::size_t coefficients_of(int degree) { return std::size_t(degree + 1) * std::size_t(degree + 1); }

inline std::span<Eigen::Vector3f> harmonics_of(Splats& splats, std::size_t i) {
    return {splats.harmonics.data() + i * splats.coefficients(), splats.coefficients()};
}

inline std::span<const Eigen::Vector3f> harmonics_of(const Splats& splats, std::size_t i) {
    return {splats.harmonics.data() + i * splats.coefficients(), splats.coefficients()};
}

/// Allocates `count` splats, and leaves their values unset.
Splats allocate_splats(std::size_t count, int degree);

/// Has all cores call `work` for each task, and rethrows an exception that one of them throws.
void for_tasks(std::size_t count, const std::function<void(std::size_t)>& work, int at_a_time = 1);
/// The same, for blocks that cover [0, count).
void for_blocks(std::size_t count, const std::function<void(std::size_t begin, std::size_t end)>& work);

template <class Work>
void for_each_index(std::size_t count, const Work& work) {
    for_blocks(count, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) work(i);
    });
}

/// Keeps the order. `wanted` is asked once for each splat, from any thread. Returns how many were removed.
std::size_t keep_if(Splats& splats, const std::function<bool(std::size_t)>& wanted);

/// Whether all its numbers are finite and its quaternion is not zero.
bool is_valid(const Splats& splats, std::size_t i);

/// The bounding box of the means.
Eigen::AlignedBox3f bounds_of(const Splats& splats);

/// About the fixed x axis, then y, then z.
Eigen::Quaterniond rotation_by_degrees(const Eigen::Vector3d& degrees);

/// Drops the higher bands of spherical harmonics, or adds bands of zeros.
void set_degree(Splats& splats, int degree);

}  // namespace trine::splatting

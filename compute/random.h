// Counter-based random numbers and low-discrepancy sequences for the host. Each depends only on its seed and index, and
// stored runs resume with these exact values. compute/kernels/hash.h has the kernels' own.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace trine {

/// Number `index` of the SplitMix64 sequence (Steele, Lea and Flood 2014).
inline std::uint64_t split_mix(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t x = seed + (index + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/// Strictly between 0 and 1.
inline double to_unit_interval(std::uint64_t bits) { return (double(bits >> 12) + 0.5) * 0x1p-52; }

/// The van der Corput sequence: the digits of `index`, mirrored about the radix point.
inline double radical_inverse(std::uint64_t index, unsigned base) {
    double sum = 0, place = 1;
    for (; index > 0; index /= base) sum += double(index % base) * (place /= base);
    return sum;
}

/// The x that a standard normal variable falls below with probability p, to about 1e-10.
inline double inverse_normal(double p) {
    const double tail = std::min(p, 1 - p), t = std::sqrt(-2 * std::log(tail));
    // Abramowitz and Stegun 26.2.23 is good to 5e-4, and a step of Halley's method cubes that.
    double x = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    const double density = std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi);
    const double newton = (std::erfc(x / std::numbers::sqrt2) / 2 - tail) / density;
    x += newton / (1 - x * newton / 2);
    return p < 0.5 ? -x : x;
}

}  // namespace trine

// The separation of two convex shapes by brute force, in double precision. It shares no method with the kernels.
//
// Along a unit direction n the shapes are  gap(n) = min over b of n.b - max over a of n.a  apart.
// Their signed distance is the largest gap, and its direction is the contact normal.
#pragma once

#include <Eigen/Geometry>
#include <functional>
#include <random>
#include <utility>

namespace trine::test {

/// How far a shape reaches along a unit direction.
using Reach = std::function<double(const Eigen::Vector3d&)>;

struct Gap {
    Eigen::Vector3d normal;
    double distance;
};

inline Eigen::Vector3d random_direction(std::mt19937& random) {
    std::normal_distribution<double> normal;
    return Eigen::Vector3d::NullaryExpr([&] { return normal(random); }).normalized();
}

inline Gap gap_along(const Reach& a, const Reach& b, const Eigen::Vector3d& normal) {
    return {normal, -a(normal) - b(-normal)};
}

/// Golden-section search for the top of a function with one peak in [-radius, radius].
template <class Function>
Gap highest_of(double radius, const Function& gap_at) {
    constexpr int cuts = 30;
    constexpr double golden = 0.6180339887498949;
    double low = -radius, high = radius;
    Gap left = gap_at(high - golden * (high - low)), right = gap_at(low + golden * (high - low));
    for (int cut = 0; cut < cuts; ++cut) {
        if (left.distance > right.distance) {
            high = low + golden * (high - low);
            right = std::exchange(left, gap_at(high - golden * (high - low)));
        } else {
            low = high - golden * (high - low);
            left = std::exchange(right, gap_at(low + golden * (high - low)));
        }
    }
    return left;
}

/// Samples the sphere, then climbs from the best samples that lie apart. Nested line searches follow sharp ridges.
inline Gap separation_of(const Reach& a, const Reach& b) {
    constexpr int samples = 1500, climbs = 5;
    constexpr double radius = 0.15, golden_angle = 2.399963229728653;
    std::vector<Gap> gaps;
    for (int i = 0; i < samples; ++i) {
        const double z = (2 * i + 1.0) / samples - 1, r = std::sqrt(1 - z * z);
        gaps.push_back(gap_along(a, b, {r * std::cos(golden_angle * i), r * std::sin(golden_angle * i), z}));
    }
    const auto climb = [&](const Eigen::Vector3d& n) {
        const Eigen::Vector3d u = n.unitOrthogonal(), v = n.cross(u);
        return highest_of(radius, [&](double x) {
            return highest_of(radius, [&](double y) { return gap_along(a, b, (n + x * u + y * v).normalized()); });
        });
    };

    Gap best = gaps[0];
    for (int i = 0; i < climbs; ++i) {
        const Eigen::Vector3d start = std::ranges::max(gaps, {}, &Gap::distance).normal;
        if (const Gap top = climb(start); top.distance > best.distance) best = top;
        std::erase_if(gaps, [&](const Gap& gap) { return (gap.normal - start).norm() < radius; });
    }
    for (int i = 0; i < climbs; ++i) {
        const Gap next = climb(best.normal);
        if (next.distance <= best.distance) break;
        best = next;
    }
    return best;
}

}  // namespace trine::test

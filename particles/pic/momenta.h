// Thermal momenta, u = gamma v / c, from random or quasi-random numbers.
//
// A temperature gives the Maxwell-Juttner distribution, exp(-gamma / theta) with theta = T / m c^2, in the frame that
// moves with the drift. That is a Gaussian of variance theta X, where X has the generalised inverse Gaussian density
//
//     X exp(-(X + 1 / X) / (2 theta)).
//
// With three temperatures each component has its own variance, and X has their mean. A `thermal` spread instead gives a
// plain Gaussian about the drift.
//
// A boost changes how many particles of each momentum lie in a volume, and a moving plane meets more of those that come
// towards it. Both factors are linear in the rest frame's velocity. So they are applied by choosing between a momentum
// and its mirror image, which keeps the weights equal (the flipping method of Zenitani 2015).
#pragma once

#include <Eigen/Core>

#include "particles/deck/formula.h"

namespace trine::particles {

struct MomentumDeviates {
    Point normal;
    double variance_quantile, flip_quantile;  ///< uniform from 0 to 1
};

class MomentumSampler {
public:
    /// If there is a `front_speed`, particles are injected through a plane that moves along x at that fraction of c.
    MomentumSampler(bool has_temperature, std::optional<double> front_speed)
        : has_temperature_(has_temperature), front_speed_(front_speed) {}

    /// `spread` is sqrt(theta) or the standard deviation, for each component.
    Point operator()(const Point& drift, const Point& spread, const MomentumDeviates& deviates);

private:
    static constexpr int intervals = 128;

    struct Candidate {
        Eigen::Vector3d u;
        double weight;
    };

    [[nodiscard]] Candidate in_laboratory(const Eigen::Vector3d& drift, const Eigen::Vector3d& thermal) const;
    /// The X that has that quantile.
    double variance_factor(double theta, double quantile);
    void tabulate(double theta);

    bool has_temperature_;
    std::optional<double> front_speed_;
    // The cumulative distribution of ln X, for the latest theta:
    double theta_ = 0, lowest_ = 0, width_ = 0;
    std::array<double, intervals + 1> cumulative_{};
};

}  // namespace trine::particles

#include "particles/pic/momenta.h"

#include <algorithm>

namespace trine::particles {

using Eigen::Vector3d;

Point MomentumSampler::operator()(const Point& drift, const Point& spread, const MomentumDeviates& deviates) {
    const Vector3d frame(drift.data()), sigma(spread.data());
    Vector3d thermal = sigma.cwiseProduct(Vector3d(deviates.normal.data()));
    if (has_temperature_) thermal *= std::sqrt(variance_factor(sigma.squaredNorm() / 3, deviates.variance_quantile));
    const Candidate drawn = in_laboratory(frame, thermal), mirrored = in_laboratory(frame, -thermal);
    const bool flips = deviates.flip_quantile * (drawn.weight + mirrored.weight) > 2 * drawn.weight;
    const Vector3d& u = flips ? mirrored.u : drawn.u;
    return {u.x(), u.y(), u.z()};
}

MomentumSampler::Candidate MomentumSampler::in_laboratory(const Vector3d& drift, const Vector3d& thermal) const {
    const auto gamma_of = [](const Vector3d& u) { return std::sqrt(1 + u.squaredNorm()); };
    Candidate candidate{drift + thermal, 1};
    if (has_temperature_) {
        candidate.u = thermal + (gamma_of(thermal) + drift.dot(thermal) / (gamma_of(drift) + 1)) * drift;
        candidate.weight = gamma_of(candidate.u);
    }
    if (front_speed_) candidate.weight *= std::max(*front_speed_ - candidate.u.x() / gamma_of(candidate.u), 0.0);
    return candidate;
}

double MomentumSampler::variance_factor(double theta, double quantile) {
    constexpr double cold = 1e-5;  // X is 1 + 2.5 theta on average
    if (theta < cold) return 1;
    if (theta != theta_) tabulate(theta);
    const double wanted = quantile * cumulative_.back();
    const auto i = std::upper_bound(cumulative_.begin() + 1, cumulative_.end() - 1, wanted) - cumulative_.begin() - 1;
    return std::exp(lowest_ + width_ * (double(i) + (wanted - cumulative_[i]) / (cumulative_[i + 1] - cumulative_[i])));
}

// y = ln X has the density exp(2 y - cosh y / theta). Its mode is where sinh y = 2 theta, and it is skewed downwards.
void MomentumSampler::tabulate(double theta) {
    constexpr double deviations_below = 8, deviations_above = 5;
    const double mode = std::asinh(2 * theta), deviation = std::sqrt(theta / std::cosh(mode));
    theta_ = theta;
    lowest_ = mode - deviations_below * deviation;
    width_ = (deviations_below + deviations_above) * deviation / intervals;
    for (int i = 0; i < intervals; ++i) {
        const double y = lowest_ + (i + 0.5) * width_;
        cumulative_[i + 1] = cumulative_[i] + std::exp(2 * (y - mode) - (std::cosh(y) - std::cosh(mode)) / theta);
    }
}

}  // namespace trine::particles

#include "particles/gyro/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "particles/tokamak/equilibrium.h"

namespace trine::tokamak {
namespace {

using Samples = std::span<const GyrokineticSample>;
using Quantity = double GyrokineticSample::*;

constexpr double fitted_fraction = 0.4;
constexpr std::size_t parts = 5, min_samples = 2 * parts + 1;
constexpr double max_drift = 0.05;  // of the growth rate: its change between the span's halves, and its error
constexpr double min_e_foldings = 1;
constexpr double resolution = 0.002, longest_gam_span = 200;  // of the zonal flow's spectrum
constexpr double min_periods = 5;                             // of the geodesic acoustic mode (GAM), to average it away

double mean(Samples samples, Quantity quantity) {
    double sum = 0;
    for (const GyrokineticSample& sample : samples) sum += sample.*quantity;
    return sum / double(samples.size());
}

/// By least squares.
double slope(Samples samples, Quantity quantity) {
    const double middle = mean(samples, &GyrokineticSample::time), level = mean(samples, quantity);
    double moment = 0, spread = 0;
    for (const GyrokineticSample& sample : samples) {
        moment += (sample.time - middle) * (sample.*quantity - level);
        spread += (sample.time - middle) * (sample.time - middle);
    }
    return moment / spread;
}

/// Neighbouring parts share a sample.
Samples part_of(Samples samples, std::size_t part, std::size_t count) {
    const std::size_t steps = samples.size() - 1, first = steps * part / count;
    return samples.subspan(first, steps * (part + 1) / count - first + 1);
}

/// The method of batch means: neighbouring samples are correlated, so the scatter is taken between long parts.
double standard_error(Samples samples, Quantity quantity) {
    const double whole = slope(samples, quantity);
    double scatter = 0;
    for (std::size_t part = 0; part < parts; ++part)
        scatter += std::pow(slope(part_of(samples, part, parts), quantity) - whole, 2);
    return std::sqrt(scatter / (parts * (parts - 1)));
}

std::string growth_warning(Samples span, const GyrokineticFit& fit) {
    const double duration = span.back().time - span.front().time;
    if (!(fit.growth_rate * duration > min_e_foldings)) {
        return fmt::format(
            "the amplitude changes by a factor of only {:.3g} over the fitted span, so the mode is stable or the "
            "run is too short",
            std::exp(fit.growth_rate * duration));
    }
    const double early = slope(part_of(span, 0, 2), &GyrokineticSample::log_energy) / 2;
    const double late = slope(part_of(span, 1, 2), &GyrokineticSample::log_energy) / 2;
    if (std::max(std::abs(late - early), fit.growth_rate_error) <= max_drift * fit.growth_rate) return {};
    return fmt::format(
        "the growth is not yet exponential: its rate is {:.3g} in the first half of the fitted span and "
        "{:.3g} in the second; run for longer",
        early, late);
}

/// The GAM's frequency: the peak of the zonal flow's cosine transform, which is at a damped cosine's frequency.
double gam_frequency(Samples samples, double residual) {
    constexpr double slowest = 0.5, fastest = 20;
    const double dt = samples[1].time - samples[0].time;
    double best = 0, highest = 0;
    for (int i = int(slowest / resolution); i < int(std::min(fastest, 3 / dt) / resolution); ++i) {
        const std::complex<double> turn = std::polar(1.0, i * resolution * dt);
        std::complex<double> wave = 1;
        double height = 0;
        for (const GyrokineticSample& sample : samples) {
            height += (sample.zonal_flow - residual) * wave.real();
            wave *= turn;
        }
        if (height > highest) best = i * resolution;
        highest = std::max(highest, height);
    }
    return best;
}

void fit_zonal_flow(Samples history, GyrokineticFit& fit) {
    const Samples settled = part_of(history, 1, 2);
    const double residual = mean(settled, &GyrokineticSample::zonal_flow), dt = history[1].time - history[0].time;
    const Samples oscillating = history.first(std::min(history.size(), std::size_t(longest_gam_span / dt)));
    fit.residual_flow = residual;
    fit.frequency = gam_frequency(oscillating, residual);
    fit.frequency_error =
        std::max(resolution, std::abs(gam_frequency(part_of(oscillating, 0, 2), residual) - fit.frequency));
    const double periods = fit.frequency * (settled.back().time - settled.front().time) / full_turn;
    if (periods < min_periods) {
        fit.warning =
            fmt::format("the residual is a mean over only {:.2g} periods of the ringing; run for longer", periods);
    }
}

}  // namespace

std::size_t count_fitted(std::size_t samples) {
    return std::min(samples, std::size_t(fitted_fraction * double(samples)) + 1);
}

GyrokineticFit fit_history(Samples history, int n) {
    const Samples span = history.last(count_fitted(history.size()));
    if (span.size() < min_samples) return {NAN, NAN, NAN, NAN, std::nullopt, "there are too few steps to fit"};

    GyrokineticFit fit{.growth_rate = slope(span, &GyrokineticSample::log_energy) / 2,
                       .growth_rate_error = standard_error(span, &GyrokineticSample::log_energy) / 2};
    if (n == 0) {
        fit_zonal_flow(history, fit);
    } else {
        fit.frequency = slope(span, &GyrokineticSample::phase);
        fit.frequency_error = standard_error(span, &GyrokineticSample::phase);
        fit.warning = growth_warning(span, fit);
    }
    return fit;
}

}  // namespace trine::tokamak

#include "engine/plasma/live/rate_fit.h"

#include <algorithm>
#include <cmath>

#include "foundation/assert.h"

namespace trine::engine {
namespace {

struct Point {
    double time, log;
};

using Points = std::vector<Point>;

constexpr std::size_t min_points = 3;
constexpr double min_rise = 2.5, longest_rise = 12;  // e-folds
// The fitted part of a rise, as fractions of it below its top. Higher up it saturates, and lower down other modes still
// show.
constexpr double fitted_from = 0.6, fitted_to = 0.2;
constexpr double min_dip = 0.5;  // e-folds between two peaks of an oscillating signal

/// Each is the highest point between two dips.
Points peaks_of(const Points& points) {
    Points peaks;
    Point extreme = points.front();
    bool rising = false;
    for (const Point& point : points) {
        const double beyond = rising ? point.log - extreme.log : extreme.log - point.log;
        if (beyond < -min_dip) {
            if (rising) peaks.push_back(extreme);
            rising = !rising;
        }
        if (beyond >= 0 || beyond < -min_dip) extreme = point;
    }
    return peaks;
}

/// The peaks, until they fall much less steeply than so far, as when they reach the noise floor.
Points falling_peaks(const Points& points) {
    constexpr double min_steepness = 0.75;
    Points peaks = peaks_of(points);
    const auto fall = [&](std::size_t from, std::size_t to) {
        return (peaks[from].log - peaks[to].log) / (peaks[to].time - peaks[from].time);
    };
    std::size_t kept = 1;
    while (kept < peaks.size() && fall(kept - 1, kept) > (kept > 1 ? min_steepness * fall(0, kept - 1) : 0)) ++kept;
    peaks.resize(std::min(kept, peaks.size()));
    return peaks;
}

Points middle_of_rise(const Points& points) {
    const auto top = std::ranges::max_element(points, {}, &Point::log);
    const double start = std::ranges::max(std::span(points).first(min_points), {}, &Point::log).log;
    if (top->log - start < min_rise) return {};
    const double rise = std::min(top->log - start, longest_rise);
    const auto end = std::find_if(points.begin(), top, [&](Point p) { return p.log > top->log - fitted_to * rise; });
    auto begin = end;
    while (begin != points.begin() && begin[-1].log > top->log - fitted_from * rise) --begin;
    return {begin, end};
}

std::optional<RateFit> least_squares(const Points& points) {
    if (points.size() < min_points) return std::nullopt;
    Point mean{0, 0};
    for (const auto& [time, log] : points) mean = {mean.time + time / points.size(), mean.log + log / points.size()};
    double covariance = 0, variance = 0;
    for (const auto& [time, log] : points) {
        covariance += (time - mean.time) * (log - mean.log);
        variance += (time - mean.time) * (time - mean.time);
    }
    const double rate = covariance / variance;
    return RateFit{rate, mean.log - rate * mean.time, {points.front().time, points.back().time}};
}

/// Rejects a power law, such as the rise of a field that starts from zero: both halves must have similar slopes.
bool is_straight(const Points& points) {
    constexpr double max_bend = 1.3;
    const auto middle = points.begin() + std::ssize(points) / 2;
    const auto early = least_squares({points.begin(), middle}), late = least_squares({middle, points.end()});
    return early && late && early->rate < max_bend * late->rate && late->rate < max_bend * early->rate;
}

}  // namespace

std::optional<RateFit> fit_rate(std::span<const double> times, std::span<const double> values,
                                std::optional<plots::Range> span) {
    TRINE_ASSERT(times.size() == values.size());
    Points points;
    for (std::size_t i = 0; i < times.size(); ++i) {
        const bool inside = !span || (times[i] >= span->lower && times[i] <= span->upper);
        if (inside && values[i] > 0 && std::isfinite(values[i])) points.push_back({times[i], std::log(values[i])});
    }
    if (points.size() < min_points) return std::nullopt;
    if (span) {
        const Points peaks = peaks_of(points);
        return least_squares(peaks.size() >= min_points ? peaks : points);
    }
    const Points rise = middle_of_rise(points);
    if (rise.empty()) return least_squares(falling_peaks(points));
    return is_straight(rise) ? least_squares(rise) : std::nullopt;
}

}  // namespace trine::engine

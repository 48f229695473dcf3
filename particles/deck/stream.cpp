// Finds a plasma that streams through the box near c, which would be numerically unstable with no correction.
#include "particles/deck/stream.h"

#include <algorithm>

#include "compute/random.h"
#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double slowest_stream = 2;  // gamma v / c
constexpr int default_stream_smoothing = 4;

/// Whether the drift is fast enough, and has its largest component on the grid along `axis`.
bool drifts_along(const Deck& deck, const Point& u, int axis, double slowest) {
    const auto is_larger = [&](double component) { return std::abs(component) > std::abs(u[axis]); };
    return u[axis] != 0 && std::hypot(u[0], u[1], u[2]) >= slowest &&
           std::none_of(u.begin(), u.begin() + deck.dimensions, is_larger);
}

/// A population's fast part at one time, in slices across an axis. Each is sampled at the points of a Halton sequence.
struct Slices {
    static constexpr int count = 16, samples = 256;

    Slices(const Deck& deck, const Population& population, int axis, double time, double slowest) {
        for (int i = 0; i < count * samples; ++i) {
            const int slice = i / samples;
            Point point{};
            for (int a = 0; a < deck.dimensions; ++a) {
                const double across = radical_inverse(i + 1, std::array{2, 3, 5}[a]);
                point[a] =
                    std::lerp(deck.axes[a].lower, deck.axes[a].upper, a == axis ? (slice + 0.5) / count : across);
            }
            const Point u = population.momenta().drift_at(population.origin(deck, point, time));
            if (!drifts_along(deck, u, axis, slowest)) continue;
            const double density = population.density(deck, point, time);
            means[slice] += density / samples;
            peaks[slice] = std::max(peaks[slice], density);
            if (density > peak) peak = density, densest = point;
        }
    }

    [[nodiscard]] bool fill_half() const {
        constexpr double dense_fraction = 0.1;
        return 2 * std::ranges::count_if(peaks, [&](double one) { return one > dense_fraction * peak; }) >= count;
    }

    std::array<double, count> peaks{}, means{};
    double peak = 0;
    Point densest{};
};

/// Particles keep entering from an injection and at a window's front. Those are followed to the run's end, and at
/// least until they could have crossed the box.
std::vector<double> times_to_examine(const Deck& deck, const Population& population, int axis) {
    constexpr int intervals = 24;
    constexpr double least_crossings = 2;
    if (population.injection == nullptr && !deck.window_start) return {0};
    const double crossing = (deck.axes[axis].upper - deck.axes[axis].lower) / deck.light_speed();
    const double end = std::max(double(deck.steps) * deck.dt, least_crossings * crossing);
    std::vector<double> times;
    for (int i = 0; i <= intervals; ++i) times.push_back(end * i / intervals);
    return times;
}

std::optional<Stream> stream_along(const Deck& deck, const Population& population, int axis, double slowest) {
    if (population.momenta().drift[axis].constant() == 0.0) return std::nullopt;
    Stream stream{.population = population, .axis = axis};
    bool has_arrived = false;
    for (const double time : times_to_examine(deck, population, axis)) {
        const Slices slices(deck, population, axis, time, slowest);
        has_arrived = has_arrived || slices.peak > 0;
        if (!has_arrived) stream.arrival = time;
        stream.departure = slices.peak > 0 ? HUGE_VAL : std::min(stream.departure, time);
        const double mean = std::ranges::max(slices.means);
        if (!slices.fill_half() || mean <= stream.mean_density) continue;
        stream.densest = slices.densest;
        stream.time = time;
        stream.mean_density = mean;
    }
    return stream.mean_density > 0 ? std::optional(stream) : std::nullopt;
}

}  // namespace

const MomentumDistribution& Population::momenta() const {
    if (injection != nullptr) return *injection;
    return *species;
}

Point Population::origin(const Deck& deck, const Point& point, double time) const {
    Point origin = point;
    if (injection != nullptr) {
        const Axis& axis = deck.axes[injection->wall.axis];
        origin[injection->wall.axis] = injection->wall.end == 0 ? axis.lower : axis.upper;
    } else if (deck.window_start) {
        const double window = std::max(0.0, time - *deck.window_start);
        origin[0] += deck.light_speed() * (window - species->common_speed().value_or(0) * time);
    }
    return origin;
}

double Population::density(const Deck& deck, const Point& point, double time) const {
    const Point from = origin(deck, point, time);
    if (injection == nullptr) return std::max(0.0, species->density(from));
    const int axis = injection->wall.axis;
    const double speed = deck.light_speed() * injection->entry_speed(from), depth = std::abs(point[axis] - from[axis]);
    return speed * time <= depth ? 0 : std::max(0.0, injection->flux(from, {.t = time - depth / speed})) / speed;
}

std::vector<Population> charged_populations(const Deck& deck) {
    std::vector<Population> all;
    for (const Species& species : deck.species) all.push_back({&species, nullptr});
    for (const Injection& injection : deck.injections) all.push_back({&deck.species[injection.species], &injection});
    std::erase_if(all, [](const Population& one) {
        return one.species->tracer || (one.species->charge == 0 && !one.species->ionisation);
    });
    return all;
}

std::vector<Stream> find_streams(const Deck& deck, double slowest) {
    std::vector<Stream> streams;
    if (deck.solver == Solver::electrostatic || deck.dimensions == 1) return streams;
    for (int axis = 0; axis < deck.dimensions; ++axis) {
        for (const Population& population : charged_populations(deck)) {
            if (const auto stream = stream_along(deck, population, axis, slowest)) streams.push_back(*stream);
        }
    }
    return streams;
}

void choose_corrector(Section& root, Deck& deck) {
    const std::vector<Stream> streams = find_streams(deck, slowest_stream);
    if (streams.empty()) return;
    deck.stream_axis = streams.front().axis;
    if (!root.section("plasma").find("smoothing")) deck.smoothing = default_stream_smoothing;
}

}  // namespace trine::particles

#include <fmt/ranges.h>

#include "engine/plasma/panels.h"

namespace trine::engine {
namespace {

using plots::Axis, plots::Map, plots::Plot, plots::Range;
using Particles =
    std::vector<std::vector<double>>;  // [3][particle]: the horizontal coordinate, the vertical one, and the weight

constexpr double phase_margin = 0.05;
constexpr double particles_per_bin = 3, min_bins = 48, max_bins = 512;  // the last two along each side
constexpr double min_decades = 2, max_decades = 4;

struct Coordinate {
    std::string dataset;
    Axis axis;
    std::optional<int> grid_axis;  ///< empty for a momentum
    int bins = 0;
};

Coordinate coordinate_of(const PlasmaLayout& layout, const std::string& name) {
    if (name[0] == 'u') return {"momentum/" + name.substr(1), {"p_" + name.substr(1), {"mc"}}};
    return {"position/" + name, {name, unit_of(layout, &UnitNames::length)}, name[0] - 'x'};
}

/// A whole number of bins per cell, or nearly of cells per bin, so that a lattice of particles makes no moire pattern.
int bins_along(int cells, double wanted) {
    return cells <= wanted ? cells * int(wanted / cells) : cells / int(std::ceil(cells / wanted));
}

/// Linear weighting: the two bins nearest to a value, and the weight of the second.
struct Neighbours {
    std::size_t first, second;
    double share;

    Neighbours(double value, const Range& range, int bins) {
        const double centres = (value - range.lower) / range.size() * bins - 0.5;
        const double place = centres > 0 ? std::min(centres, bins - 1.0) : 0;
        first = std::size_t(place);
        second = std::min<std::size_t>(first + 1, bins - 1);
        share = place - double(first);
    }
};

class PhaseSpace {
public:
    PhaseSpace(const PlasmaLayout& layout, ParticleSource source, const std::array<std::string, 2>& names, Steps steps)
        : cells_(layout.cells),
          source_(std::move(source)),
          coordinates_{coordinate_of(layout, names[0]), coordinate_of(layout, names[1])} {
        find_ranges(steps);
        for (const std::uint64_t step : steps) peak_ = std::max(peak_, std::ranges::max(histogram(step).values));
    }

    [[nodiscard]] bool is_blank() const { return is_blank_; }

    Plot operator()(std::optional<std::uint64_t> step) const {
        Plot plot{.title = plots::verbatim(source_.title),
                  .x = coordinates_[0].axis,
                  .y = coordinates_[1].axis,
                  .map = histogram(step.value())};
        plot.x.range = plot.map->x;
        plot.y.range = plot.map->y;
        plot.equal_aspect = plot.x.unit.symbol == plot.y.unit.symbol && allows_equal_aspect(plot.x.range, plot.y.range);
        plot.map->scale = {.name = "f / f_{max}", .range = {faintest(), 1}, .logarithmic = true};
        for (double& value : plot.map->values) value = peak_ > 0 ? value / peak_ : 0;
        return plot;
    }

private:
    void read(std::uint64_t step, const ParticleSource::Visit& visit) const {
        source_.read(step, {coordinates_[0].dataset, coordinates_[1].dataset, "weighting"}, visit);
    }

    /// The bottom of the colour scale, as a fraction of the peak. It need only show the lightest particle, which is
    /// spread over several bins.
    [[nodiscard]] double faintest() const {
        const double decades = peak_ > 0 ? std::ceil(std::log10(2 * peak_ / lightest_)) : 0;
        return std::pow(10, -std::clamp(decades, min_decades, max_decades));
    }

    void find_ranges(Steps steps) {
        std::array<Range, 3> ranges;
        std::size_t max_particles = 0;
        for (const std::uint64_t step : steps) {
            std::size_t count = 0;
            read(step, [&](const Particles& particles) {
                for (std::size_t i = 0; i < ranges.size(); ++i) {
                    for (const double value : particles[i]) ranges[i].include(value);
                }
                count += particles[0].size();
            });
            max_particles = std::max(max_particles, count);
        }
        has_weight_ = ranges[2].upper > 0;
        if (has_weight_) lightest_ = std::max(ranges[2].lower, 0.0);
        is_blank_ =
            max_particles == 0 || (!coordinates_[0].grid_axis && (ranges[0].size() == 0 || ranges[1].size() == 0));

        const double bins = std::clamp(std::sqrt(double(max_particles) / particles_per_bin), min_bins, max_bins);
        for (std::size_t i = 0; i < coordinates_.size(); ++i) {
            Coordinate& one = coordinates_[i];
            one.axis.range = ranges[i].padded(phase_margin);
            one.bins = one.grid_axis ? bins_along(cells_[*one.grid_axis], bins) : int(bins);
        }
    }

    [[nodiscard]] Range range_of(const Coordinate& coordinate, std::uint64_t step) const {
        if (!coordinate.grid_axis) return coordinate.axis.range;
        const auto [lower, upper] = source_.ends(step, *coordinate.grid_axis);
        return {lower, upper};
    }

    /// Each particle is spread bilinearly over the four nearest bins. If all weights are zero, as for tracers, each
    /// counts as 1.
    [[nodiscard]] Map histogram(std::uint64_t step) const {
        const auto& [across, up] = coordinates_;
        Map map{across.bins, up.bins, range_of(across, step), range_of(up, step),
                std::vector<double>(across.bins * up.bins)};
        read(step, [&](const Particles& particles) {
            for (std::size_t i = 0; i < particles[0].size(); ++i) {
                const Neighbours x(particles[0][i], map.x, map.columns), y(particles[1][i], map.y, map.rows);
                const auto add_to_row = [&](std::size_t row, double weight) {
                    map.values[row * map.columns + x.first] += weight * (1 - x.share);
                    map.values[row * map.columns + x.second] += weight * x.share;
                };
                const double weight = has_weight_ ? particles[2][i] : 1;
                add_to_row(y.first, weight * (1 - y.share));
                add_to_row(y.second, weight * y.share);
            }
        });
        return map;
    }

    std::vector<int> cells_;
    ParticleSource source_;
    std::array<Coordinate, 2> coordinates_;
    bool has_weight_ = false, is_blank_ = false;
    double lightest_ = 1, peak_ = 0;
};

}  // namespace

Panel phase_panel(const PlasmaReader& run, const std::vector<std::string>& species,
                  const std::array<std::string, 2>& coordinates, Steps steps) {
    const auto read = [&run, species](std::uint64_t step, const std::vector<std::string>& datasets,
                                      const ParticleSource::Visit& visit) {
        const SnapshotFile file(run, step);
        for (const std::string& one : species) file.read_particles(one, datasets, visit);
    };
    const auto ends = [&run, species](std::uint64_t step, int axis) {
        return SnapshotFile(run, step).ends(species.front(), axis);
    };
    return phase_panel(run.layout(), {fmt::format("{}", fmt::join(species, " + ")), read, ends}, coordinates, steps);
}

Panel phase_panel(const PlasmaLayout& layout, ParticleSource source, const std::array<std::string, 2>& coordinates,
                  Steps steps) {
    const PhaseSpace space(layout, std::move(source), coordinates, steps);
    return {space, space.is_blank()};
}

}  // namespace trine::engine

// The limit is where the instability doubles the spread of a stream's momenta. It grows from the noise of the
// macroparticles, so in runs with 2 to 32 of them in a cell that takes a gain of about 60 sqrt(per_cell).
#include "particles/pic/cherenkov_limit.h"

#include <Eigen/Core>
#include <bit>
#include <numbers>

#include "foundation/error.h"
#include "particles/deck/stream.h"
#include "particles/pic/cherenkov_corrector.h"
#include "particles/pic/cherenkov_growth.h"
#include "particles/pic/window_injection.h"

namespace trine::particles {
namespace {

constexpr double slowest_checked = 0.5;  // gamma v / c

/// A population at the place and time where a stream is densest, in the kernels' units.
struct Fluid {
    Fluid(const Deck& deck, const Mesh& mesh, const Population& population, const Stream& stream) {
        const Species& species = *population.species;
        const MomentumDistribution& momenta = population.momenta();
        const Point origin = population.origin(deck, stream.densest, stream.time);
        Eigen::Vector3d thermal;
        for (int a = 0; a < 3; ++a) u[a] = momenta.drift[a](origin), thermal[a] = momenta.thermal[a](origin);
        const double electrons = species.ionisation ? double(species.ionisation->energies.size()) : 0;
        per_density = (species.charge * species.charge / species.mass + electrons) / mesh.units.density;
        density = population.density(deck, stream.densest, stream.time);

        const double along = u.stableNormalized().cwiseProduct(thermal).norm();
        const double across = std::sqrt(std::max(0.0, thermal.squaredNorm() - along * along) / 2);
        gamma = std::sqrt(1 + u.squaredNorm());
        if (momenta.has_temperature) {  // the spread is that of the rest frame
            const double rest_gamma = std::sqrt(1 + thermal.squaredNorm());
            spread_along = along / rest_gamma / (gamma * gamma);
            spread_across = across / rest_gamma / gamma;
        } else {
            const double mean_gamma = std::hypot(gamma, thermal.norm());
            spread_across = across / mean_gamma;
            spread_along = along * (1 + 2 * across * across) / std::pow(mean_gamma, 3) + spread_across * spread_across;
        }
    }

    Eigen::Vector3d u;
    double density;      // in the deck's units
    double per_density;  // omega_p^2 for a density of 1, with the electrons that ionisation could free
    double gamma, spread_along, spread_across;
};

/// Times are in the kernels' units.
class StreamStability {
public:
    StreamStability(const Deck& deck, const Mesh& mesh, std::span<const double> peak_density, const Stream& stream)
        : deck_(deck),
          mesh_(mesh),
          stream_(stream),
          own_(deck, mesh, stream.population, stream),
          has_window_(deck.window_start && *deck.window_start < double(deck.steps) * deck.dt),
          e_folds_(std::log(60 * std::sqrt(per_cell()))),
          plasma_{.u = own_.u,
                  .spread_along = own_.spread_along,
                  .spread_across = own_.spread_across,
                  .dimensions = deck.dimensions,
                  .dt = mesh.dt} {
        for (int a = 0; a < deck.dimensions; ++a) {
            plasma_.spacing[a] = mesh.spacing[a];
            plasma_.cells[a] = mesh.grid.cells[a];
            plasma_.periodic[a] = mesh.axes[a].periodic();
        }
        if (deck.stream_axis) {
            plasma_.corrector_axis = *deck.stream_axis;
            plasma_.corrector = corrector_response(mesh, *deck.stream_axis);
        }
        add_up_populations(peak_density);
    }

    [[nodiscard]] std::string description() const {
        return fmt::format("{} drifts at u = ({:g}, {:g}, {:g})", stream_.population.species->name, own_.u.x(),
                           own_.u.y(), own_.u.z());
    }

    [[nodiscard]] double limit(int order, int smoothing) const {
        DriftingPlasma plasma = plasma_;
        plasma.order = order;
        plasma.smoothing = smoothing;
        const UnstableMode mode = fastest_cherenkov_mode(plasma);
        if (mode.growth_rate <= physical_rate_) return HUGE_VAL;
        double time = e_folds_ / mode.growth_rate;
        // A wave that slips out of the window after tau gains only (27 tau (t - tau)^2 / 4)^(1/3) times the rate.
        if (has_window_ && stream_.axis == 0) {
            const double slip = length(0) / (1 - mode.group_velocity.x());
            if (time > 3 * slip) time = slip + std::sqrt(4 * std::pow(time, 3) / (27 * slip));
        }
        return time < time_to_grow() ? arrival() + time : HUGE_VAL;
    }

    /// The window's front wall holds the fields fixed, so their forces do not cancel on a stream that stays beside it.
    /// The rate, the gain and the fall with distance are fitted to runs, and depend little on the order.
    [[nodiscard]] double limit_at_front(int smoothing) const {
        constexpr double rate_factor = 0.25, fewer_e_folds = 1, falls_in_reach = 4.6;
        if (!has_window_ || stream_.axis != 0 || own_.u.x() < 0) return HUGE_VAL;
        const int reach = front_reach(smoothing) - empty_cells;
        double rate = 0;
        for (int i = 0; i < std::min(reach, mesh_.grid.cells[0] - empty_cells); ++i) {
            Point point = stream_.densest;
            point[0] = mesh_.coordinate(0, mesh_.grid.cells[0] - empty_cells - i - 0.5);
            const double share = stream_.population.density(deck_, point, stream_.time) / own_.density;
            rate = std::max(rate, rate_factor * std::sqrt(share * plasma_.frequency_squared / own_.gamma) *
                                      std::exp(-falls_in_reach * i / reach));
        }
        const double time = (e_folds_ - fewer_e_folds) / rate;
        return time < empty_cells / (1 - own_.u.x() / own_.gamma) ? arrival() + time : HUGE_VAL;
    }

    /// The cells behind the front at which that rate has fallen to a hundredth.
    static int front_reach(int smoothing) {
        return empty_cells + int(std::ceil(3 * std::sqrt(std::max(smoothing, 1))));
    }

private:
    static constexpr int empty_cells = WindowInjection::front_gap;

    // Species that drift along and are no warmer are unstable together. Those with another drift break the stream up
    // by the two-stream instability, at (sqrt 3 / 2^(4/3)) (omega_lesser^2 omega_greater)^(1/3).
    void add_up_populations(std::span<const double> peak_density) {
        constexpr double same_drift = 0.1, same_spread = 2, two_stream_factor = 0.687;
        double along = 0, against = 0;
        for (const Population& other : charged_populations(deck_)) {
            const Fluid fluid(deck_, mesh_, other, stream_);
            if ((fluid.u - own_.u).norm() > same_drift * own_.u.norm()) {
                const double met = has_window_ ? peak_density[other.species - deck_.species.data()] : fluid.density;
                against += met * fluid.per_density / fluid.gamma;
                continue;
            }
            along += fluid.density * fluid.per_density / fluid.gamma;
            if (fluid.spread_across <= same_spread * own_.spread_across)
                plasma_.frequency_squared += fluid.density * fluid.per_density * stream_.mean_density / own_.density;
        }
        physical_rate_ = two_stream_factor * std::cbrt(std::min(along, against) * std::sqrt(std::max(along, against)));
    }

    [[nodiscard]] double per_cell() const {
        const Injection* injection = stream_.population.injection;
        if (injection == nullptr) return stream_.population.species->per_cell;
        const int axis = injection->wall.axis;
        return injection->per_step * mesh_.spacing[axis] * own_.gamma / (own_.u.norm() * mesh_.dt);
    }

    [[nodiscard]] double arrival() const { return stream_.arrival / mesh_.units.time; }
    [[nodiscard]] double length(int axis) const { return mesh_.grid.cells[axis] * mesh_.spacing[axis]; }

    /// How long a wave can grow. That is the longest that a particle stays in the box, unless an injection replaces
    /// the particles: the resonant waves travel upstream, and so grow for as long as it lasts.
    [[nodiscard]] double time_to_grow() const {
        if (stream_.population.injection != nullptr) return (stream_.departure - stream_.arrival) / mesh_.units.time;
        double least = HUGE_VAL;
        for (int a = 0; a < mesh_.dimensions(); ++a) {
            const double speed = std::abs(own_.u[a] / own_.gamma - (a == 0 && has_window_ ? 1 : 0));
            if (!mesh_.axes[a].periodic() && speed > 0) least = std::min(least, length(a) / speed);
        }
        return least;
    }

    const Deck& deck_;
    const Mesh& mesh_;
    Stream stream_;
    Fluid own_;
    bool has_window_;
    double e_folds_, physical_rate_ = 0;
    DriftingPlasma plasma_;
};

/// The least smoothing, and then the least order, with which every stream lasts that long.
std::string settings_that_last(const Deck& deck, std::span<const StreamStability> streams, double time) {
    for (int smoothing = deck.smoothing; smoothing <= Deck::max_smoothing;
         smoothing = int(std::bit_ceil(unsigned(smoothing) + 1))) {
        for (int order = deck.order; order <= Deck::max_order; ++order) {
            const auto lasts = [&](const StreamStability& stream) {
                return stream.limit_at_front(smoothing) >= time && stream.limit(order, smoothing) >= time;
            };
            if (!std::ranges::all_of(streams, lasts)) continue;
            // The filter leaves about exp(-passes (pi / cells)^2) of a wave that is so many cells long.
            const double spared = std::numbers::pi * std::sqrt(smoothing / -std::log(0.9));
            return fmt::format(
                ", or set plasma.order = {} and plasma.smoothing = {}{}", order, smoothing,
                smoothing == deck.smoothing
                    ? ""
                    : fmt::format(", which weakens waves under {:.0f} cells long by a tenth or more", spared));
        }
    }
    return ", since no order or smoothing would last";
}

}  // namespace

double checked_cherenkov_limit(const Deck& deck, const Mesh& mesh, std::span<const double> peak_density) {
    const double end = double(deck.steps) * mesh.dt;
    std::vector<StreamStability> streams;
    double least = HUGE_VAL;
    std::string first_to_heat;
    for (const Stream& found : find_streams(deck, slowest_checked)) {
        const StreamStability& stream = streams.emplace_back(deck, mesh, peak_density, found);
        const double at_front = stream.limit_at_front(deck.smoothing);
        if (at_front < end) {
            throw input_error(
                "{}: {}, beside the window's front wall, where a numerical instability would heat it by t = {:.3g}; "
                "end the run by then, or end its density {} cells or more behind the front",
                deck.source, stream.description(), at_front * mesh.units.time,
                StreamStability::front_reach(deck.smoothing));
        }
        const double limit = std::min(at_front, stream.limit(deck.order, deck.smoothing));
        if (limit < least) least = limit, first_to_heat = stream.description();
    }
    const double steps = std::floor(least / mesh.dt);
    if (double(deck.steps) <= steps) return steps;
    throw input_error(
        "{}: {}, and the numerical Cherenkov instability would double the spread of its momenta by t = {:.3g}, or step "
        "{:.0f} of {}; end the run by then{}",
        deck.source, first_to_heat, steps * deck.dt, steps, deck.steps, settings_that_last(deck, streams, end));
}

}  // namespace trine::particles

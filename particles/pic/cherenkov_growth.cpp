// A wave exp(i k.x - i omega t) on the grid has aliases p = k + 2 pi m / dx along the drift x. With y the direction of
// the rest of k, and
//
//     [omega] = 2 sin(omega dt / 2) / dt,    [k] = 2 sin(k dx / 2) / dx,    s = [k] / p,    S = (s_x s_y s_z)^(order +
//     1), W = 2 tan(omega dt / 2) / dt,          b = p_x v dt / 2,              Omega = [omega - p_x v],
//
// the gather and the push displace the plasma by xi, where C is the corrector's factor:
//
//     -Omega^2 xi_x = (q S / m gamma^3) E_x / s_x
//     -Omega^2 xi_y = (q S / m gamma) ((C - v p_x / W) E_y / s_y + (v p_y / W) E_x / s_x).
//
// Esirkepov's current, before the binomial filter, is
//
//     j_x = -i (q n S / s_x) ([omega] xi_x + (p_y / p_x) (2 / dt) sin(b) cos(omega dt / 2 - b) xi_y)
//     j_y = -i (q n S / s_y) Omega cos(b) xi_y,
//
// and Yee's scheme has ([omega]^2 - [k]^2) E + [k] ([k].E) = -i [omega] j. The determinant's roots are complex near the
// resonances, where an alias keeps pace with a light wave. A spread of velocities is taken to be Lorentzian.
#include "particles/pic/cherenkov_growth.h"

#include <algorithm>
#include <complex>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

namespace trine::particles {
namespace {

using Frequency = std::complex<double>;
constexpr double half_turn = std::numbers::pi;

double sinc(double x) { return x == 0 ? 1 : std::sin(x) / x; }

/// By the secant method, from `centre + offset`.
std::optional<Frequency> find_root(const auto& function, double centre, Frequency offset) {
    constexpr int most_iterations = 40;
    constexpr double tolerance = 1e-5;
    Frequency before = centre + offset, root = centre + 0.9 * offset, value_before = function(before);
    for (int i = 0; i < most_iterations; ++i) {
        const Frequency value = function(root), step = value * (root - before) / (value - value_before);
        before = std::exchange(root, root - step);
        value_before = value;
        if (std::abs(step) < tolerance * std::abs(offset)) return root;
    }
    return std::nullopt;
}

/// What the dispersion relation needs of k's components across the drift.
struct TransverseWave {
    double k = 0, on_grid = 0;  // the lengths of k and [k]
    double shape = 1, filter = 1;
};

/// In a whole turn of k dx.
int mode_count(const DriftingPlasma& plasma, int axis) { return plasma.cells[axis] * (plasma.periodic[axis] ? 1 : 2); }
int sample_count(const DriftingPlasma& plasma, int axis) {
    return std::min(mode_count(plasma, axis), plasma.dimensions == 2 ? 192 : 64);
}

/// The box's own modes along a transverse axis; or an even sample of them, if there are many.
std::vector<double> phases_across(const DriftingPlasma& plasma, int axis) {
    if (axis >= plasma.dimensions) return {0};
    const int samples = sample_count(plasma, axis);
    std::vector<double> phases;
    for (int i = 0; 2 * i < samples; ++i) phases.push_back(2 * half_turn * i / samples);
    return phases;
}

std::vector<TransverseWave> transverse_waves(const DriftingPlasma& plasma) {
    std::vector<TransverseWave> waves;
    for (const double y : phases_across(plasma, 1)) {
        for (const double z : phases_across(plasma, 2)) {
            if (y == 0 && z == 0) continue;
            waves.push_back({std::hypot(y / plasma.spacing[1], z / plasma.spacing[2]),
                             2 * std::hypot(std::sin(y / 2) / plasma.spacing[1], std::sin(z / 2) / plasma.spacing[2]),
                             std::pow(sinc(y / 2) * sinc(z / 2), plasma.order + 1),
                             std::pow(std::cos(y / 2) * std::cos(z / 2), 2 * plasma.smoothing)});
        }
    }
    return waves;
}

class Dispersion {
public:
    Dispersion(const DriftingPlasma& plasma, const TransverseWave& across, int alias)
        : plasma_(plasma), across_(across), alias_(alias), gamma_(std::hypot(1.0, plasma.u)), v_(plasma.u / gamma_) {}

    /// Zero where the alias of the wave with that k dx keeps pace with light.
    [[nodiscard]] double detuning(double phase) const {
        const double light = std::pow(on_grid(phase), 2) + across_.on_grid * across_.on_grid;
        return std::pow(2 * std::sin(p_of(phase, alias_) * v_ * plasma_.dt / 2) / plasma_.dt, 2) - light -
               coupling(phase, 0) / gamma_;
    }

    /// Three roots lie about the alias's frequency, as the cube roots of a number of either sign.
    [[nodiscard]] UnstableMode solve(double phase) const {
        const Response own = response(phase, alias_), main = response(phase, 0);
        const double scale = std::cbrt(own.coupling / gamma_ * across_.k);
        const auto at = [&](Frequency omega) { return determinant(omega, on_grid(phase), own, main); };
        UnstableMode fastest;
        for (const double angle : {half_turn / 3, half_turn / 2, 2 * half_turn / 3}) {
            const std::optional<Frequency> omega = find_root(at, own.p * v_, std::polar(scale, angle));
            if (!omega || omega->imag() <= fastest.growth_rate) continue;
            const double velocity =
                std::sin(phase) / plasma_.spacing[0] * plasma_.dt / std::sin(omega->real() * plasma_.dt);
            fastest = {omega->imag(), std::clamp(velocity, -1.0, 1.0)};
        }
        return fastest;
    }

private:
    /// The plasma's, at one alias.
    struct Response {
        double p, s, coupling, damping, corrector;
    };

    [[nodiscard]] double on_grid(double phase) const { return 2 * std::sin(phase / 2) / plasma_.spacing[0]; }
    [[nodiscard]] double p_of(double phase, int alias) const {
        return (phase + 2 * half_turn * alias) / plasma_.spacing[0];
    }
    [[nodiscard]] double coupling(double phase, int alias) const {
        const double shape = std::pow(on_grid(phase) / p_of(phase, alias), plasma_.order + 1) * across_.shape;
        return plasma_.frequency_squared * shape * shape * across_.filter *
               std::pow(std::cos(phase / 2), 2 * plasma_.smoothing);
    }
    [[nodiscard]] Response response(double phase, int alias) const {
        const double p = p_of(phase, alias);
        return {p, on_grid(phase) / p, coupling(phase, alias),
                std::hypot(p * plasma_.spread_along, across_.k * plasma_.spread_across),
                plasma_.corrector ? plasma_.corrector(phase) : 1};
    }

    /// Times the resonant alias's Omega^2. Of the others, only m = 0 matters.
    [[nodiscard]] Frequency determinant(Frequency omega, double kx, const Response& own, const Response& main) const {
        const double dt = plasma_.dt, ky = across_.on_grid, sy = ky / across_.k;
        const Frequency w = 2 / dt * std::sin(omega * dt / 2.0), v_over_w = v_ * std::cos(omega * dt / 2.0) / w;
        Frequency xx = w * w - ky * ky, yy = w * w - kx * kx, xy = kx * ky, yx = xy;
        const auto add = [&](const Response& r) {
            const double b = r.p * v_ * dt / 2;
            const Frequency doppler = 2 / dt * std::sin((omega + Frequency(0, r.damping)) * dt / 2.0 - b);
            const Frequency factor = -r.coupling / gamma_ * w / (doppler * doppler);
            const Frequency by_ex = v_over_w * across_.k / r.s, by_ey = (r.corrector - v_over_w * r.p) / sy;
            const Frequency jx = across_.k / kx * 2 / dt * std::sin(b) * std::cos(omega * dt / 2.0 - b);
            const Frequency jy = doppler * std::cos(b) / sy;
            xx += factor * (w / std::pow(gamma_ * r.s, 2) + jx * by_ex);
            xy += factor * jx * by_ey;
            yx += factor * jy * by_ex;
            yy += factor * jy * by_ey;
            return doppler;
        };
        if (alias_ != 0) add(main);
        const Frequency doppler = add(own);
        return (xx * yy - xy * yx) * doppler * doppler;
    }

    const DriftingPlasma& plasma_;
    const TransverseWave& across_;
    int alias_;
    double gamma_, v_;
};

/// The k dx at which the detuning is zero. A periodic box has only the modes on either side of each. Where one
/// transverse wave stands for several, the nearest of their modes is that many times nearer.
std::vector<double> resonances(const DriftingPlasma& plasma, const Dispersion& dispersion) {
    constexpr int intervals = 32, halvings = 16;
    double stands_for = 1;
    for (int a = 1; a < plasma.dimensions; ++a) stands_for *= double(mode_count(plasma, a)) / sample_count(plasma, a);
    std::vector<double> phases;
    for (int i = 0; i < intervals; ++i) {
        double low = half_turn * std::max(double(i), 0.01) / intervals, high = half_turn * (i + 1) / intervals;
        const bool is_above = dispersion.detuning(low) > 0;
        if (is_above == (dispersion.detuning(high) > 0)) continue;
        for (int h = 0; h < halvings; ++h) {
            const double middle = (low + high) / 2;
            ((dispersion.detuning(middle) > 0) == is_above ? low : high) = middle;
        }
        if (!plasma.periodic[0]) {
            phases.push_back(low);
            continue;
        }
        const double unit = 2 * half_turn / plasma.cells[0], below = std::floor(low / unit) * unit;
        for (const double mode : {below, below + unit}) {
            if (mode > 0 && mode < half_turn) phases.push_back(std::lerp(low, mode, 1 / stands_for));
        }
    }
    return phases;
}

}  // namespace

UnstableMode fastest_cherenkov_mode(const DriftingPlasma& plasma) {
    constexpr int farthest_alias = 4;
    UnstableMode fastest;
    for (const TransverseWave& across : transverse_waves(plasma)) {
        for (int alias = -farthest_alias; alias <= farthest_alias; ++alias) {
            const Dispersion dispersion(plasma, across, alias);
            for (const double phase : resonances(plasma, dispersion)) {
                const UnstableMode mode = dispersion.solve(phase);
                if (mode.growth_rate > fastest.growth_rate) fastest = mode;
            }
        }
    }
    return fastest;
}

}  // namespace trine::particles

// A wave exp(i k.x - i omega t) on the grid has aliases p = k + 2 pi m / dx. For each axis a, and with b and c the
// other two, let
//
//     [k_a] = 2 sin(k_a dx_a / 2) / dx_a,    s_a = [k_a] / p_a,    theta_a = p_a v_a dt / 2,    e_a = E_a / s_a,
//     g_a = v_a sinc(theta_a) (cos(theta_b) cos(theta_c) - sin(theta_b) sin(theta_c) / 3),
//
// and let S = (s_x s_y s_z)^(order + 1), [omega] = 2 sin(omega dt / 2) / dt, W = 2 tan(omega dt / 2) / dt and
// phi = (omega - p.v) dt / 2. With C the corrector's factors, the gather and the push displace the plasma by xi:
//
//     -(2 sin(phi) / dt)^2 xi = (q S / m gamma) (1 - v v^T) (C e + v x (p x e) / W).
//
// Esirkepov's current, before the binomial filter, is
//
//     j_a = -i (q n S / s_a) sum_b (cos(phi) g_a + sin(phi) dg_a / dtheta_b) p_b xi_b,
//
// and Yee's scheme has ([omega]^2 - [k]^2) E + [k] ([k].E) = -i [omega] j. The determinant's roots are complex near the
// resonances. A spread of velocities is taken to be Lorentzian.
#include "particles/pic/cherenkov_dispersion.h"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <numbers>
#include <optional>
#include <utility>

namespace trine::particles {
namespace {

using Frequency = std::complex<double>;
using std::numbers::pi;

double sinc(double x) { return x == 0 ? 1 : std::sin(x) / x; }

/// By the secant method, from `centre + offset`. A step is also short if the point before lies far off, where the
/// function is huge, so the root is accepted only after two short steps.
std::optional<Frequency> find_root(const auto& function, double centre, Frequency offset) {
    constexpr int most_iterations = 40;
    const double tolerance = 1e-5 * std::abs(offset);
    Frequency before = centre + offset, root = centre + 0.9 * offset, value_before = function(before);
    for (int i = 0; i < most_iterations; ++i) {
        const Frequency value = function(root), step = value * (root - before) / (value - value_before);
        if (std::abs(step) < tolerance && std::abs(root - before) < tolerance) return root;
        before = std::exchange(root, root - step);
        value_before = value;
    }
    return std::nullopt;
}

}  // namespace

/// The plasma's, at one alias: the factors of the equations above that do not depend on omega.
struct Dispersion::Response {
    double frequency, damping;
    Eigen::Matrix3d electric, magnetic;  // the force on a displacement, from E
    Eigen::Matrix3d by_cosine, by_sine;  // the current, from a displacement

    /// sin(phi), and the term that the current adds to Yee's equations over [omega].
    [[nodiscard]] std::pair<Frequency, Eigen::Matrix3cd> at(Frequency omega, double dt) const {
        const Frequency phi = (omega + Frequency(0, damping) - frequency) * dt / 2.0, sine = std::sin(phi);
        const Eigen::Matrix3cd force = electric + magnetic * (dt / 2 / std::tan(omega * dt / 2.0));
        return {sine, (by_cosine * std::cos(phi) + by_sine * sine) * force * (-dt * dt / 4 / (sine * sine))};
    }
};

Dispersion::Dispersion(const DriftingPlasma& plasma, const Eigen::Array3d& phase, const Eigen::Array3d& alias)
    : plasma_(plasma),
      gamma_(std::sqrt(1 + plasma.u.squaredNorm())),
      v_(plasma.u / gamma_),
      phase_(phase),
      on_grid_(2 * (phase / 2).sin() / plasma.spacing),
      alias_((phase + 2 * pi * alias) / plasma.spacing) {}

/// omega_p^2 S^2 / gamma, with the binomial filter.
double Dispersion::coupling(const Eigen::Array3d& p) const {
    const double shape = std::pow((p * plasma_.spacing / 2).unaryExpr(&sinc).prod(), 2 * (plasma_.order + 1));
    return plasma_.frequency_squared / gamma_ * shape * std::pow((phase_ / 2).cos().prod(), 2 * plasma_.smoothing);
}

double Dispersion::detuning() const {
    const double frequency = 2 * std::sin(v_.dot(alias_.matrix()) * plasma_.dt / 2) / plasma_.dt;
    return frequency * frequency - on_grid_.square().sum() - coupling(phase_ / plasma_.spacing);
}

double Dispersion::width() const { return std::cbrt(coupling(alias_) * alias_.matrix().norm()); }

Dispersion::Response Dispersion::response(const Eigen::Array3d& p) const {
    const Eigen::Vector3d wave = p, direction = v_.normalized();
    const Eigen::Array3d theta = p * v_.array() * plasma_.dt / 2, sine = theta.sin(), cosine = theta.cos();
    Eigen::Vector3d over_s, corrector = Eigen::Vector3d::Ones();
    Eigen::Matrix3d by_cosine, by_sine;
    for (int a = 0; a < 3; ++a) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        over_s[a] = p[a] == 0 ? 1 : p[a] / on_grid_[a];
        if (plasma_.corrector && a != plasma_.corrector_axis)
            corrector[a] = plasma_.corrector(phase_[plasma_.corrector_axis]);
        const double along = v_[a] * sinc(theta[a]), across = cosine[b] * cosine[c] - sine[b] * sine[c] / 3;
        by_cosine.row(a) = along * across * wave;
        by_sine(a, a) = 2 / plasma_.dt * cosine[a] * across;
        by_sine(a, b) = -along * (sine[b] * cosine[c] + cosine[b] * sine[c] / 3) * p[b];
        by_sine(a, c) = -along * (sine[c] * cosine[b] + cosine[c] * sine[b] / 3) * p[c];
    }
    const Eigen::Matrix3d identity = Eigen::Matrix3d::Identity();
    const Eigen::Matrix3d mobility = coupling(p) * (identity - v_ * v_.transpose());
    return {.frequency = wave.dot(v_),
            .damping = std::hypot(wave.dot(direction) * plasma_.spread_along,
                                  wave.cross(direction).norm() * plasma_.spread_across),
            .electric = mobility * corrector.cwiseProduct(over_s).asDiagonal(),
            .magnetic = mobility * (wave * v_.transpose() - wave.dot(v_) * identity) * over_s.asDiagonal(),
            .by_cosine = over_s.asDiagonal() * by_cosine,
            .by_sine = over_s.asDiagonal() * by_sine};
}

// Of the aliases that are not resonant, only m = 0 matters. Three roots lie about the resonant alias's frequency, as
// the cube roots of a number of either sign.
UnstableMode Dispersion::solve() const {
    const double dt = plasma_.dt;
    const Eigen::Vector3d k = on_grid_;
    const Eigen::Array3d wave = phase_ / plasma_.spacing;
    const Response resonant = response(alias_), main = response(wave);
    const Eigen::Matrix3d curl_curl = k.squaredNorm() * Eigen::Matrix3d::Identity() - k * k.transpose();
    const auto determinant = [&](Frequency omega) {
        const Frequency w = 2 / dt * std::sin(omega * dt / 2.0);
        auto [sine, current] = resonant.at(omega, dt);
        if ((alias_ != wave).any()) current += main.at(omega, dt).second;
        return (w * w * Eigen::Matrix3d::Identity() - curl_curl + w * current).determinant() * sine * sine;
    };
    UnstableMode fastest;
    for (const double angle : {pi / 3, pi / 2, 2 * pi / 3}) {
        const std::optional<Frequency> omega = find_root(determinant, resonant.frequency, std::polar(width(), angle));
        if (!omega || omega->imag() <= fastest.growth_rate) continue;
        const Eigen::Array3d velocity = phase_.sin() / plasma_.spacing * dt / std::sin(omega->real() * dt);
        fastest = {omega->imag(), velocity.max(-1).min(1)};
    }
    return fastest;
}

}  // namespace trine::particles

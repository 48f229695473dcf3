// Searches the box's modes and their aliases for resonances. These lie on surfaces in k, which are found along lines
// that run in the direction of the drift's largest component.
#include "particles/pic/cherenkov_growth.h"

#include <algorithm>
#include <numbers>
#include <vector>

#include "particles/pic/cherenkov_dispersion.h"

namespace trine::particles {
namespace {

using std::numbers::pi;

class ResonanceSearch {
public:
    explicit ResonanceSearch(const DriftingPlasma& plasma)
        : plasma_(plasma), is_oblique_((plasma.u.array() != 0).count() > 1) {
        plasma.u.head(plasma.dimensions).cwiseAbs().maxCoeff(&along_);
        for (int a = 0; a < plasma.dimensions; ++a) {
            if (a != along_) stands_for_ *= double(mode_count(a)) / sample_count(a);
        }
    }

    [[nodiscard]] UnstableMode fastest() const {
        UnstableMode fastest;
        for (const Eigen::Array3d& alias : combinations([&](int axis) { return aliases(axis); })) {
            for (Eigen::Array3d phase : combinations([&](int axis) { return phases_across(axis); })) {
                if (!may_exceed(phase, alias, fastest.growth_rate)) continue;
                for (const double mode : is_oblique_&& alias.isZero() ? whole_line() : resonances(phase, alias)) {
                    phase[along_] = mode;
                    const Dispersion dispersion(plasma_, phase, alias);
                    if (dispersion.width() < fastest.growth_rate) continue;
                    const UnstableMode root = dispersion.solve();
                    if (root.growth_rate > fastest.growth_rate) fastest = root;
                }
            }
        }
        return fastest;
    }

private:
    static std::vector<Eigen::Array3d> combinations(const auto& values_along) {
        std::vector<Eigen::Array3d> all;
        for (const double x : values_along(0)) {
            for (const double y : values_along(1)) {
                for (const double z : values_along(2)) all.emplace_back(x, y, z);
            }
        }
        return all;
    }

    /// In a whole turn of k dx.
    [[nodiscard]] int mode_count(int axis) const { return plasma_.cells[axis] * (plasma_.periodic[axis] ? 1 : 2); }
    [[nodiscard]] int sample_count(int axis) const {
        return std::min(mode_count(axis), plasma_.dimensions == 2 ? 192 : 32);
    }

    /// The strongest come first. An axis along which the plasma is at rest adds no resonances.
    [[nodiscard]] std::vector<double> aliases(int axis) const {
        if (axis >= plasma_.dimensions || plasma_.u[axis] == 0) return {0};
        if (axis != along_) return {0, -1, 1, -2, 2};
        return {0, -1, 1, -2, 2, -3, 3, -4, 4};
    }

    /// The box's own modes along a transverse axis; or an even sample of them, if there are many. The sign of k
    /// matters only where the plasma drifts.
    [[nodiscard]] std::vector<double> phases_across(int axis) const {
        if (axis >= plasma_.dimensions || axis == along_) return {0};
        const int samples = sample_count(axis);
        std::vector<double> phases;
        for (int i = plasma_.u[axis] == 0 ? 0 : -(samples - 1) / 2; 2 * i < samples; ++i)
            phases.push_back(2 * pi * i / samples);
        return phases;
    }

    /// Whether a resonance anywhere on the line through `phase` could be wide enough to grow at that rate.
    [[nodiscard]] bool may_exceed(Eigen::Array3d phase, const Eigen::Array3d& alias, double rate) const {
        constexpr int samples = 4;
        for (int i = 0; i < samples; ++i) {
            phase[along_] = pi * (i + 0.5) / samples;
            if (Dispersion(plasma_, phase, alias).width() > rate) return true;
        }
        return false;
    }

    /// An oblique drift is also unstable away from any resonance, for one to filaments that lie along it.
    [[nodiscard]] std::vector<double> whole_line() const {
        const int samples = std::min(mode_count(along_), 48);
        std::vector<double> phases;
        for (int i = 0; 2 * i < samples; ++i) phases.push_back(2 * pi * i / samples);
        return phases;
    }

    /// The k dx on that line at which the detuning crosses zero, or comes nearest to it.
    [[nodiscard]] std::vector<double> resonances(Eigen::Array3d phase, const Eigen::Array3d& alias) const {
        constexpr int intervals = 32, halvings = 12;
        const auto detuning = [&](double at) {
            phase[along_] = at;
            return Dispersion(plasma_, phase, alias).detuning();
        };
        const auto edge = [](int i) { return pi * std::max(double(i), 0.01) / intervals; };
        std::array<double, intervals + 1> at_edge{};
        for (int i = 0; i <= intervals; ++i) at_edge[i] = detuning(edge(i));

        std::vector<double> found;
        for (int i = 0; i < intervals; ++i) {
            double low = edge(i), high = edge(i + 1);
            if (at_edge[i] * at_edge[i + 1] < 0) {
                for (int h = 0; h < halvings; ++h) {
                    const double middle = (low + high) / 2;
                    (detuning(middle) * at_edge[i] > 0 ? low : high) = middle;
                }
                add_modes_near(low, found);
            } else if (i > 0 && at_edge[i - 1] / at_edge[i] > 1 && at_edge[i + 1] / at_edge[i] > 1) {
                add_modes_near(low, found);
            }
        }
        return found;
    }

    /// A periodic box has only the modes on either side. Where one line stands for several, the nearest of their modes
    /// is that many times nearer.
    void add_modes_near(double phase, std::vector<double>& modes) const {
        if (!plasma_.periodic[along_]) return modes.push_back(phase);
        const double unit = 2 * pi / plasma_.cells[along_], below = std::floor(phase / unit) * unit;
        for (const double mode : {below, below + unit}) {
            if (mode > 0 && mode < pi) modes.push_back(std::lerp(phase, mode, 1 / stands_for_));
        }
    }

    const DriftingPlasma& plasma_;
    bool is_oblique_;
    int along_ = 0;
    double stands_for_ = 1;
};

}  // namespace

UnstableMode fastest_cherenkov_mode(const DriftingPlasma& plasma) { return ResonanceSearch(plasma).fastest(); }

}  // namespace trine::particles

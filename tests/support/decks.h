// Plasmas for tests, and what is measured on them.
#pragma once

#include <numbers>

#include "particles/pic/simulation.h"
#include "tests/support/backends.h"

namespace trine::test {

using Settings = std::vector<std::string>;
using Simulation = std::unique_ptr<particles::Simulation>;
using std::numbers::pi;

inline Settings operator+(Settings first, const Settings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline bool asked_for_long_runs() { return std::getenv("TRINE_LONG") != nullptr; }

class PlasmaTest : public LongKernelTest {
protected:
    Simulation start(std::string_view text, const Settings& settings = {}) {
        return particles::make_simulation(particles::parse_deck(text, settings), device->make_queue());
    }
    /// One of assets/plasma/.
    Simulation start_asset(const std::string& name, const Settings& settings = {});
};

/// The time series of one of the deck's Fourier modes, between two times.
struct Signal {
    Signal(particles::Simulation& plasma, double from, double to, int mode = 0);

    /// The omega + i gamma of the damped cosine that fits best, where the mode keeps one phase.
    [[nodiscard]] std::complex<double> frequency() const;
    /// The least-squares slope of log |amplitude|.
    [[nodiscard]] double growth_rate() const;

    double dt;
    std::vector<std::complex<double>> values;
};

/// div E - rho on every node that is not at an end of the box; or div B, in the middle of every cell.
std::vector<double> gauss_residual(particles::Simulation& plasma);
std::vector<double> magnetic_divergence(particles::Simulation& plasma);

double largest(const std::vector<double>& values);
double largest_difference(const std::vector<double>& a, const std::vector<double>& b);
/// The mean over the physical particles of a function of the macroparticle's index.
double weighted_mean(const PlasmaParticles& particles, const std::function<double(int)>& value);
double total_energy(const PlasmaSample& sample);

/// One of the deck's diagnostics, at every step so far.
std::vector<double> diagnostic(particles::Simulation& plasma, std::string_view name);
inline double latest(particles::Simulation& plasma, std::string_view name) { return diagnostic(plasma, name).back(); }

/// A TOML list of the first few entries.
std::string first_of(int count, const std::vector<std::string>& entries);

}  // namespace trine::test

// Moments, histograms, tracks and the balance of energy and charge; and bunches, whose moments they show.
#include <numeric>

#include "tests/support/decks.h"

namespace trine::test {
namespace {

using Diagnostics = PlasmaTest;
using Bunches = PlasmaTest;
ON_EVERY_BACKEND(Diagnostics);
ON_EVERY_BACKEND(Bunches);

double mean_value(const PlasmaField& field) {
    return std::reduce(field.values.begin(), field.values.end()) / double(field.values.size());
}

constexpr std::string_view tracer_gas = R"toml(
    grid = { cells = [8, 4], upper = [8, 2], fields = ["conducting", "periodic"], particles = ["reflecting", "periodic"] }
    time.steps = 20
    species.a = { tracer = true, charge = 2, mass = 5, density = 3, per_cell = 1024, start = "quiet" })toml";

TEST_P(Diagnostics, MomentsAreThoseOfADriftingMaxwellJuttnerDistribution) {
    for (const auto& [u, temperature] : {std::pair(0.0, 1e-11), {2.0, 5.0}, {300.0, 1e-3}}) {
        const auto plasma = start(tracer_gas, {fmt::format("species.a.drift=[0, 0, {}]", u),
                                               fmt::format("species.a.temperature={}", temperature)});
        for (const double density : plasma->field("a_density").values) EXPECT_NEAR(density, 3, 1e-5);
        EXPECT_NEAR(mean_value(plasma->field("a_jz")), 6 * u / std::hypot(1, u), 0.01);
        EXPECT_NEAR(mean_value(plasma->field("a_temperature")) / temperature, 1, 0.01) << u;
    }
}

TEST_P(Diagnostics, AnAverageIsTheMeanOfItsSteps) {
    const Settings moving{"species.a.density='1 + x'", "species.a.per_cell=4", "species.a.thermal=0.5",
                          "output.moments=['density']", "output.every=10"};
    const auto plain = start(tracer_gas, moving),
               averaging = start(tracer_gas, moving + Settings{"output.average={steps=7, stride=3}"});
    std::vector<double> mean(36);
    for (const int steps : {14, 3, 3}) {
        plain->step(steps);
        std::ranges::transform(mean, plain->field("a_density").values, mean.begin(),
                               [](double sum, double n) { return sum + n / 3; });
    }
    const auto ending = start(tracer_gas, moving + Settings{"output.average={steps=7, stride=3}", "output.every=18"});
    for (const auto& plasma : {averaging.get(), ending.get()}) {
        plasma->step(20);
        EXPECT_LT(largest_difference(plasma->field("a_density").values, mean), 1e-12);
    }
}

TEST_P(Diagnostics, AnEnergySpectrumIsMaxwellian) {
    const auto plasma = start(tracer_gas, {"species.a.temperature=1e-3",
                                           "histogram.spectrum={species='a', axes='energy', upper=4e-3, bins=8}",
                                           "histogram.map={species='a', axes=['y', 'ux/sqrt(2e-4)'], lower=[0, -1], "
                                           "upper=[2, 1], bins=[4, 1], weight=2}"});
    const auto below = [](double x) { return std::erf(std::sqrt(x)) - 2 * std::sqrt(x / pi) * std::exp(-x); };
    const PlasmaField spectrum = plasma->field("spectrum"), map = plasma->field("map");
    for (int i = 0; i < 8; ++i)
        EXPECT_NEAR(spectrum.values[i] * 5e-4 / 48, below((i + 1) / 2.0) - below(i / 2.0), 0.003);
    EXPECT_THAT(map.points, testing::ElementsAre(4, 1));
    for (const double value : map.values) EXPECT_NEAR(value, 24 * std::erf(std::sqrt(0.5)), 0.2);
}

TEST_P(Diagnostics, ATrackFollowsItsParticleUntilItLeaves) {
    const auto plasma = start(R"toml(
        grid = { cells = [40, 8], upper = [10, 2], fields = "conducting" }
        time = { dt = 0.1, steps = 300 }
        window.start = 2
        species.a = { positions = [[9, 1], [3, 0.5]], drift = [0.75, 0, 0] }
        output.tracks.a = [1, 0])toml");
    plasma->step(300);
    const std::vector<double> x = diagnostic(*plasma, "track.a.1.x");
    EXPECT_NEAR(x[100], 9, 1e-4);
    EXPECT_EQ(diagnostic(*plasma, "track.a.1.y")[100], 0.5);
    EXPECT_EQ(diagnostic(*plasma, "track.a.0.ux")[0], 0.75);
    EXPECT_TRUE(std::isnan(x[140]));
}

TEST_P(Diagnostics, TheBooksBalanceInAWakeWithAWindow) {
    const auto plasma = start(R"toml(
        plasma.order = 2
        grid = { cells = [200, 24], lower = [-10, -3], upper = [0, 3], fields = "absorbing" }
        time.end = 20
        window.start = 0
        laser.a = { a0 = 1.5, wavelength = 1, duration = 1.5, centre = -4, waist = 1.5, polarisation = "z" }
        species.electrons = { density = "x > 0", thermal = 0.05, per_cell = 2 }
        output.balance = true)toml");
    plasma->step(plasma->deck().steps);
    const double first = total_energy(plasma->history(0)[0]);
    EXPECT_GT(latest(*plasma, "energy_out"), 0.2 * first);
    EXPECT_LT(measured("error", largest(diagnostic(*plasma, "energy_error")) / first), 0.01);
    EXPECT_LT(std::abs(latest(*plasma, "charge_error")), 1e-6);
}

constexpr std::string_view witness = R"toml(
    plasma = { units = "SI", order = 2, pusher = "vay" }
    grid = { cells = [32, 40, 40], lower = [-16e-6, -10e-6, -10e-6], upper = [16e-6, 10e-6, 10e-6], fields = "conducting" }
    time.steps = 1
    [species.beam]
    drift = [1000, 0, 0]
    thermal = [10, 0, 0]
    bunch = { charge = 50e-12, particles = 40000, centre = [0, 0, 0], size = [3e-6, 1e-6, 1e-6], emittance = 2e-6, alpha = [0, 1.5, 0] })toml";

TEST_P(Bunches, ABunchHasItsChargeEmittanceAndField) {
    const auto plasma = start(witness);
    const PlasmaParticles all = plasma->particles("beam");
    EXPECT_EQ(std::ranges::count(all.weight, all.weight[0]), 40000);
    EXPECT_NEAR(all.weight[0] * 40000 * particles::si::e / 50e-12, 1, 1e-6);
    const auto mean = [&](const std::vector<double>& a, const std::vector<double>& b) {
        return weighted_mean(all, [&](int i) { return a[i] * b[i]; });
    };
    for (const auto& [axis, alpha] : {std::pair(1, 1.5), {2, 0.0}}) {
        const std::vector<double>&x = all.position[axis], &u = all.u[axis];
        EXPECT_NEAR(std::sqrt(mean(x, x) * mean(u, u) - std::pow(mean(x, u), 2)) / 2e-6, 1, 0.005);
        EXPECT_NEAR(-mean(x, u) / 2e-6, alpha, 0.01);
    }
    EXPECT_NEAR(std::sqrt(weighted_mean(all, [&](int i) { return std::pow(all.u[0][i] - 1000, 2); })), 10, 0.05);
    // Outside a fast bunch the field is that of a line charge: here at x = 0 and y = 4.25 um, in a square pipe.
    const double line = -50e-12 / (std::sqrt(2 * pi) * std::hypot(3e-6, 0.5e-6));
    const double ey = plasma->field("Ey").values[(20 * 40 + 28) * 33 + 16];
    EXPECT_NEAR(ey / (line / (2 * pi * particles::si::epsilon0 * 4.25e-6)), 1, 0.03);
    const std::vector<double> bz = plasma->field("Bz").values;
    EXPECT_NEAR(bz[(20 * 40 + 28) * 32 + 16] * particles::si::c / ey, 1, 0.03);
}

TEST_P(Bunches, In2DItIsTheMiddleSlice) {
    const auto plasma =
        start(witness, {"grid={cells=[128, 160], lower=[-16e-6, -10e-6], upper=[16e-6, 10e-6], fields='conducting'}",
                        "species.beam.bunch.centre=[0, 0]", "species.beam.bunch.particles=200000"});
    const double peak = 50e-12 / particles::si::e / (std::pow(2 * pi, 1.5) * 3e-18);
    EXPECT_NEAR(plasma->field("beam_density").values[80 * 129 + 64] / peak, 1, 0.02);
}

}  // namespace
}  // namespace trine::test

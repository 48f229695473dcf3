// Beams: their small gains and moves, their own fields, their tails, and leaving the box.
#include <numeric>

#include "tests/support/decks.h"

namespace trine::test {
namespace {

using Beams = PlasmaTest;
ON_EVERY_BACKEND(Beams);

constexpr std::string_view accelerator = R"toml(
    plasma.deterministic = true
    grid = { cells = [64], upper = [64] }
    time = { dt = 0.5, steps = 2000 }
    external.E = [-1e-3, 0, 0])toml";

TEST_P(Beams, Float32KeepsAFastParticlesGain) {
    for (const auto& [u, pusher] : {std::pair(2e4, "boris"), {-2e5, "vay"}, {2e6, "higuera-cary"}}) {
        const auto plasma = start(accelerator, {fmt::format("species.one={{positions=[[1]], drift=[{}, 0, 0]}}", u),
                                                fmt::format("plasma.pusher={}", pusher)});
        plasma->step(2000);
        EXPECT_NEAR(plasma->particles("one").u[0][0] - u, 1, 0.001) << u;
    }
}

// These have no common drift, like electrons that a wake has accelerated from rest. u's last place is 4 kicks.
TEST_P(Beams, Float32KeepsTheGainOfAFastTail) {
    const auto plasma =
        start(accelerator, {R"(species.tail={tracer=true, density=1, drift=["x < 32 ? -2e4 : 2e4", 0, 0]})"});
    plasma->step(2000);
    const PlasmaParticles tail = plasma->particles("tail");
    for (const double u : tail.u[0]) EXPECT_NEAR(u - std::copysign(2e4, u), 1, 0.01);
}

// A position's last place is up to 6e-8 of a cell. These moves are a sixtieth of that, and 1.4 times it. They start on
// a face, at powers of two and between them.
TEST_P(Beams, Float32KeepsASlowParticlesMove) {
    constexpr std::array starts{1.0, 2.5, 3.25, 4.7, 5.999};
    for (const auto& [u, solver] : {std::pair(2e-9, "electromagnetic"), {1.7e-7, "electrostatic"}}) {
        const auto plasma = start(
            "plasma.deterministic = true\ngrid = { cells = [8, 8], upper = [8, 8] }\ntime = { dt = 0.5, steps = 4000 }",
            {fmt::format("species.slow={{drift=[{0}, -{0}, 0], positions=[[1, 1], [2.5, 2.5], [3.25, 3.25], "
                         "[4.7, 4.7], [5.999, 5.999]]}}",
                         u),
             "species.still={positions=[[0.5, 1]]}", fmt::format("plasma.solver={}", solver)});
        plasma->step(4000);
        const PlasmaParticles slow = plasma->particles("slow");
        for (std::size_t i = 0; i < starts.size(); ++i) {
            EXPECT_NEAR(slow.position[0][i] - starts[i], 2000 * u, 3e-7) << u;
            EXPECT_NEAR(slow.position[1][i] - starts[i], -2000 * u, 3e-7) << u;
        }
        EXPECT_EQ(plasma->particles("still").position, (std::vector<std::vector<double>>{{0.5}, {1}}));
    }
}

// By Ampere's law a uniform current builds up E = -q n v t.
TEST_P(Beams, Float32KeepsTheCurrentOfSlowIons) {
    for (const double u : {2e-9, -1.7e-7}) {
        const auto plasma = start(R"toml(
            grid = { cells = [16], upper = [16] }
            time = { dt = 0.5, steps = 2000 }
            species.ions = { charge = 1, mass = 1e12, density = 1, per_cell = 16, start = "lattice" })toml",
                                  {fmt::format("species.ions.drift=[{}, 0, 0]", u)});
        plasma->step(2000);
        const std::vector<double> ex = plasma->field("Ex").values;
        for (const double e : ex) EXPECT_NEAR(e / (-1000 * u), 1, 0.02) << u;
    }
}

constexpr std::string_view bunch = R"toml(
    plasma = { order = 2, pusher = "vay" }
    grid = { cells = [100, 80], lower = [-6, -4], upper = [4, 4], fields = "conducting" }
    time.end = 20
    [species.bunch]
    density = "exp(-x^2/2 - 2*y^2)"
    drift = [200, 0, 0]
    start = "lattice")toml";

TEST_P(Beams, ABunchInAVacuumCoasts) {
    for (const int u : {200, 2000}) {
        const auto plasma = start(bunch, {"window.start=0", fmt::format("species.bunch.drift=[{}, 0, 0]", u),
                                          fmt::format("constants.n={}", u / 200),
                                          "species.bunch.density='n*exp(-x^2/2 - 2*y^2)*(abs(x) < 3)'"});
        plasma->step(plasma->deck().steps);
        const PlasmaParticles all = plasma->particles("bunch");
        EXPECT_NEAR(std::sqrt(weighted_mean(all, [&](int i) { return std::pow(all.position[1][i], 2); })), 0.5, 0.002);
        EXPECT_NEAR(weighted_mean(all, [&](int i) { return all.u[0][i]; }) / u, 1, 2e-4);
    }
}

// A Lorentz boost of the bunch at rest, which is round, gives E = gamma E' across the motion, and B = beta x E.
TEST_P(Beams, AnObliqueBunchHasTheBoostedField) {
    const auto plasma = start(bunch, {"plasma.precision=float64", "grid.cells=[160, 160]", "grid.lower=[-8, -8]",
                                      "grid.upper=[8, 8]", "species.bunch.drift=[1.224745, -1.224745, 0]",
                                      "species.bunch.density='exp(-(4*(x - y)^2 + (x + y)^2)/4/0.5^2)'"});
    EXPECT_LT(largest(gauss_residual(*plasma)), 1e-11);
    EXPECT_LT(largest(magnetic_divergence(*plasma)), 1e-12);
    // At (0.75, 0.75), with gamma = 2. In the rest frame the density is 1/2, and sigma is 1/2.
    const double r = 0.75 * std::numbers::sqrt2, across = -2 * 0.5 * 0.25 / r * (1 - std::exp(-2 * r * r));
    const std::vector<double> ey = plasma->field("Ey").values, bz = plasma->field("Bz").values;
    EXPECT_NEAR((ey[87 * 161 + 87] + ey[87 * 161 + 88]) / std::numbers::sqrt2 / across, 1, 0.02);
    EXPECT_NEAR(bz[87 * 160 + 87] / (std::sqrt(0.75) * across), 1, 0.02);
}

// Its half width grows by n t^2 / (2 gamma^3).
TEST_P(Beams, ASheetBeamSpreadsAtItsRelativisticRateOrIsRefused) {
    constexpr std::string_view sheet = R"toml(
        grid = { cells = [4, 256], lower = [0, -8], upper = [0.25, 8], fields = ["periodic", "conducting"] }
        time = { dt = 0.03, end = 9 }
        species.beam = { density = "0.01*(abs(y) < 1)", per_cell = [1, 4], start = "lattice" })toml";
    for (const double u : {2.0, 10.0}) {
        const std::string drift = fmt::format("species.beam.drift=[{}, 0, 0]", u);
        const auto plasma = start(sheet, {drift});
        const auto half_width = [&] {
            const PlasmaParticles all = plasma->particles("beam");
            return std::sqrt(3 * weighted_mean(all, [&](int i) { return std::pow(all.position[1][i], 2); }));
        };
        const double before = half_width();
        plasma->step(plasma->deck().steps);
        EXPECT_NEAR((half_width() / before - 1) / (0.01 * 81 / 2 / std::pow(1 + u * u, 1.5)), 1, 0.02) << u;
        EXPECT_THAT(
            [&] {
                start(sheet, {drift, "plasma.solver=electrostatic"});
            },
            throws<InputError>("electromagnetic"));
    }
}

TEST_P(Beams, ABunchHasNoWeightlessTailsButKeepsAFaintHalo) {
    const auto plasma = start(bunch);
    const PlasmaParticles all = plasma->particles("bunch");
    const double area = 0.01 * double(all.id.size());
    EXPECT_LT(area, pi * 4.5 * 2.25);
    EXPECT_NEAR(std::accumulate(all.weight.begin(), all.weight.end(), 0.0) / pi, 1, 1e-3);
    EXPECT_EQ(plasma->estimate().peak_count[0], std::ssize(all.id));
    EXPECT_EQ(start(bunch, {"species.bunch.density='exp(-x^2/2 - 2*y^2) + 1e-6'"})->particle_count(), 8000);
}

// Without the corrector and its filter, these spreads pass 1.
TEST_P(Beams, ADriftingPlasmaIsNumericallyStable) {
    for (const Settings& settings :
         {Settings{}, {"time.dt=0.2"}, {"constants.u=0", "constants.v=-50", "plasma.order=2"}}) {
        const auto plasma = start(R"toml(
            constants = { u = 20, v = 0 }
            grid = { cells = [32, 32], upper = [16, 16] }
            time.end = 200
            species.electrons = { density = 1, drift = ["u", "v", 0], thermal = 1e-3, per_cell = 2 }
            species.positrons = { charge = 1, density = 1, drift = ["u", "v", 0], thermal = 1e-3, per_cell = 2 })toml",
                                  settings);
        plasma->step(plasma->deck().steps);
        const PlasmaParticles all = plasma->particles("electrons");
        const std::vector<double>& across = all.u[1 - plasma->deck().stream_axis.value_or(0)];
        EXPECT_LT(std::sqrt(weighted_mean(all, [&](int i) { return across[i] * across[i]; })), 0.02);
    }
    EXPECT_FALSE(particles::parse_deck(bunch, {"grid.lower=[-16, -4]"}).stream_axis);
}

TEST_P(Beams, ChargeThatLeavesThroughAPmlTakesItsFieldAlong) {
    for (const Settings& settings : {Settings{"species.bunch.drift=[0.4, 0, 0]"},
                                     {"species.bunch.drift=[0, -3, 0]", "plasma.order=1", "plasma.smoothing=1"},
                                     {"species.bunch.drift=[-0.5, 0.4, 0]", "plasma.order=3"}}) {
        const auto plasma =
            start(bunch, settings + Settings{"grid.fields=absorbing", "grid.cells=[50, 40]", "time.end=60",
                                             "species.bunch.density='1e-4*(x^2 + y^2 < 1)'"});
        plasma->step(plasma->deck().steps);
        const std::vector<PlasmaSample> history = plasma->history(0);
        EXPECT_EQ(plasma->particle_count(), 0);
        EXPECT_LT(history.back().electric_energy / history[0].electric_energy, 0.05) << settings[0];
    }
}

// The electrons start on ions that stay, and are far too fast for those to hold them back.
TEST_P(Beams, FastElectronsLeaveAChargedTargetAndNothingOnTheBoundary) {
    const Settings disc{"grid.fields=absorbing", "grid.cells=[50, 40]", "time.end=60",
                        "species.bunch.drift=[0.4, 0, 0]",
                        "species.ions={charge=1, mass=1e9, density='1e-4*(x^2 + y^2 < 1)', start='lattice'}"};
    const auto plasma = start(bunch, disc + Settings{"species.bunch.density='1e-4*(x^2 + y^2 < 1)'"});
    plasma->step(plasma->deck().steps);
    const std::vector<double> ex = plasma->field("Ex").values;  // at y = 0, and x = 2.9 and -2.9
    EXPECT_NEAR(ex[20 * 50 + 44] / (1e-4 / 2 / 2.9), 1, 0.1);
    EXPECT_NEAR(ex[20 * 50 + 15] / (1e-4 / 2 / 2.9), -1, 0.1);
}

}  // namespace
}  // namespace trine::test

// Conservation of charge, energy, momentum and particles; and bitwise repeatability.
#include <numeric>

#include "tests/support/decks.h"

namespace trine::test {
namespace {

using Conservation = PlasmaTest;
ON_EVERY_BACKEND(Conservation);

// Fast particles in unequal cells, on a grid that does not fill its last tiles.
constexpr std::string_view hot_pair = R"toml(
    plasma = { background = "matched", deterministic = true }
    grid = { cells = [70], upper = [7] }
    time.steps = 40
    [species.electrons]
    density = "1 + 0.5*sin(3*x)"
    drift = [0.3, -0.2, 0.1]
    thermal = 0.7
    per_cell = 5
    [species.ions]
    charge = 2
    mass = 4
    density = 0.5
    thermal = 0.2
    per_cell = 2)toml";

Settings shaped(int dimensions, int order, int bits, const Settings& more = {}) {
    const std::array cells{"[70]", "[21, 18]", "[9, 6, 5]"}, upper{"[7]", "[2.1, 2.5]", "[0.9, 0.8, 0.4]"};
    Settings settings{fmt::format("grid.cells={}", cells[dimensions - 1]),
                      fmt::format("grid.upper={}", upper[dimensions - 1]), fmt::format("plasma.order={}", order),
                      fmt::format("plasma.precision=float{}", bits)};
    settings.insert(settings.end(), more.begin(), more.end());
    return settings;
}

double change_of_gauss_residual(particles::Simulation& plasma) {
    const std::vector<double> before = gauss_residual(plasma);
    plasma.step(plasma.deck().steps);
    return largest_difference(gauss_residual(plasma), before);
}

double energy_change(particles::Simulation& plasma) {
    const std::vector<PlasmaSample> history = plasma.history(0);
    return std::abs(total_energy(history.back()) / total_energy(history[0]) - 1);
}

TEST_P(Conservation, ChargeInTheBenchmark) {
    for (const auto& [bits, tolerance] : {std::pair(32, 1e-4), std::pair(64, 1e-11)}) {
        const auto plasma = start_asset(
            "thermal", {"constants.n=16", "time.steps=1000", fmt::format("plasma.precision=float{}", bits)});
        EXPECT_LT(measured(fmt::format("float{}", bits), change_of_gauss_residual(*plasma)), tolerance);
        EXPECT_LT(measured(fmt::format("energy_float{}", bits), energy_change(*plasma)), 1e-3);
    }
}

TEST_P(Conservation, ChargeAndEnergyInEveryKernel) {
    for (int variant = 0; variant < 18; ++variant) {
        const int dimensions = variant % 3 + 1, order = variant / 3 % 3 + 1, bits = variant < 9 ? 32 : 64;
        SCOPED_TRACE(fmt::format("{}D, order {}, float{}", dimensions, order, bits));
        const auto plasma = start(hot_pair, shaped(dimensions, order, bits));
        const std::int64_t count = plasma->particle_count();
        EXPECT_LT(change_of_gauss_residual(*plasma), bits == 32 ? 1e-5 : 1e-12);
        EXPECT_LT(largest(magnetic_divergence(*plasma)), bits == 32 ? 1e-5 : 1e-13);
        EXPECT_LT(energy_change(*plasma), 2e-3);
        EXPECT_EQ(plasma->particle_count(), count);
    }
}

TEST_P(Conservation, ChargeAtWallsAndWithSmoothing) {
    for (int order = 1; order <= 3; ++order) {
        for (const char* particles : {"reflecting", "absorbing"}) {
            SCOPED_TRACE(fmt::format("order {}, {}", order, particles));
            const auto plasma =
                start(hot_pair, shaped(4 - order, order, 64,
                                       {"grid.fields=conducting", fmt::format("grid.particles={}", particles),
                                        fmt::format("plasma.smoothing={}", order - 1)}));
            const std::int64_t count = plasma->particle_count();
            EXPECT_LT(change_of_gauss_residual(*plasma), 1e-12);
            EXPECT_EQ(plasma->particle_count() == count, particles == std::string_view("reflecting"));
        }
    }
}

TEST_P(Conservation, ChargeThatAllMeetsOnOneNode) {
    for (const int radius : {48, 80}) {
        const auto plasma = start(R"toml(
            plasma = { precision = "float64", solver = "electrostatic" }
            grid = { cells = ["2*R + 4", "2*R + 4"], lower = ["-R - 2", "-R - 2"], upper = ["R + 2", "R + 2"], fields = "conducting" }
            time = { dt = 5e5, steps = 2 }
            species.ions = { charge = 1, density = "1e-20*(x^2 + y^2 < R^2)", drift = ["-x/1e6", "-y/1e6", 0] })toml",
                                  {fmt::format("constants.R={}", radius)});
        const std::vector<double> before = plasma->field("rho").values;
        plasma->step(2);
        EXPECT_NEAR(largest(plasma->field("rho").values) / std::accumulate(before.begin(), before.end(), 0.0), 1, 1e-5);
    }
}

TEST_P(Conservation, EnergyBetweenReflectingWalls) {
    const auto plasma = start(hot_pair, shaped(2, 3, 64, {"grid.fields=conducting", "grid.particles=reflecting"}));
    plasma->step(300);
    EXPECT_LT(measured("change", energy_change(*plasma)), 2e-3);
}

// These particles cross several tiles in a step.
TEST_P(Conservation, ElectrostaticMomentum) {
    for (int dimensions = 1; dimensions <= 3; ++dimensions) {
        const auto plasma =
            start(hot_pair, shaped(dimensions, dimensions, 64,
                                   {"plasma.solver=electrostatic", "plasma.background=uniform", "time.dt=0.8"}));
        const auto momentum = [&](int axis) {
            double sum = 0;
            for (const particles::Species& species : plasma->deck().species) {
                const PlasmaParticles all = plasma->particles(species.name);
                sum +=
                    species.mass * std::inner_product(all.weight.begin(), all.weight.end(), all.u[axis].begin(), 0.0);
            }
            return sum;
        };
        const double before = momentum(dimensions - 1);
        plasma->step(10);
        EXPECT_NEAR(momentum(dimensions - 1) / before, 1, 1e-10) << dimensions;
    }
}

// Streams that cross the periodic boundary by less than float32 resolves, beside fast ones.
TEST_P(Conservation, NoParticleIsLostAtAPeriodicEdge) {
    const auto plasma = start(R"toml(
        plasma.deterministic = true
        grid = { cells = [5, 4, 7], lower = [-1, -1, -1], upper = [1, 1, 1] }
        time.steps = 200
        species.fast = { tracer = true, density = 1, thermal = 3, per_cell = 7 }
        species.slow = { positions = [[-1, -1, -1], [0.99999999, -1, 0.6]], drift = [-1e-9, -1e-8, -1e-30] })toml");
    for (const char* name : {"fast", "slow"}) {
        const PlasmaParticles before = plasma->particles(name);
        plasma->step(100);
        const PlasmaParticles after = plasma->particles(name);
        ASSERT_EQ(after.id, before.id);
        ASSERT_EQ(after.u, before.u);
        for (std::size_t i = 0; i < after.id.size(); ++i) {
            const double gamma = std::sqrt(1 + std::pow(std::hypot(after.u[0][i], after.u[1][i], after.u[2][i]), 2));
            for (int a = 0; a < 3; ++a) {
                const double reached = before.position[a][i] + 100 * plasma->deck().dt * after.u[a][i] / gamma;
                EXPECT_LE(std::abs(after.position[a][i]), 1);
                EXPECT_NEAR(std::remainder(after.position[a][i] - reached, 2), 0, 2e-5);
            }
        }
    }
}

std::vector<std::vector<double>> everything_of(particles::Simulation& plasma) {
    const PlasmaParticles electrons = plasma.particles("electrons");
    std::vector<std::vector<double>> all{plasma.field("Ex").values, plasma.field("Bz").values,
                                         plasma.field("rho").values, electrons.position[0], electrons.u[2]};
    for (const PlasmaSample& sample : plasma.history(0)) {
        all.push_back(
            {sample.electric_energy, sample.magnetic_energy, sample.kinetic_energy[0], sample.modes[0].real()});
    }
    return all;
}

TEST_P(Conservation, RerunsHaveTheSameBits) {
    for (const char* solver : {"electromagnetic", "electrostatic"}) {
        const Settings settings = shaped(
            2, 2, 32, {fmt::format("plasma.solver={}", solver), "time.dt=0.05", "species.electrons.per_cell=20"});
        const auto whole = start(hot_pair, settings);
        whole->step(30);

        const auto watched = particles::make_simulation(
            particles::parse_deck(hot_pair, settings),
            GetParam() == Backend::cpu ? open_queue({.backend = Backend::cpu, .threads = 5}) : device->make_queue());
        for (const int steps : {1, 0, 12, 17}) {
            everything_of(*watched);
            watched->step(steps);
        }
        EXPECT_TRUE(everything_of(*watched) == everything_of(*whole)) << solver;

        Settings reseeded = settings;
        reseeded.emplace_back("plasma.seed=1");
        EXPECT_NE(start(hot_pair, reseeded)->particles("ions").u, start(hot_pair, settings)->particles("ions").u);
    }
}

// The CPU's float64 is the reference that every backend and precision is held to.
TEST_P(Conservation, BackendsAgree) {
    const auto reference = particles::make_simulation(particles::parse_deck(hot_pair, shaped(3, 3, 64)),
                                                      open_queue({.backend = Backend::cpu}));
    reference->step(20);
    for (const auto& [bits, tolerance] : {std::pair(32, 1e-4), std::pair(64, 1e-11)}) {
        const auto plasma = start(hot_pair, shaped(3, 3, bits));
        plasma->step(20);
        for (const char* name : {"Ex", "By", "jz", "rho"}) {
            const std::vector<double> expected = reference->field(name).values;
            EXPECT_LT(largest_difference(plasma->field(name).values, expected), tolerance * largest(expected)) << name;
        }
    }
}

}  // namespace
}  // namespace trine::test

// Starting a plasma: particle loading, the resource estimate, and the decks that are refused.
#include <Eigen/Core>

#include "compute/random.h"
#include "tests/support/decks.h"

namespace trine::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using PlasmaStart = PlasmaTest;
ON_EVERY_BACKEND(PlasmaStart);

constexpr std::string_view warm = R"toml(
    plasma = { units = "SI", background = "matched" }
    grid = { cells = [20, 10], upper = [2e-7, 1e-7] }
    time.steps = 10
    species.electrons = { density = "1e24 * (1 + x/2e-7)", temperature = 100, drift = [0, 0, 0.001], per_cell = 150 })toml";

particles::ResourceEstimate estimate_of(const Settings& settings) {
    return particles::estimate_resources(particles::parse_deck(warm, settings));
}

TEST(PlasmaSequences, InverseNormalInvertsTheErrorFunction) {
    for (const double p : {1e-15, 1e-6, 0.03, 0.4, 0.5, 0.77, 0.9999}) {
        EXPECT_NEAR(std::erfc(-inverse_normal(p) / std::numbers::sqrt2) / 2 / p, 1, 1e-8) << p;
    }
}

TEST_P(PlasmaStart, ParticlesHaveTheDecksMoments) {
    for (const auto& [kind, tolerance] : {std::pair("random", 0.03), {"lattice", 0.03}, {"quiet", 0.002}}) {
        const auto plasma = start(warm, {fmt::format("species.electrons.start={}", kind)});
        const PlasmaParticles all = plasma->particles("electrons");
        ASSERT_EQ(all.id.size(), 20 * 10 * 150);
        const double rest_energy = particles::si::electron_mass * particles::si::c * particles::si::c;
        const double variance = 100 * particles::si::e / rest_energy;
        double number = 0, drift = 0, spread = 0, correlation = 0;
        for (std::size_t i = 0; i < all.id.size(); ++i) {
            number += all.weight[i];
            drift += all.weight[i] * all.u[2][i];
            spread += all.weight[i] * all.u[1][i] * all.u[1][i];
            correlation += all.weight[i] * all.u[0][i] * all.u[1][i];
        }
        EXPECT_NEAR(number / (1.5e24 * 2e-14), 1, 1e-3) << kind;
        EXPECT_NEAR(drift / number, 0.001, tolerance * std::sqrt(variance)) << kind;
        EXPECT_NEAR(spread / number / variance, 1, tolerance) << kind;
        EXPECT_NEAR(correlation / number / variance, 0, tolerance) << kind;
        EXPECT_NEAR(plasma->history(0)[0].kinetic_energy[0] / (number * rest_energy * (3 * variance + 1e-6) / 2), 1,
                    tolerance);
    }
}

// At rest <gamma> = K1 / K2 + 3 theta. In a frame where it drifts at U, <u> = U K3 / K2, and the pressure is theta /
// Gamma.
TEST_P(PlasmaStart, ATemperatureIsMaxwellJuttner) {
    for (const auto& [theta, drift] : {std::pair(0.1, 0.0), {1.0, 0.0}, {10.0, 0.0}, {0.01, 30.0}, {1.0, -2.0}}) {
        const auto plasma = start(
            R"toml(
            grid = { cells = [10], upper = [1] }
            time.steps = 1
            species.hot = { tracer = true, density = 1, per_cell = 10000, start = "quiet" })toml",
            {fmt::format("species.hot.temperature={}", theta), fmt::format("species.hot.drift=[0, {}, 0]", drift)});
        const PlasmaParticles all = plasma->particles("hot");
        const auto gamma = [&](int i) { return std::hypot(1, std::hypot(all.u[0][i], all.u[1][i], all.u[2][i])); };
        const double enthalpy = std::cyl_bessel_k(3, 1 / theta) / std::cyl_bessel_k(2, 1 / theta),
                     frame = std::hypot(1, drift);
        SCOPED_TRACE(fmt::format("theta {}, drift {}", theta, drift));
        EXPECT_NEAR((weighted_mean(all, gamma) - 1) / (frame * enthalpy - theta / frame - 1), 1, 0.005);
        EXPECT_NEAR(weighted_mean(all, [&](int i) { return all.u[1][i]; }) / enthalpy, drift, 0.005 * frame);
        EXPECT_NEAR(weighted_mean(all, [&](int i) { return all.u[0][i] * all.u[0][i] / gamma(i); }) * frame / theta, 1,
                    0.005);
    }
}

TEST_P(PlasmaStart, AQuietStartIsWarmAlongEveryLineOfCells) {
    for (const auto& [cells, rows] : {std::pair("[64, 64]", 64), {"[60, 81]", 81}}) {
        const auto plasma = start(R"toml(
            plasma.deterministic = true
            grid.upper = [1, 1]
            time.steps = 1
            species.warm = { tracer = true, density = 1, thermal = 1, start = "quiet" })toml",
                                  {fmt::format("grid.cells={}", cells)});
        for (const std::vector<double>& u : plasma->particles("warm").u) {
            const auto by_cell = Eigen::ArrayXXd::Map(u.data(), rows, std::ssize(u) / rows);
            const auto check = [](const Eigen::ArrayXXd& lines) {
                EXPECT_LT(lines.rowwise().mean().abs().maxCoeff(), 0.15);
                EXPECT_LT((lines.square().rowwise().mean().sqrt() - 1).abs().maxCoeff(), 0.2);
            };
            check(by_cell);
            check(by_cell.transpose());
        }
    }
}

TEST_P(PlasmaStart, AColdNeutralFoilStaysCold) {
    constexpr std::string_view foil = R"toml(
        grid = { cells = [200], upper = [100], fields = "conducting" }
        time = { dt = 0.2, steps = 100 }
        species.electrons = { density = "(x > 25 && x < 75) + 0.6*(x > 60 && x < 80)", per_cell = 8 }
        species.protons = { charge = 1, mass = 1836, density = "x > 25 && x < 75", per_cell = 8 }
        species.carbon = { charge = 6, mass = 22000, density = "0.1*(x > 60 && x < 80)", per_cell = 8 })toml";
    for (const Settings& settings : {Settings{},
                                     {"species.protons.per_cell=3", "species.carbon.start=lattice"},
                                     {"plasma.solver=electrostatic", "species.electrons.per_cell=1"}}) {
        const auto plasma = start(foil, settings);
        plasma->step(100);
        EXPECT_LT(total_energy(plasma->history(0).back()), 1e-10);
    }
    const auto charged = start(foil, {"species.protons.per_cell=8", "species.protons.charge=1.0001"});
    EXPECT_NEAR(largest(charged->field("Ex").values) / 25e-4, 1, 0.01);
}

TEST_P(PlasmaStart, ADriftingPlasmaHasItsCurrent) {
    const auto plasma = start(warm, {"species.electrons.density=1e24", "species.electrons.temperature=0",
                                     "plasma.order=2", "species.electrons.drift=[0.1, -0.2, 0.3]",
                                     "species.electrons.per_cell=4", "species.electrons.start=lattice"});
    plasma->step(1);
    const double charge = -1e24 * particles::si::e, flow = charge * particles::si::c / std::sqrt(1.14);
    for (const auto& [name, expected] :
         {std::pair("rho", charge), {"jx", 0.1 * flow}, {"jy", -0.2 * flow}, {"jz", 0.3 * flow}}) {
        EXPECT_LT(largest_difference(plasma->field(name).values, std::vector(200, expected)), 1e-5 * std::abs(expected))
            << name;
    }
}

TEST_P(PlasmaStart, AUniformBackgroundCancelsAUniformPlasmaUpToTheEdges) {
    const auto plasma = start(R"toml(
        plasma = { background = "uniform", order = 3, smoothing = 4 }
        grid = { cells = [16, 12], upper = [1.6, 1.2], fields = [["conducting", "absorbing"], "conducting"] }
        time.steps = 1
        species.electrons = { density = 1, per_cell = [16, 16], start = "lattice" })toml");
    EXPECT_LT(largest(plasma->field("Ex").values), 2e-5);
    EXPECT_LT(largest(plasma->field("Ey").values), 2e-5);
}

TEST_P(PlasmaStart, ThinPlasmaBesideDenseStillOscillates) {
    const auto plasma = start(R"toml(
        plasma.background = "matched"
        grid = { cells = [40], upper = [40] }
        time = { dt = 0.5, end = "100*pi" }
        [species.electrons]
        density = "x < 10 ? 1 : 1e-4"
        drift = ["x < 15 ? 0 : 3e-5", 0, 0]
        per_cell = 4
        start = "lattice")toml");
    plasma->step(plasma->deck().steps);
    const PlasmaParticles all = plasma->particles("electrons");
    const auto inside = std::ranges::find(all.id, 25 * 4) - all.id.begin();
    EXPECT_NEAR(all.u[0].at(inside) / 3e-5, -1, 0.01);
}

TEST(PlasmaEstimate, FindsAThinChannelOnALongWay) {
    const auto deck = particles::parse_deck(R"toml(
        grid = { cells = [8, 64, 64], lower = [0, -3.2, -3.2], upper = [0.8, 3.2, 3.2] }
        time.steps = 60000
        window.start = 0
        species.electrons.density = "x > 1 ? exp(-(y^2 + z^2)/0.3^2) : 0")toml");
    EXPECT_GT(particles::estimate_resources(deck).peak_density[0], 0.9);
}

TEST_P(PlasmaStart, TheEstimateKnowsTheMemory) {
    for (const Settings& settings : {Settings{"grid.fields=absorbing", "plasma.smoothing=1", "external.B=[0, 0, 1]"},
                                     {"plasma.solver=electrostatic", "time.dt=1e-15", "plasma.precision=float64"}}) {
        const auto plasma = start(warm, settings);
        EXPECT_NEAR(double(plasma->device_bytes()) / double(plasma->estimate().device_bytes), 1, 1e-3);
    }
    const double benchmark = double(start_asset("thermal", {"constants.n=16"})->device_bytes()) / (16 * 16 * 16 * 8);
    EXPECT_LT(measured("bytes_per_particle", benchmark), 80);
}

TEST(PlasmaEstimate, WarnsOfWhatIsUnresolved) {
    EXPECT_THAT(estimate_of({}).warnings, IsEmpty());
    EXPECT_THAT(estimate_of({"species.electrons.temperature=0.1"}).warnings,
                ElementsAre(HasSubstr("5.98 Debye lengths")));
    EXPECT_THAT(estimate_of({"plasma.solver=electrostatic", "time.dt=1e-14"}).warnings,
                ElementsAre(HasSubstr("omega_p dt is 0.79")));
    EXPECT_THAT(estimate_of({"laser.a={ a0 = 1, wavelength = 5e-8, duration = 3e-16, centre = 1e-7 }"}).warnings,
                ElementsAre(HasSubstr("5 cells to a wavelength"), HasSubstr("cuts a laser off")));
    EXPECT_THAT(
        [] {
            estimate_of({"plasma.solver=electrostatic", "time.dt=1e-13"});
        },
        throws<InputError>("2 / omega_p = 2.52"));
    EXPECT_THAT([] { estimate_of({"species.electrons.per_cell=10000000"}); },
                throws<InputError>("2000000000 particles"));
}

TEST_P(PlasmaStart, RefusesWhatCannotRun) {
    EXPECT_THAT([&] { start(warm, {"species.electrons.density='1e24*(x - 1e-7)'"}); },
                throws<InputError>("may not be negative"));
    EXPECT_THAT([&] { start(warm, {"plasma.background=none"}); }, throws<InputError>("must be neutral"));
    Settings huge{"plasma.precision=float64"};
    for (int s = 0; s < 12; ++s) huge.push_back(fmt::format("species.s{}={{ density = 1, per_cell = 5000000 }}", s));
    EXPECT_THAT([&] { start(warm, huge); }, throws<Error>("GiB of memory"));

    const auto plasma = start(warm);
    EXPECT_THAT([&] { (void)plasma->field("Ew"); }, throws<InputError>("Ex, Ey"));
    EXPECT_THAT([&] { (void)plasma->particles("ions"); }, throws<InputError>("the deck has electrons"));
}

TEST_P(PlasmaStart, ARunawayIsAnError) {
    const auto plasma = start(warm, {"external.E=[1e45, 0, 0]", "species.electrons.per_cell=1"});
    plasma->step(5);
    EXPECT_THAT([&] { (void)plasma->history(0); }, throws<Error>("without bound by step"));
    EXPECT_THAT([&] { plasma->step(1); }, throws<Error>("without bound by step"));
}

}  // namespace
}  // namespace trine::test

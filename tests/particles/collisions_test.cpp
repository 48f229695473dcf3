// Field ionisation, Coulomb collisions and collisions with a gas, against their rates.
#include <numeric>

#include "tests/support/decks.h"
#include "tests/support/files.h"

namespace trine::test {
namespace {

using Ionisation = PlasmaTest;
using CoulombCollisions = PlasmaTest;
using GasCollisions = PlasmaTest;
ON_EVERY_BACKEND(Ionisation);
ON_EVERY_BACKEND(CoulombCollisions);
ON_EVERY_BACKEND(GasCollisions);

namespace si = particles::si;

TEST_P(Ionisation, HydrogenDecaysAtTheAdkRate) {
    for (const auto& [field, rate] : {std::pair(20e9, 1.551e11), {30e9, 3.118e13}, {50e9, 1.801e15}}) {
        const auto plasma = start(R"toml(
            plasma = { units = "SI", solver = "electrostatic" }
            grid = { cells = [64], upper = [1e-3] }
            time.steps = 10
            species.electrons = { tracer = true }
            species.H = { charge = 0, mass = 1837, density = 1, per_cell = 2048, tracer = true, ionisation = { element = "H", electrons = "electrons" } })toml",
                                  {fmt::format("time.dt={}", 0.1 / rate), fmt::format("external.E=[0, 0, {}]", field)});
        plasma->step(10);
        const std::vector<double> atoms = diagnostic(*plasma, "number.H");
        EXPECT_NEAR(atoms.back() / atoms[0], std::exp(-1), 3 * std::sqrt(0.233 / (64 * 2048))) << field;
        EXPECT_NEAR(latest(*plasma, "number.electrons") / (atoms[0] - atoms.back()), 1, 1e-6);
    }
}

// The shares are those of the rate equations (Chen et al. 2013).
TEST_P(Ionisation, ALaserLeavesNitrogenInItsChargeStates) {
    const auto plasma = start(R"toml(
        plasma.units = "SI"
        grid = { cells = [80], upper = [0.8e-6], fields = "absorbing", particles = "reflecting" }
        time = { cfl = 0.999, end = 90e-15 }
        laser.a = { wall = "x_lower", a0 = 1.8, wavelength = 0.8e-6, envelope = "exp(-((t - 65e-15)/26.685e-15)^2)" }
        species.electrons = {}
        [species.N]
        charge = 2
        mass = 25531
        density = "1e10*(abs(x - 0.4e-6) < 0.2e-6)"
        per_cell = 160
        ionisation = { element = "N", electrons = "electrons" })toml");
    plasma->step(plasma->deck().steps);
    const double all = diagnostic(*plasma, "number.N")[0];
    EXPECT_NEAR(measured("N5", latest(*plasma, "number.N_5") / all), 0.309, 0.02);
    EXPECT_NEAR(latest(*plasma, "number.N_5") / all, 0.32, 0.07 * 0.32);
    EXPECT_NEAR(measured("N6", latest(*plasma, "number.N_6") / all), 0.675, 0.02);
    EXPECT_NEAR(measured("N7", latest(*plasma, "number.N_7") / all), 0.016, 0.02);
    EXPECT_NEAR(latest(*plasma, "total_charge") / (2 * si::e * all), 1, 1e-6);
}

// All 6,144 atoms ionise in one step, which overfills the first list of events.
TEST_P(Ionisation, ItKeepsGausssLawInAMovingWindow) {
    const auto plasma = start(R"toml(
        plasma = { precision = "float64", order = 2 }
        grid = { cells = [24, 12], upper = [6, 3], fields = ["conducting", "periodic"] }
        time.steps = 30
        window.start = 1
        external.E = [0, "20*(t > 1.2)", 0]
        species.electrons = {}
        species.He = { charge = 0, mass = 7294, density = "0.01*(abs(x - 3) < 1)", per_cell = 64, ionisation = { element = "He", electrons = "electrons" } })toml");
    plasma->step(8);
    EXPECT_EQ(plasma->particles("He").id.size(), 6144);
    plasma->step(1);
    EXPECT_EQ(plasma->particles("He_2").id.size(), 6144);
    EXPECT_EQ(plasma->particles("He").id.size(), 0);
    plasma->step(4);
    EXPECT_LT(largest(gauss_residual(*plasma)), 1e-8);
    EXPECT_LT(std::abs(latest(*plasma, "charge_error")), 1e-12);
}

TEST_P(Ionisation, IdsStayUniqueInAChargeStateThatIsAlsoInjected) {
    const auto plasma = start(R"toml(
        plasma = { solver = "electrostatic", deterministic = true }
        grid = { cells = [8], upper = [8], fields = "conducting", particles = "reflecting" }
        time = { dt = 0.1, steps = 5 }
        external.E = [0, 0, 20]
        species.e = {}
        species.H = { charge = 0, mass = 1837, density = 0.01, ionisation = { element = "H", electrons = "e" } }
        injection.a = { species = "H_1", wall = "x_lower", flux = 1e-4, drift = [0.1, 0, 0] })toml");
    plasma->step(5);
    const std::vector<std::uint64_t> ids = plasma->particles("H_1").id;
    EXPECT_EQ(ids.size(), 13);
    EXPECT_EQ(std::ranges::adjacent_find(ids), ids.end());
}

TEST(IonisationDecks, OnlyElectronsAreFreed) {
    constexpr std::string_view deck = R"toml(
        grid = { cells = [8], upper = [8] }
        time.steps = 1
        gas.g = { density = 1, mass = 1837, temperature = 0 }
        species.e.density = 1
        species.H = { charge = 1, mass = 1837, density = 1 })toml";
    for (const Settings& ionisation :
         {Settings{"species.H.ionisation={energies=[54], electrons='e'}"},
          {"collisions.c={type='ionisation', species='e', gas='g', ions='H', threshold=14, cross_section=1e-20}"}}) {
        const auto read = [&](const char* setting) {
            return particles::parse_deck(deck, ionisation + Settings{setting});
        };
        EXPECT_TRUE(read("species.e.mass='9.11e-31/m_e'").species[0].has_source);
        EXPECT_THAT([&] { read("species.e.mass=100"); }, throws<InputError>("e has charge -1 and mass 100"));
        EXPECT_THAT([&] { read("species.e.charge=-2"); }, throws<InputError>("must name electrons"));
    }
}

/// In eV, along one axis.
double temperature_along(const PlasmaParticles& all, int axis, double mass) {
    return mass * si::electron_rest_energy * weighted_mean(all, [&](int i) { return all.u[axis][i] * all.u[axis][i]; });
}

// The cells are so wide, and the steps so short, that the fields do nothing.
constexpr std::string_view relaxing = R"toml(
    plasma = { units = "SI", solver = "electrostatic", background = "matched", precision = "float64" }
    grid = { cells = [64], upper = [1] }
    time = { dt = 1e-18, steps = 20 }
    species.electrons = { density = 1.116e28, temperature = [5.62, 5.1, 5.1], per_cell = 2049, start = "quiet" }
    collisions.ee = { type = "coulomb", species = "electrons", coulomb_log = 2 })toml";

double anisotropy(particles::Simulation& plasma) {
    const PlasmaParticles all = plasma.particles("electrons");
    return temperature_along(all, 0, 1) - (temperature_along(all, 1, 1) + temperature_along(all, 2, 1)) / 2;
}

// The difference of the temperatures decays at 3 nu, with the nu of the NRL Plasma Formulary.
TEST_P(CoulombCollisions, AStrongAnisotropyBeginsToRelaxAtItsRate) {
    const auto plasma = start(relaxing, {"species.electrons.temperature=[20, 2, 2]", "grid.cells=[32]"});
    const double before = anisotropy(*plasma), a = 0.9;
    plasma->step(20);
    const double nu = std::pow(si::e, 4) * 1.116e28 * 2 /
                      (8 * std::pow(pi * 20 * si::e, 1.5) * std::pow(si::epsilon0, 2) * std::sqrt(si::electron_mass)) *
                      (-3 + (3 - a) * std::atanh(std::sqrt(a)) / std::sqrt(a)) / (a * a);
    EXPECT_NEAR(measured("rate", std::log(before / anisotropy(*plasma)) / (3 * nu * plasma->time())), 1, 0.1);
}

// Here nu = 1.495e15 / s.
TEST_P(CoulombCollisions, AWeakAnisotropyRelaxes) {
    if ((GetParam() == Backend::cpu || device->info().software) && !asked_for_long_runs())
        GTEST_SKIP() << "set TRINE_LONG to wait for it";
    const auto plasma = start(relaxing, {"grid.cells=[2048]"});
    const double before = anisotropy(*plasma);
    plasma->step(200);
    EXPECT_NEAR(measured("remaining", anisotropy(*plasma) / before), 0.41, 0.05);
}

/// T_i after that time, at Spitzer's rate for ions of ten electron masses.
double relaxed_ion_temperature(double te, double ti, double density, double time, double logarithm) {
    const double me = si::electron_mass, mi = 10 * me;
    for (int n = 0; n < 1000; ++n) {
        const double rate = 2.0 / 3 * std::sqrt(2 / pi) * std::pow(si::e, 4) * std::sqrt(me * mi) * density *
                            logarithm /
                            (4 * pi * std::pow(si::epsilon0, 2) * std::pow((mi * te + me * ti) * si::e, 1.5));
        const double moved = rate * time / 1000 * (te - ti);
        te -= moved, ti += moved;
    }
    return ti;
}

// Collisions within each species are strong enough to keep it Maxwellian.
const Settings two_temperatures{
    "grid.cells=[16]",
    "time.dt=2e-15",
    "species.electrons={density=1e26, temperature=100, per_cell=500, start='quiet'}",
    "species.ions={charge=1, mass=10, density=1e26, temperature=50, per_cell=500, start='quiet'}",
    "collisions.ee.coulomb_log=100",
    "collisions.ii={type='coulomb', species='ions', coulomb_log=20}",
    "collisions.ei={type='coulomb', species=['ions', 'electrons'], coulomb_log=5}"};

double ion_temperature(particles::Simulation& plasma) {
    const PlasmaParticles ions = plasma.particles("ions");
    return (temperature_along(ions, 0, 10) + temperature_along(ions, 1, 10) + temperature_along(ions, 2, 10)) / 3;
}

// A thinner plasma with larger logarithms has the same rates, and no numerical heating.
TEST_P(CoulombCollisions, TwoTemperaturesMeetAtSpitzersRateWhateverTheWeights) {
    const Settings thin{"species.electrons.density=1e22", "species.ions.density=1e22",
                        "collisions.ee.coulomb_log=1e6",  "collisions.ii.coulomb_log=2e5",
                        "collisions.ei.coulomb_log=5e4",  "species.electrons.per_cell=100"};
    for (const auto& [ions, cells] : {std::pair(20, 1024), {100, 200}, {500, 64}}) {
        const auto plasma = start(relaxing, two_temperatures + thin +
                                                Settings{fmt::format("species.ions.per_cell={}", ions),
                                                         fmt::format("grid.cells=[{}]", cells)});
        plasma->step(300);
        EXPECT_NEAR(measured(fmt::format("ions{}", ions), ion_temperature(*plasma)),
                    relaxed_ion_temperature(100, 50, 1e26, plasma->time(), 5), 1.25)
            << ions;
    }
}

// Here lambda_D is 4.3 nm, and b_min is 15 pm at the electrons' thermal speed, so ln(Lambda) is about 5.7.
TEST_P(CoulombCollisions, TheLogarithmFollowsThePlasma) {
    Settings settings = two_temperatures;
    settings.back() = "collisions.ei={type='coulomb', species=['ions', 'electrons']}";
    const auto plasma = start(relaxing, settings);
    plasma->step(300);
    EXPECT_NEAR(measured("ions", ion_temperature(*plasma)), relaxed_ion_temperature(100, 50, 1e26, plasma->time(), 5.7),
                1.25);
}

TEST_P(CoulombCollisions, EqualWeightsKeepEnergyAndMomentumAtRelativisticSpeeds) {
    const auto plasma = start(R"toml(
        plasma = { solver = "electrostatic", precision = "float64", deterministic = true }
        grid = { cells = [4, 4], upper = [1e5, 1e5] }
        time = { dt = 1e-6, steps = 5 }
        species.a = { density = 1, thermal = 2, drift = [3, 0, 0], per_cell = 7 }
        species.b = { charge = 2, mass = 3, density = "4/7", thermal = 0.5, per_cell = 4 }
        collisions.aa = { type = "coulomb", species = "a", coulomb_log = 1e15 }
        collisions.ab = { type = "coulomb", species = ["a", "b"], coulomb_log = 1e15 })toml",
                              {"plasma.background=matched"});
    const auto four_momentum = [&] {
        std::vector<double> sum(4);
        for (const auto& [name, mass] : {std::pair("a", 1), {"b", 3}}) {
            const PlasmaParticles all = plasma->particles(name);
            for (std::size_t i = 0; i < all.id.size(); ++i) {
                for (int a = 0; a < 3; ++a) sum[a] += mass * all.u[a][i];
                sum[3] += mass * std::hypot(1.0, std::hypot(all.u[0][i], all.u[1][i], all.u[2][i]));
            }
        }
        return sum;
    };
    const std::vector<double> before = four_momentum(), u = plasma->particles("b").u[0];
    plasma->step(5);
    EXPECT_GT(largest_difference(plasma->particles("b").u[0], u), 0.5);
    EXPECT_LT(largest_difference(four_momentum(), before), 1e-7);
}

constexpr std::string_view swarm = R"toml(
    plasma = { units = "SI", solver = "electrostatic" }
    grid = { cells = [16], upper = [1e6] }
    time = { dt = 1e-8, steps = 100 }
    species.ions = { charge = 1, mass = 7000, density = 1e-6, per_cell = 2048, start = "quiet" }
    gas.g = { density = 1e21, mass = 7000, temperature = 0.03 }
    collisions.c = { type = "elastic", species = "ions", gas = "g", cross_section = "1e-19/sqrt(energy)" })toml";

// With a constant collision frequency nu, isotropic scattering gives the drift q E / (mu nu), and backscattering half
// of that. Wannier's mean energy is then 3 T / 2 + (m + M) v^2 / 2.
TEST_P(GasCollisions, IonsHaveTheMobilityAndEnergyOfMaxwellMolecules) {
    const double mass = 7000 * si::electron_mass, frequency = 1e21 * 1e-19 * std::sqrt(4 * si::e / mass);
    for (const auto& [type, factor] : {std::pair("elastic", 1.0), {"backscatter", 0.5}}) {
        const auto plasma =
            start(swarm, {fmt::format("collisions.c.type={}", type), "external.E=[0, 0, 100]", "time.dt=2e-8"});
        plasma->step(1000);
        const PlasmaParticles all = plasma->particles("ions");
        const double drift = factor * si::e * 100 / (mass / 2 * frequency);
        EXPECT_NEAR(weighted_mean(all, [&](int i) { return all.u[2][i]; }) * si::c / drift, 1, 0.015) << type;
        double energy = 0;
        for (int a = 0; a < 3; ++a) energy += temperature_along(all, a, 7000) / 2;
        EXPECT_NEAR(energy / (0.045 + mass * drift * drift / si::e), 1, 0.03) << type;
        EXPECT_LT(std::abs(latest(*plasma, "energy_error")), 0.02 * latest(*plasma, "energy_in"));
    }
}

TEST_P(GasCollisions, ParticlesTakeTheGassTemperatureInAStepOfManyCollisions) {
    const auto plasma =
        start(swarm, {"collisions.c.cross_section=3e-19", "time.dt=5e-6", "gas.g.density='1e21*(x > 5e5)'"});
    plasma->step(6);
    const std::vector<double> temperature = plasma->field("ions_temperature").values;
    EXPECT_EQ(temperature[4], 0);
    EXPECT_NEAR(std::reduce(&temperature[9], &temperature[15]) / 6, 0.03, 0.001);
}

// Electrons of 50 eV can ionise once, and then have too little left for anything.
TEST_P(GasCollisions, IonisationAndExcitationCompeteAndTakeTheirThresholds) {
    const auto plasma = start(
        swarm, {"species.ions.density=0", "constants.u='sqrt((1 + 50/510998.95)^2 - 1)'",
                "species.electrons={density=1e-6, drift=[0, 0, 'u'], per_cell=2048}", "gas.g.temperature=0",
                "collisions.c={type='ionisation', species='electrons', gas='g', ions='ions', threshold=30}",
                "collisions.c.cross_section=1e-21",
                "collisions.d={type='excitation', species='electrons', gas='g', threshold=26, cross_section=3e-21}",
                "time.dt=1e-9"});
    plasma->step(60);
    const double first = diagnostic(*plasma, "number.electrons")[0];
    const double collided = first * (1 - std::exp(-1e21 * 4e-21 * std::sqrt(100 * si::e / si::electron_mass) * 6e-8));
    EXPECT_NEAR(latest(*plasma, "number.ions") / collided, 0.25, 0.01);
    EXPECT_NEAR(latest(*plasma, "number.electrons") - first, latest(*plasma, "number.ions"), 1e-6 * first);
    EXPECT_NEAR((latest(*plasma, "energy_out") - latest(*plasma, "energy_in")) / si::e / collided, 27, 0.4);
    EXPECT_LT(std::abs(latest(*plasma, "energy_error")), 1e-5 * latest(*plasma, "energy_out"));
}

// The first case of Turner et al. 2013: the ions' and the electrons' densities from a wall to the middle, in 1e13 /
// m^3.
TEST_P(GasCollisions, TheCapacitiveDischargeMatchesItsBenchmark) {
    if (!asked_for_long_runs()) GTEST_SKIP() << "set TRINE_LONG to wait for its half a million steps";
    Settings files;
    for (const auto& [table, file] : {std::pair("elastic", "electron_scattering"),
                                      {"triplet", "excitation_1"},
                                      {"singlet", "excitation_2"},
                                      {"ionisation", "ionization"},
                                      {"ion_scattering", "ion_scattering"},
                                      {"charge_exchange", "ion_back_scatter"}}) {
        const std::filesystem::path path = outside_data(fmt::format("particles/helium/{}.csv", file));
        REQUIRE_FILE(path);
        files.push_back(fmt::format("collisions.{}.file='{}'", table, std::filesystem::absolute(path).string()));
    }
    const auto plasma = start_asset("discharge", files);
    plasma->step(plasma->deck().steps);
    const std::vector<double> ions = plasma->field("ions_density").values,
                              electrons = plasma->field("electrons_density").values;
    for (int node = 0; const auto& [n_i, n_e] :
                       {std::pair(3.615, 0.143), {4.578, 1.056}, {6.220, 2.848}, {10.11, 8.004}, {14.05, 13.63}}) {
        EXPECT_NEAR(measured(fmt::format("ions{}", node), (ions[node] + ions[128 - node]) / 2e13) / n_i, 1, 0.05);
        EXPECT_NEAR(measured(fmt::format("electrons{}", node), (electrons[node] + electrons[128 - node]) / 2e13), n_e,
                    0.05 * n_i);
        node += 16;
    }
}

TEST(CrossSections, TablesAreReadAsPeopleSaveThem) {
    const auto read = [](const std::string& text) {
        return particles::read_cross_section(ScratchFile(text, ".txt").path);
    };
    for (const char* text : {"energy_eV,cross_section_m2\n1.5,2e-20\n30,0\n", "sigma,Energy\n2e-20,\"1,5\"\n0,30",
                             "# He\r\n 1.5  2.0E-20\r\n\r\n3e1\t0", "E;sigma;\n1,5;2E-20;\n30;0;\n;;\n",
                             "\xef\xbb\xbf\"1.5\",\"2e-20\"\n\"30\",\"0\"\n",
                             "EXCITATION\nHe -> He*\n 1.5e0 3\nEnergy\n-----\n 1.5\t2e-20\n 30\t0\n-----\nxx\n"}) {
        const particles::CrossSection table = read(text);
        EXPECT_THAT(table.energies, testing::ElementsAre(1.5, 30)) << text;
        EXPECT_THAT(table.areas, testing::ElementsAre(2e-20, 0)) << text;
    }
    for (const auto& [text, cause] : {std::pair("2 1e-20\n1 1e-20", ".txt:2: the energy falls"),
                                      {"1 2.5", "m^2"},
                                      {"1 1e-20\n2", "two numbers"},
                                      {"energy", "no rows"},
                                      {"-----\n1 0\n-----\n-----\n2 0\n-----", "2 processes"},
                                      {"1 nan", "m^2"}}) {
        EXPECT_THAT(std::bind_front(read, text), throws<InputError>(cause));
    }
}

}  // namespace
}  // namespace trine::test

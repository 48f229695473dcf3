// What drives a plasma from outside: lasers from walls, prescribed currents and fields, electrodes, and injection.
#include <numeric>

#include "tests/support/decks.h"

namespace trine::test {
namespace {

using Drives = PlasmaTest;
ON_EVERY_BACKEND(Drives);

namespace si = particles::si;

constexpr std::string_view light_box = R"toml(
    grid = { cells = [240], upper = [8], fields = "absorbing" }
    time.end = 24
    laser.a = { wall = "x_lower", a0 = 0.5, wavelength = 1, duration = 3 }
    output.probes.middle = [4])toml";

// A pulse whose field is E0 2^(-2 t^2 / duration^2) sin(omega t) carries E0^2 duration sqrt(pi / ln 2) / 4. The
// grid's group velocity and time step lower that by cos(k dx / 2) cos(omega dt / 2).
TEST_P(Drives, APlaneWaveEntersByEitherWallAndLeavesByTheOther) {
    for (const auto& [from, to, polarisation] :
         {std::tuple("x_lower", "x_upper", "y"), {"x_upper", "x_lower", "circular"}}) {
        const auto plasma = start(
            light_box, {fmt::format("laser.a.wall={}", from), fmt::format("laser.a.polarisation={}", polarisation)});
        plasma->step(plasma->deck().steps);
        const double energy =
            pi * pi * 3 * std::sqrt(pi / std::numbers::ln2) / 4 * std::cos(pi / 30) * std::cos(0.95 * pi / 30);
        EXPECT_NEAR(latest(*plasma, "work.laser.a") / energy, 1, 0.001);
        EXPECT_NEAR(latest(*plasma, fmt::format("field_energy_out.{}", to)) / latest(*plasma, "energy_in"), 1, 1e-4);
        EXPECT_LT(latest(*plasma, fmt::format("field_energy_out.{}", from)), 1e-6 * energy);
        EXPECT_LT(largest(diagnostic(*plasma, "energy_error")), 0.01 * energy);
        EXPECT_LT(std::abs(latest(*plasma, "energy_error")), 1e-4 * energy);
    }
}

TEST_P(Drives, ALaserFollowsItsEnvelope) {
    const auto plasma = start(light_box, {"laser.a.envelope='t < 12 ? t/12 : 0.5'", "time.cfl=1"});
    plasma->step(plasma->deck().steps);
    const std::vector<double> ey = diagnostic(*plasma, "probe.middle.Ey");
    for (std::size_t n = 0; n < ey.size(); ++n) {
        const double t = double(n) * plasma->deck().dt - 4;
        if (std::abs(t - 12) < 0.1) continue;
        ASSERT_NEAR(ey[n], pi * (t < 12 ? std::max(t, 0.0) / 12 : 0.5) * std::sin(2 * pi * t), 0.01) << t;
    }
}

/// The amplitude of the steady wave at the probe, from its last period, whose length is 1.
double amplitude_at_probe(particles::Simulation& plasma) {
    const int period = int(std::lround(1 / plasma.deck().dt));
    double squares = 0;
    for (const char* component : {"probe.focus.Ex", "probe.focus.Ey", "probe.focus.Ez"}) {
        const std::vector<double> values = diagnostic(plasma, component);
        squares += std::inner_product(values.end() - period, values.end(), values.end() - period, 0.0);
    }
    return std::sqrt(2 * squares / period);
}

TEST_P(Drives, ABeamHasItsA0AtItsFocusFromAnyWallAndAtAnAngle) {
    constexpr std::string_view beam = R"toml(
        grid = { cells = [300, 300], lower = [-5, -5], upper = [5, 5], fields = "absorbing" }
        time = { dt = 0.02, end = 14 }
        laser.a = { a0 = 1, wavelength = 1, waist = 1.5, focus = [0, 0], envelope = "sin(pi/2*min(t/4, 1))^2" }
        output.probes.focus = [0, 0])toml";
    for (const Settings& settings : {Settings{"laser.a.wall=y_upper", "laser.a.polarisation=z"},
                                     {"laser.a.wall=x_lower", "laser.a.direction=[1, 0.4]", "grid.lower=[-2, -5]",
                                      "grid.upper=[2, 5]", "grid.cells=[120, 300]"}}) {
        const auto plasma = start(beam, settings);
        plasma->step(plasma->deck().steps);
        EXPECT_NEAR(measured("a0", amplitude_at_probe(*plasma) / (2 * pi)), 1, 0.01) << settings[0];
        EXPECT_LT(std::abs(latest(*plasma, "energy_error")), 0.005 * latest(*plasma, "energy_in"));
    }
}

TEST_P(Drives, AnObliquePlaneWaveFitsAPeriodicBoxIn3D) {
    constexpr std::string_view wave = R"toml(
        grid = { cells = [2, 48, 48], upper = [0.1, 2, 2], fields = ["periodic", "periodic", "absorbing"] }
        time = { dt = 0.02, end = 12 }
        laser.a = { wall = "z_upper", a0 = 1, wavelength = 1, direction = [0, 1, "-sqrt(3)"], polarisation = 30, envelope = "sin(pi/2*min(t/6, 1))^2" }
        output.probes.focus = [0, 1, 1])toml";
    const auto plasma = start(wave);
    plasma->step(plasma->deck().steps);
    EXPECT_NEAR(amplitude_at_probe(*plasma) / (2 * pi), 1, 0.01);
    const double ex = largest(diagnostic(*plasma, "probe.focus.Ex")),
                 ez = largest(diagnostic(*plasma, "probe.focus.Ez"));
    EXPECT_NEAR(ez / ex, std::tan(pi / 6) / 2, 0.005);
    EXPECT_THAT([&] { start(wave, {"laser.a.direction=[0, 1, -1]"}); }, throws<InputError>("whole number"));
}

TEST_P(Drives, AWindowTakesUpALaserOnceItHasEntered) {
    const Settings window{"grid.cells=[480]", "grid.upper=[16]", "window.start=15", "time.end=40"};
    const auto plasma = start(light_box, window);
    plasma->step(plasma->deck().steps);
    EXPECT_NEAR(total_energy(plasma->history(0).back()) / latest(*plasma, "energy_in"), 1, 0.01);
    EXPECT_THAT([&] { start(light_box, window + Settings{"window.start=3"}); }, throws<InputError>("window.start"));
}

// WarpX 26.10 gives 2.7 to 3.0 MeV within 2 um of the axis, with three seeds. If the PML took away the charge of
// electrons that the foil binds, the protons would reach 6 MeV.
TEST_P(Drives, TheFoilAcceleratesProtonsAndItsBooksBalance) {
    if (device->info().software) GTEST_SKIP() << "it is long on a software device";
    const auto plasma = start_asset("foil");
    plasma->step(plasma->deck().steps);
    const PlasmaParticles protons = plasma->particles("protons");
    const double cut_off = 938.272 * (std::hypot(1, largest(protons.u[0])) - 1);
    EXPECT_NEAR(measured("cut_off", cut_off), 2.9, 0.3);
    EXPECT_LT(measured("error", std::abs(latest(*plasma, "energy_error")) / latest(*plasma, "energy_in")), 0.01);
}

// A sheet of current K radiates E = -K / 2 both ways.
TEST_P(Drives, ACurrentSheetRadiates) {
    const auto plasma = start(R"toml(
        grid = { cells = [200], upper = [10], fields = "absorbing" }
        time = { cfl = 1, end = 20 }
        current.sheet = { j = [0, 0, "4*(abs(x - 3) < 0.01)"], envelope = "exp(-(t - 5)^2)" }
        output.probes.far = [8])toml");
    plasma->step(plasma->deck().steps);
    EXPECT_NEAR(diagnostic(*plasma, "probe.far.Ez")[200], -0.1, 1e-3);
    EXPECT_NEAR(latest(*plasma, "work.current.sheet"), 0.02 * std::sqrt(pi / 2), 1e-4);
    EXPECT_NEAR(latest(*plasma, "field_energy_out.x_lower") / latest(*plasma, "energy_in"), 0.5, 1e-3);
}

// At the cyclotron frequency, u grows as E t / 2.
TEST_P(Drives, AnExternalFieldMayDependOnTime) {
    for (const char* e : {"1e-4*cos(t)", "1e-4*cos(t - 1e-9*x)"}) {
        const auto plasma = start(R"toml(
            grid = { cells = [8], upper = [8] }
            time = { dt = 0.05, end = 60 }
            species.electrons = { density = 1e-9, per_cell = 2 }
            output.balance = true)toml",
                                  {fmt::format("external={{E=[0, '{}', 0], B=[1, 0, 0]}}", e)});
        plasma->step(plasma->deck().steps);
        const double energy = 8e-9 * std::pow(1e-4 * 30, 2) / 2;
        EXPECT_NEAR(plasma->history(0).back().kinetic_energy[0] / energy, 1, 0.02);
        EXPECT_LT(std::abs(latest(*plasma, "energy_error")), 0.002 * energy);
    }
    EXPECT_EQ(particles::parse_deck(light_box, {"constants.t=2", "external.E=['t', 0, 0]"}).external[0].constant(),
              2.0);
}

// By symmetry, each side of a square gives its centre a quarter of its own potential.
TEST_P(Drives, ElectrodesSetThePotentialAndPayForItsEnergy) {
    const auto plasma = start(R"toml(
        plasma.solver = "electrostatic"
        grid = { cells = [20, 20], upper = [1, 1], fields = "conducting" }
        time = { dt = 0.1, end = 1 }
        electrodes = { x_lower = "3*t", y_upper = -1 })toml");
    plasma->step(10);
    EXPECT_NEAR(plasma->field("phi").values[10 * 21 + 10], 0.5, 1e-8);
    EXPECT_GT(latest(*plasma, "energy_in"), 1);
    EXPECT_LT(std::abs(latest(*plasma, "energy_error")), 1e-5 * latest(*plasma, "energy_in"));
}

TEST_P(Drives, TheDiodeFollowsChildAndLangmuir) {
    constexpr double volts = 93e3, gap = 0.08, mass = 39 * 1.66054e-27;
    const double limit = 4.0 / 9 * si::epsilon0 * std::sqrt(2 * si::e / mass) * std::pow(volts, 1.5) / (gap * gap);
    for (const Settings& settings :
         {Settings{}, {"injection.anode.flux='1.5*j/q_e'", "plasma.order=2", "plasma.precision=float64"}}) {
        const auto plasma = start_asset("diode", settings + Settings{"injection.anode.per_step=4"});
        plasma->step(5000);
        const std::vector<double> phi = plasma->field("phi").values,
                                  arrived = diagnostic(*plasma, "charge_out.ions.x_upper");
        double error = 0;
        for (int i = 0; i <= 128; ++i) error = std::max(error, std::abs(phi[i] / volts + std::pow(i / 128.0, 4.0 / 3)));
        EXPECT_LT(measured("potential", error), 0.02);
        EXPECT_NEAR(measured("current", (arrived[5000] - arrived[3000]) / (2000 * plasma->deck().dt) / limit), 1, 0.03);
        EXPECT_LT(std::abs(latest(*plasma, "energy_error")), 0.01 * latest(*plasma, "energy_in"));
        EXPECT_LT(std::abs(latest(*plasma, "charge_error")), 1e-6 * latest(*plasma, "charge_in"));
    }
}

// An effusing gas has the density flux / sqrt(2 T / pi m), and each particle carries 2 T.
TEST_P(Drives, AThermalFluxIsThatOfAMaxwellian) {
    const auto plasma = start(R"toml(
        plasma.solver = "electrostatic"
        grid = { cells = [4, 8], upper = [1, 1], fields = ["periodic", "conducting"] }
        time = { dt = 10, steps = 400 }
        species.gas = { charge = 0, mass = 4 }
        injection.top = { species = "gas", wall = "y_upper", flux = "2*(t > 100)", temperature = 4e-4, per_step = 30.5 })toml");
    plasma->step(400);
    const std::vector<double> density = plasma->field("gas_density").values;
    EXPECT_NEAR(std::reduce(density.begin(), density.end()) / 36 * std::sqrt(2e-4 / pi), 2, 0.15);
    EXPECT_NEAR(latest(*plasma, "energy_in") / (2 * 3900) / 8e-4, 1, 0.015);
}

TEST_P(Drives, ABeamThatMissesItsWallAndAFluxTooDenseForTheStepAreRefused) {
    const Settings square{"grid.cells=[40, 40]", "grid.upper=[8, 8]", "output.probes.middle=[4, 4]", "laser.a.waist=1",
                          "laser.a.direction=[1, 1]"};
    EXPECT_THAT([&] { start(light_box, square + Settings{"laser.a.focus=[2, 20]"}); },
                throws<InputError>("pass through x_lower"));
    EXPECT_THAT(start(light_box, square + Settings{"laser.a.focus=[0, 0]"})->estimate().warnings,
                testing::Contains(testing::HasSubstr("50%")));
    EXPECT_THAT(
        [&] {
            start_asset("diode", {"species.ions.temperature=5", "injection.anode.flux=1e27"});
        },
        throws<InputError>("unstable"));
}

TEST_P(Drives, InjectionThroughAConductorKeepsGausssLaw) {
    constexpr std::string_view gun = R"toml(
        plasma.precision = "float64"
        grid = { cells = [16, 12], upper = [4, 3], fields = "conducting" }
        time.steps = 60
        species.beam = {}
        injection.gun = { species = "beam", wall = "x_upper", flux = "0.1*(abs(y - 1.5) < 0.7)", drift = [-2, 0, 0], thermal = 0.2, per_step = 0.7 })toml";
    for (const char* order : {"plasma.order=1", "plasma.order=3"}) {
        const auto plasma = start(gun, {order});
        plasma->step(60);
        EXPECT_GT(plasma->particle_count(), 50);
        EXPECT_LT(largest(gauss_residual(*plasma)), 1e-9);
    }
    EXPECT_THAT([&] { start(gun, {"grid.fields=absorbing"}); }, throws<InputError>("conducting"));
}

}  // namespace
}  // namespace trine::test

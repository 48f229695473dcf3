// Waves and instabilities, against the roots of their dispersion relations; and single orbits.
#include "tests/support/decks.h"

namespace trine::test {
namespace {

using Theory = PlasmaTest;
ON_EVERY_BACKEND(Theory);

double relative_error(const std::string& what, double value, double expected) {
    ::testing::Test::RecordProperty(what, fmt::format("{:.7g}", value));
    return std::abs(value / expected - 1);
}

TEST_P(Theory, LandauDamping) {
    const std::complex<double> strong = Signal(*start_asset("landau"), 4, 15).frequency();
    EXPECT_LT(relative_error("frequency_0.5", strong.real(), 1.415662), 0.005);
    EXPECT_LT(relative_error("damping_0.5", strong.imag(), -0.153359), 0.03);

    const std::complex<double> weak = Signal(*start_asset("landau", {"constants.k=0.4"}), 4, 20).frequency();
    EXPECT_LT(relative_error("frequency_0.4", weak.real(), 1.285057), 0.005);
    EXPECT_LT(relative_error("damping_0.4", weak.imag(), -0.066128), 0.05);
}

TEST_P(Theory, LangmuirWaves) {
    for (const auto& [k, expected] : {std::pair("0.1", 1.015198), std::pair("0.2", 1.063984)}) {
        const auto plasma = start_asset("landau", {fmt::format("constants.k={}", k), "species.electrons.per_cell=512"});
        EXPECT_LT(relative_error(k, Signal(*plasma, 4, 20).frequency().real(), expected), 0.005);
    }
}

TEST_P(Theory, ColdOscillation) {
    const auto plasma = start_asset("landau", {"species.electrons.thermal=0", "species.electrons.per_cell=16",
                                               "constants.ripple=1e-3", "time.dt=0.5"});
    EXPECT_LT(relative_error("frequency", Signal(*plasma, 0, 50).frequency().real(), 4 * std::asin(0.25)), 0.002);
}

TEST_P(Theory, WarmTwoStream) {
    EXPECT_LT(relative_error("growth", Signal(*start_asset("two_stream"), 15, 25).growth_rate(), 0.284510), 0.02);
}

TEST_P(Theory, ColdTwoStream) {
    const auto plasma = start(R"toml(
        plasma.precision = "float64"
        constants = { gamma = "sqrt(1.01)", k = "sqrt(3/8) / (0.1 * sqrt(gamma))" }
        grid = { cells = [64], upper = ["2*pi/k"] }
        time.end = 30
        species.right = { density = 0.5, drift = ["0.1 * (1 + 1e-6*sin(k*x))", 0, 0], per_cell = 64, start = "quiet" }
        species.left = { density = 0.5, drift = [-0.1, 0, 0], per_cell = 64, start = "quiet" })toml");
    EXPECT_LT(relative_error("growth", Signal(*plasma, 16, 30).growth_rate(), 0.350925), 0.01);
}

TEST_P(Theory, Weibel) {
    EXPECT_LT(relative_error("growth", Signal(*start_asset("weibel"), 20, 55).growth_rate(), 0.061489), 0.1);
}

// Light of wavenumber k has omega^2 = k^2 + 1, whichever way it goes and is polarised.
TEST_P(Theory, LightInPlasma) {
    const auto plasma = start(R"toml(
        grid = { cells = [48, 48], upper = ["2*pi", "2*pi"] }
        time.end = 20
        species.electrons = { density = 1, per_cell = 1, start = "lattice" }
        fields.E = ["1e-3*cos(x - y)", "1e-3*cos(x - y)", "1e-3*cos(x - y)"]
        output.modes = { Ez = [[1, -1]], Ex = [[1, -1]] })toml");
    EXPECT_LT(relative_error("frequency", Signal(*plasma, 0, 20).frequency().real(), std::sqrt(3)), 0.002);
    const PlasmaSample last = plasma->history(plasma->steps()).at(0);
    EXPECT_LT(std::abs(last.modes[0] - last.modes[1]), 1e-5);
}

constexpr std::string_view one_positron = R"toml(
    plasma.precision = "float64"
    grid = { cells = [16], upper = [16] }
    time = { dt = 0.5, steps = 1000 }
    species.probe = { charge = 1, positions = [[3.3]], drift = [1, 0, 0] }
    external.B = [0, 0, 1])toml";

std::complex<double> u_across(particles::Simulation& plasma) {
    const PlasmaParticles probe = plasma.particles("probe");
    return {probe.u[0].at(0), probe.u[1].at(0)};
}

TEST_P(Theory, Gyration) {
    for (const auto& [pusher, angle] :
         {std::pair("boris", 0.34993809), {"vay", 0.34993809}, {"higuera-cary", 0.35260487}}) {
        for (const char* precision : {"float32", "float64"}) {
            const auto plasma = start(
                one_positron, {fmt::format("plasma.pusher={}", pusher), fmt::format("plasma.precision={}", precision)});
            const std::complex<double> before = u_across(*plasma);
            plasma->step(1);
            const std::complex<double> after = u_across(*plasma);
            EXPECT_NEAR(std::arg(before / after), angle, 1e-6) << pusher << precision;
            EXPECT_NEAR(std::abs(after), 1, 1e-6) << pusher << precision;
        }
    }
}

TEST_P(Theory, PushersKeepTheSpeedWhenAStepIsManyTurns) {
    for (const char* pusher : {"boris", "vay", "higuera-cary"}) {
        const auto plasma = start(one_positron, {fmt::format("plasma.pusher={}", pusher), "plasma.precision=float32",
                                                 "external.B=[0, 0, 4e4]"});
        plasma->step(10);
        EXPECT_NEAR(std::abs(u_across(*plasma)), 1, 1e-4) << pusher;
    }
}

TEST_P(Theory, CrossedFieldDrift) {
    const auto furthest = [&](const char* pusher) {
        const auto plasma = start(one_positron, {fmt::format("plasma.pusher={}", pusher), "external.E=[0, 0.99, 0]",
                                                 "species.probe.drift=['0.99/sqrt(1 - 0.99^2)', 0, 0]"});
        const double u = 0.99 / std::sqrt(1 - 0.99 * 0.99);
        double stray = 0;
        while (plasma->steps() < 1000) {
            plasma->step(10);
            stray = std::max(stray, std::abs(u_across(*plasma) / u - 1.0));
        }
        return measured(pusher, stray);
    };
    EXPECT_LT(furthest("vay"), 1e-12);
    EXPECT_LT(furthest("higuera-cary"), 1e-12);
    EXPECT_GT(furthest("boris"), 0.01);
}

// In 2D, a linear wake's wavelength is lambda_p times the pulse's group velocity over c.
TEST_P(Theory, WakeHasThePlasmaWavelength) {
    const auto plasma =
        start_asset("wakefield", {"laser.drive.a0=0.2", "laser.drive.waist=10e-6", "grid.cells=[640, 16]",
                                  "species.electrons.per_cell=[1, 1]", "time.end=1.9e-13"});
    plasma->step(plasma->deck().steps);
    const PlasmaField ex = plasma->field("Ex");
    const double* axis = &ex.values[std::size_t(ex.points[0]) * (ex.points[1] / 2)];
    std::vector<double> crossings;
    for (int i = 1; i < ex.points[0] * 6 / 10; ++i) {
        if ((axis[i] > 0) != (axis[i + 1] > 0)) crossings.push_back(i + axis[i] / (axis[i] - axis[i + 1]));
    }
    ASSERT_GE(crossings.size(), 4);
    const double wavelength = 2 * ex.spacing[0] * (crossings.back() - crossings[0]) / double(crossings.size() - 1);
    const double lambda_p = 2 * pi * particles::skin_depth(1e25);
    EXPECT_LT(relative_error("wavelength", wavelength, lambda_p * std::sqrt(1 - std::pow(0.8e-6 / lambda_p, 2))), 0.03);
}

}  // namespace
}  // namespace trine::test

// Fields: FDTD in a vacuum, conducting walls and the PML, lasers, the moving window, and Poisson's equation.
#include <numeric>

#include "tests/support/decks.h"

namespace trine::test {
namespace {

using PlasmaFields = PlasmaTest;
ON_EVERY_BACKEND(PlasmaFields);

double yee_frequency(const particles::Deck& deck, const particles::Point& k) {
    double sum = 0;
    for (int a = 0; a < deck.dimensions; ++a)
        sum += std::pow(std::sin(k[a] * deck.axes[a].spacing() / 2) / deck.axes[a].spacing(), 2);
    return 2 / deck.dt * std::asin(deck.dt * std::sqrt(sum));
}

TEST_P(PlasmaFields, LightHasYeesDispersion) {
    const auto plasma = start(R"toml(
        grid = { cells = [12, 10, 9], upper = ["2*pi", "2*pi", "2*pi"] }
        time.steps = 200
        fields.E = ["sin(2*y - 3*z)", "cos(4*x + z)", 0]
        output.modes = { Ex = [[0, 2, -3]], Ey = [[4, 0, 1]] })toml");
    const double omega = Signal(*plasma, 0, 30).frequency().real();
    EXPECT_LT(measured("error", std::abs(omega / yee_frequency(plasma->deck(), {0, 2, 3}) - 1)), 1e-4);
    EXPECT_NEAR(Signal(*plasma, 0, 30, 1).frequency().real() / yee_frequency(plasma->deck(), {4, 0, 1}), 1, 1e-4);
    const PlasmaSample first = plasma->history(0)[0];
    EXPECT_LT(std::abs(first.modes[0] - std::complex<double>(0, -1)), 1e-6);
    EXPECT_NEAR(first.electric_energy / std::pow(2 * pi, 3), 0.5, 1e-6);
}

TEST_P(PlasmaFields, ACavityRingsInItsMode) {
    const auto plasma = start(R"toml(
        plasma.precision = "float64"
        grid = { cells = [20, 14], upper = ["pi", "pi"], fields = "conducting" }
        time.steps = 100
        fields = { E = [0, 0, "sin(2*x) * sin(3*y)"], B = [0, 0, "cos(x) * cos(2*y)"] })toml");
    const PlasmaField ez = plasma->field("Ez"), bz = plasma->field("Bz");
    EXPECT_EQ(ez.points, (std::vector{21, 15}));
    EXPECT_EQ(bz.points, (std::vector{20, 14}));
    plasma->step(100);
    for (auto [name, expected, k] : {std::tuple("Ez", ez.values, particles::Point{2, 3}), {"Bz", bz.values, {1, 2}}}) {
        for (double& value : expected) value *= std::cos(yee_frequency(plasma->deck(), k) * plasma->time());
        EXPECT_LT(largest_difference(plasma->field(name).values, expected), 1e-12) << name;
    }
}

// A tightly focused pulse diverges, and meets the PML at many angles.
TEST_P(PlasmaFields, ThePmlAbsorbsAPulse) {
    for (int dimensions = 1; dimensions <= 3; ++dimensions) {
        const auto plasma =
            start("grid = { cells = [8], upper = [1], fields = 'absorbing' }\ntime.end = 36",
                  {"grid.cells=" + first_of(dimensions, {"40", "40", "40"}),
                   "grid.lower=" + first_of(dimensions, {"-7", "-7", "-7"}),
                   "grid.upper=" + first_of(dimensions, {"7", "7", "7"}), "plasma.background=matched",
                   fmt::format(
                       "laser.ball={{ a0 = 1, wavelength = 3, duration = 3, centre = 0, polarisation = 'circular'{} }}",
                       dimensions > 1 ? ", waist = 2" : "")});
        plasma->step(plasma->deck().steps);
        const std::vector<PlasmaSample> history = plasma->history(0);
        // What comes back from the first wall is crossing the box from a time of 14 on.
        double left = 0;
        for (const PlasmaSample& sample : history) {
            if (sample.time > 20) left = std::max(left, total_energy(sample) / total_energy(history[0]));
        }
        EXPECT_LT(measured(fmt::format("reflected_{}d", dimensions), left), 1e-7);
    }
}

constexpr std::string_view focusing_pulse = R"toml(
    plasma.precision = "float64"
    grid = { cells = [320, 96], lower = [-10, -14], upper = [10, 14], fields = "absorbing" }
    time = { cfl = 0.99, end = 30 }
    window.start = 0
    laser.drive = { a0 = 2, wavelength = 1, duration = 4, waist = 3, centre = 0, focus = 30, polarisation = "y" })toml";

TEST_P(PlasmaFields, ALaserFocusesInTheWindow) {
    const auto plasma = start(focusing_pulse);
    EXPECT_LT(largest(gauss_residual(*plasma)), 1e-10);
    plasma->step(plasma->deck().steps);
    EXPECT_NEAR(plasma->window_offset(), plasma->time(), 1.0 / 16);

    const PlasmaField ey = plasma->field("Ey");
    double sum = 0, x_sum = 0, y2_sum = 0;
    for (std::size_t i = 0; i < ey.values.size(); ++i) {
        const std::size_t row = i / ey.points[0], column = i % ey.points[0];
        const double intensity = ey.values[i] * ey.values[i], y = ey.first[1] + double(row) * ey.spacing[1];
        sum += intensity;
        x_sum += intensity * (ey.first[0] + double(column) * ey.spacing[0]);
        y2_sum += intensity * y * y;
    }
    EXPECT_NEAR(measured("waist", 2 * std::sqrt(y2_sum / sum)), 3, 0.06);
    EXPECT_NEAR(measured("centre", x_sum / sum), 30, 0.3);
    EXPECT_NEAR(measured("a0", largest(ey.values) / (2 * pi)), 2, 0.06);
    const std::vector<PlasmaSample> history = plasma->history(0);
    EXPECT_NEAR(total_energy(history.back()) / total_energy(history[0]), 1, 1e-3);
}

// The density rises along the way, and the run goes past the deck's end, so the particles outgrow their arrays.
TEST_P(PlasmaFields, TheMovingWindowBringsInPlasmaAndExternalFields) {
    const auto plasma = start(R"toml(
        plasma = { precision = "float64", order = 2, deterministic = true }
        grid = { cells = [40, 6], upper = [10, 3], fields = ["conducting", "periodic"] }
        time.end = 1
        window.start = 0.5
        external.E = [0, 0, "1e-6*x"]
        species.dust = { tracer = true, density = "x > 9 ? x + 20 : 0", per_cell = [2, 1], start = "lattice" })toml");
    plasma->step(150);
    ASSERT_GT(plasma->window_offset(), 20);
    const PlasmaParticles before = plasma->particles("dust");
    ASSERT_EQ(before.id.size(), 38 * 6 * 2);
    EXPECT_EQ(before.id.back() - before.id.front(), before.id.size() - 1);
    EXPECT_NEAR(*std::ranges::min_element(before.position[0]), plasma->window_offset() + 0.25 / 4, 1e-9);
    plasma->step(1);
    const PlasmaParticles after = plasma->particles("dust");
    for (std::size_t i = 100; i < 400; ++i) {
        const std::size_t j = before.id[i] - after.id[0];
        EXPECT_NEAR(before.weight[i], (before.position[0][i] + 20) * 0.25 * 0.5 / 2, 1e-9);
        EXPECT_NEAR(after.u[2][j] - before.u[2][i], -1e-6 * before.position[0][i] * plasma->deck().dt, 1e-15);
    }
    EXPECT_THAT([&] { plasma->step(1000); }, throws<InputError>("passed the deck's end"));
}

TEST_P(PlasmaFields, TheWindowKeepsTheInitialFields) {
    for (const char* fields :
         {"fields.B=[1, 0, 2]", "fields={E=[0.5, 1, 0], B=[0, -1, 0.5]}", R"(fields.E=["0.1*x", 0, 0])"}) {
        const auto plasma = start(R"toml(
            grid = { cells = [50, 4], upper = [5, 1], fields = ["conducting", "periodic"] }
            time.end = 12
            window.start = 1)toml",
                                  {fields});
        plasma->step(plasma->deck().steps);
        for (int c = 0; c < 6; ++c) {
            const PlasmaField field = plasma->field(std::string{"EB"[c / 3], "xyz"[c % 3]});
            for (int i = 0; i < field.points[0]; ++i)
                EXPECT_NEAR(field.values[i], plasma->deck().initial[c]({field.first[0] + 0.1 * i}), 1e-5) << fields;
        }
    }
}

TEST_P(PlasmaFields, TheWindowKeepsAMovingPlasmasDensity) {
    for (const char* motion :
         {"drift=[-0.577, 0, 0]", "drift=[0.577, 0.3, 0]", "thermal=0.1", "thermal=0.3", "temperature=0.05"}) {
        const auto plasma = start(R"toml(
            grid = { cells = [100], upper = [100] }
            time.end = 400
            window.start = 3
            species.electrons = { density = 1e-8, per_cell = 256, start = "quiet" })toml",
                                  {fmt::format("species.electrons.{}", motion)});
        plasma->step(plasma->deck().steps);
        const std::vector<double> rho = plasma->field("rho").values;
        EXPECT_NEAR(std::accumulate(&rho[10], &rho[90], 0.0) / 80 / -1e-8, 1, 0.005) << motion;
    }
}

// Shapes of order 2 and 3 reproduce a linear field exactly, if each component is read where it lies.
TEST_P(PlasmaFields, TheGatherIsExactForALinearField) {
    for (const char* solver : {"electromagnetic", "electrostatic"}) {
        const auto plasma = start(R"toml(
            plasma = { precision = "float64", order = 3, pusher = "vay" }
            grid = { cells = [9, 8, 10], upper = [9, 4, 7], fields = "conducting" }
            time = { dt = 1e-5, steps = 1 }
            external = { E = ["x + 2*y", "y - z", "3*z + x"], B = ["y + x", "z - 2*y", "x + z"] }
            species.probe = { charge = 1, positions = [[4.2, 1.9, 3.1]], drift = [0.3, -0.4, 0.5] })toml",
                                  {fmt::format("plasma.solver={}", solver)});
        const PlasmaParticles before = plasma->particles("probe");
        plasma->step(1);
        const PlasmaParticles after = plasma->particles("probe");
        const double x = 4.2, y = 1.9, z = 3.1;
        const kernel::vec3 v = kernel::vec3(0.3f, -0.4f, 0.5f) / std::sqrt(1.5f);
        const kernel::vec3 electric(x + 2 * y, y - z, 3 * z + x), magnetic(y + x, z - 2 * y, x + z);
        const kernel::vec3 force = electric + cross(v, magnetic);
        for (int a = 0; a < 3; ++a) EXPECT_NEAR((after.u[a][0] - before.u[a][0]) / 1e-5, force[a], 1e-5) << solver;
    }
}

TEST_P(PlasmaFields, AFaintBeamBesideADensePlasmaHasItsField) {
    for (const char* solver : {"electromagnetic", "electrostatic"}) {
        const auto plasma = start(R"toml(
            grid = { cells = [200, 4], upper = [20, 0.4], fields = ["conducting", "periodic"] }
            time = { dt = 0.05, steps = 1 }
            species.electrons = { density = "x < 4", start = "lattice" }
            species.ions = { charge = 1, mass = 1836, density = "x < 4", start = "lattice" }
            species.beam = { charge = 1, density = "1e-8*(abs(x - 10) < 1)", start = "lattice" })toml",
                                  {fmt::format("plasma.solver={}", solver)});
        const std::vector<double> ex = plasma->field("Ex").values;
        for (int i = 0; i < 200; ++i) EXPECT_NEAR(ex[i] / 1e-8, std::clamp(0.1 * i - 9.95, -1.0, 1.0), 1e-4) << solver;
    }
}

TEST_P(PlasmaFields, AChargedSlabBetweenPlates) {
    const auto plasma = start(R"toml(
        plasma = { units = "SI", solver = "electrostatic" }
        grid = { cells = [100], lower = [-0.05], upper = [0.05], fields = "conducting" }
        time = { dt = 1e-10, steps = 1 }
        species.ions = { charge = 1, mass = 1836, density = "abs(x) < 0.02 ? 1e14 : 0", per_cell = 4, start = "quiet" })toml");
    const PlasmaField ex = plasma->field("Ex");
    const double slope = 1e14 * particles::si::e / particles::si::epsilon0;
    for (int i = 0; i < 100; ++i) {
        const double x = ex.first[0] + i * ex.spacing[0];
        EXPECT_NEAR(ex.values[i], slope * std::clamp(x, -0.02, 0.02), 1e-5 * slope * 0.02) << x;
    }
    const double energy = particles::si::epsilon0 * std::pow(slope * 0.02, 2) * (0.03 + 0.02 / 3);
    EXPECT_NEAR(plasma->history(0)[0].electric_energy / energy, 1, 1e-3);
}

// Twelve digits from a cold start, on random charge, whatever the numbers and shapes of the cells.
// Across such thin cells, the rounding of the potential alone leaves a residual as large as the charge.
TEST_P(PlasmaFields, MultigridReportsAGridThatFloat64CannotSolve) {
    constexpr std::string_view slab = R"toml(
        plasma.solver = "electrostatic"
        grid = { cells = [512, 4], upper = [512, 4], fields = ["conducting", "periodic"] }
        time = { dt = 0.1, steps = 1 }
        species.electrons.density = 1e-6)toml";
    EXPECT_NO_THROW(start(slab));
    EXPECT_THAT([&] { start(slab, {"grid.upper=[512, 4e-6]"}); }, throws<Error>("has not converged by step 0"));
}

TEST_P(PlasmaFields, MultigridConvergesOnAnyGrid) {
    for (const auto& [cells, upper, ends] :
         {std::tuple("[1001]", "[3]", "'periodic'"),
          {"[2]", "[1]", "'conducting'"},
          {"[37, 100]", "[1, 1]", "'conducting'"},
          {"[64, 2]", "[64, 0.05]", "['periodic', 'conducting']"},
          {"[64, 3]", "[1, 9]", "'periodic'"},
          {"[33, 17, 12]", "[1, 1, 1]", "'periodic'"},
          {"[16, 23, 30]", "[8, 0.1, 1]", "['conducting', 'periodic', 'conducting']"}}) {
        const Settings settings{fmt::format("grid.cells={}", cells), fmt::format("grid.upper={}", upper),
                                fmt::format("grid.fields={}", ends)};
        const auto plasma = start(R"toml(
            plasma = { precision = "float64", solver = "electrostatic", background = "uniform" }
            grid = { cells = [8], upper = [1] }
            time = { dt = 0.1, steps = 1 }
            species.electrons = { density = "1 + x", per_cell = 1 })toml",
                                  settings);
        const std::vector<double> residual = gauss_residual(*plasma);
        const auto [least, most] = std::ranges::minmax(residual);
        EXPECT_LT(measured(cells, most - least), 1e-10) << cells;
    }
}

}  // namespace
}  // namespace trine::test

// Whole gyrokinetic runs. docs/tokamak-method.md has the sources of their references, which are of three kinds:
//
//   - Independent of Trine: the reference output of the flux-tube code GX, and the analytic theory of zonal flows.
//   - Another method, but our own: a flux-tube eigenvalue solver, for concentric circles.
//   - Regression values, from our float64 prototype of this same method. They show a change, and cannot show an error
//     in the model.
#include "particles/gyro/simulation.h"
#include "tests/particles/geqdsk_writer.h"
#include "tests/particles/miller_circle.h"
#include "tests/particles/tokamak_support.h"

namespace trine::test {
namespace {

class Itg : public LongKernelTest {
protected:
    void SetUp() override {
        LongKernelTest::SetUp();
        if (device && device->info().software && !asked_for_long_runs())
            GTEST_SKIP() << "set TRINE_LONG to wait for it";
    }

    std::unique_ptr<tokamak::Simulation> run(const std::string& name, const Settings& settings = {}) {
        deck = std::make_shared<const tokamak::Deck>(tokamak_deck(name, settings));
        auto simulation =
            std::make_unique<tokamak::Simulation>(deck, deck->gyrokinetic->toroidal_numbers[0], device->make_queue());
        simulation->step(deck->steps);
        return simulation;
    }

    std::shared_ptr<const tokamak::Deck> deck;
};
ON_EVERY_BACKEND(Itg);

/// These take minutes without a GPU.
class LongItg : public Itg {
protected:
    void SetUp() override {
        Itg::SetUp();
        if (GetParam() == Backend::cpu && !asked_for_long_runs()) GTEST_SKIP() << "set TRINE_LONG to wait for it";
    }
};
ON_EVERY_BACKEND(LongItg);

void expect_regression_rates(const GyrokineticFit& fit, const std::string& label = "") {
    EXPECT_WITHIN(label + "growth", fit.growth_rate, 0.243, 0.06);
    EXPECT_WITHIN(label + "frequency", fit.frequency, -0.70, 0.03);
    EXPECT_EQ(fit.warning, "");
}

/// Moments of the mode structure, weighted by |Phi|^2 r dr d theta*.
void expect_regression_harmonics(const PoloidalHarmonics& harmonics) {
    const std::size_t radii = harmonics.radius.size();
    const double highest = std::abs(std::ranges::max(harmonics.values, {}, [](auto value) { return std::abs(value); }));
    double total = 0, radius = 0, squared = 0, mean_m = 0, farthest = 0;
    for (std::size_t k = 0; k < harmonics.m.size(); ++k) {
        const std::span row(&harmonics.values[k * radii], radii);
        std::size_t peak = 0;
        for (std::size_t i = 0; i < radii; ++i) {
            const double r = harmonics.radius[i], weight = std::norm(row[i]) * r;
            total += weight;
            radius += weight * r;
            squared += weight * r * r;
            mean_m += weight * harmonics.m[k];
            if (std::abs(row[i]) > std::abs(row[peak])) peak = i;
        }
        if (std::abs(row[peak]) > highest / 2)
            farthest = std::max(farthest, std::abs(20 * harmonics.q[peak] - harmonics.m[k]));
    }
    EXPECT_NEAR(measured("centroid", radius / total), 0.453, 0.015);
    EXPECT_NEAR(measured("width", std::sqrt(squared / total - std::pow(radius / total, 2))), 0.053, 0.008);
    EXPECT_NEAR(measured("mean_m", mean_m / total), 25.8, 0.7);
    EXPECT_LT(measured("peak_from_resonance", farthest), 0.5);  // nearer to its own rational surface than to the next
}

/// The fraction of that weight on the outboard side, by quadrature at the triangles' mid-edge nodes. In concentric
/// circles, d theta* / d theta = sqrt(1 - r^2) / R.
double outboard_share(const TriangleMesh& mesh, const std::vector<std::complex<double>>& potential) {
    double total = 0, outboard = 0;
    for (std::size_t first = 0; first < mesh.triangles.size(); first += 6) {
        const auto node = [&](int k) { return mesh.nodes[mesh.triangles[first + k]]; };
        const double area =
            (node(1).R - node(0).R) * (node(2).Z - node(0).Z) - (node(1).Z - node(0).Z) * (node(2).R - node(0).R);
        for (int k = 3; k < 6; ++k) {
            const double x = node(k).R - 1, r2 = x * x + node(k).Z * node(k).Z;
            const double weight =
                std::norm(potential[mesh.triangles[first + k]]) * area * std::sqrt(1 - r2) / node(k).R;
            total += weight;
            if (x + r2 > 0) outboard += weight;
        }
    }
    return outboard / total;
}

void expect_regression_values(const tokamak::Simulation& simulation) {
    expect_regression_rates(simulation.fit());
    expect_regression_harmonics(simulation.harmonics());
    EXPECT_NEAR(measured("outboard", outboard_share(simulation.mesh(), simulation.potential())), 0.73, 0.04);
}

TEST_P(Itg, CycloneKeepsItsRegressionValuesWithFewMarkers) {
    expect_regression_values(*run("cyclone", {"markers.count=65536"}));
}

TEST_P(LongItg, CycloneKeepsItsRegressionValues) { expect_regression_values(*run("cyclone")); }

TEST_P(LongItg, CycloneOnLinearElements) {
    expect_regression_rates(run("cyclone", {"mesh.order=1", "mesh.spacing=1.5"})->fit());
}

TEST_P(LongItg, TheLocalLimitAgreesWithOurFluxTubeSolver) {
    const GyrokineticFit fit =
        run("cyclone", {"ions.rho_star=1/746.67", "modes.n=80", "equilibrium.q='0.84 + 2.24*r^2'", "ions.density=1",
                        "ions.temperature=1", "ions.density_gradient=2.222", "ions.temperature_gradient=6.917",
                        "mesh.inner=0.45", "mesh.outer=0.55", "modes.start='exp(-((r - 0.5)/0.025)^2)'",
                        "mesh.spacing=3.2", "modes.knot_spacing=2", "time.end=30", "markers.count=65536"})
            ->fit();
    EXPECT_WITHIN("growth", fit.growth_rate, 0.310, 0.04);
    EXPECT_WITHIN("frequency", fit.frequency, -0.602, 0.02);
}

// GX's benchmarks/linear/ITG_cyclone has a Miller circle with adiabatic electrons, R / L_T = 6.917 and R / L_n = 2.222.
// At k_y rho = 0.3 its reference output has a growth rate of 0.350 and a frequency of 0.599 v_th / R. A flux tube is
// infinitely wide. This annulus is 120 rho wide, which lowers the growth rate by about 3%.
TEST_P(Itg, TheLocalLimitAgreesWithGx) {
    const MillerCircle miller;
    const ScratchFile file(geqdsk_text(miller.equilibrium), ".geqdsk");
    const int n = 80;
    const double rho = 0.3 * miller.flux_slope / n;  // k_y = n B / (dpsi/dr)
    const double axis_R = miller.equilibrium.axis.R,
                 axis_B = miller.equilibrium.toroidal(0) / axis_R;  // the deck's units
    const GyrokineticFit fit =
        run("cyclone", {equilibrium_setting(file.path), fmt::format("modes.n={}", n),
                        fmt::format("ions.rho_star={}", rho / axis_B / MillerCircle::minor_radius), "ions.density=1",
                        "ions.temperature=1", fmt::format("ions.density_gradient={}", 2.222 * axis_R),
                        fmt::format("ions.temperature_gradient={}", 6.917 * axis_R), "mesh.inner=0.42",
                        "mesh.outer=0.58", "modes.start='exp(-((r - 0.5)/0.04)^2)'", "mesh.spacing=3.2",
                        "modes.knot_spacing=2", "time.end=30", "markers.count=65536"})
            ->fit();
    EXPECT_WITHIN("growth", fit.growth_rate / axis_R, 0.350, 0.06);
    EXPECT_WITHIN("frequency", fit.frequency / axis_R, -0.599, 0.03);
}

// With T_e = T_i and epsilon = r / R0, Rosenbluth and Hinton's residual flow is 1 / (1 + 1.6 q^2 / sqrt(epsilon)), and
// Sugama and Watanabe's frequency of the geodesic acoustic mode is sqrt(11/2 (1 + 86 / (121 q^2))).
TEST_P(LongItg, ZonalFlowAgreesWithTheory) {
    const GyrokineticFit fit = run("zonal_flow")->fit();
    const double q = deck->surfaces->q(0.5), epsilon = 0.5 * deck->surfaces->minor_radius();
    EXPECT_WITHIN("residual", fit.residual_flow.value_or(0), 1 / (1 + 1.6 * q * q / std::sqrt(epsilon)), 0.09);
    EXPECT_WITHIN("frequency", fit.frequency, std::sqrt(5.5 * (1 + 86 / (121 * q * q))), 0.03);
}

TEST_P(LongItg, CirclesFromAFileGrowAlikeWhicheverWayTheFieldsPoint) {
    const GyrokineticFit analytic = run("cyclone")->fit();
    const ScratchFile file(geqdsk_text(deck->equilibrium(), {.columns = 97, .rows = 113}), ".geqdsk");
    const std::pair<const char*, Settings> cases[] = {
        {"file_", {equilibrium_setting(file.path)}},
        {"both_reversed_", {equilibrium_setting(file.path), "equilibrium.toroidal_direction=clockwise"}},
        {"current_reversed_", {"equilibrium.q='-(0.86 - 0.16*r + 2.52*r^2)'"}}};
    for (const auto& [label, settings] : cases) {
        const GyrokineticFit fit = run("cyclone", settings)->fit();
        EXPECT_WITHIN(label + std::string("growth"), fit.growth_rate, analytic.growth_rate, 0.03);
        EXPECT_WITHIN(label + std::string("frequency"), fit.frequency, analytic.frequency, 0.03);
    }
}

TEST_P(LongItg, ConvergesInDiiiD) {
    REQUIRE_FILE(real_equilibrium("diiid_145419_efit"));
    const std::string file = equilibrium_setting(real_equilibrium("diiid_145419_efit"));
    const GyrokineticFit coarse = run("cyclone", {file, "time.end=100"})->fit();
    const GyrokineticFit fine =
        run("cyclone", {file, "time.end=100", "markers.count=524288", "mesh.spacing=2", "modes.knot_spacing=1.4"})
            ->fit();
    EXPECT_EQ(coarse.warning + fine.warning, "");
    EXPECT_GT(measured("growth", coarse.growth_rate), 0.05);
    EXPECT_LT(measured("frequency", coarse.frequency), 0);
    EXPECT_WITHIN("fine_growth", fine.growth_rate, coarse.growth_rate, 0.1);
    EXPECT_WITHIN("fine_frequency", fine.frequency, coarse.frequency, 0.1);
}

}  // namespace
}  // namespace trine::test

// The parts of a gyrokinetic run, in cases that take a moment.
#include "particles/gyro/annulus.h"
#include "particles/gyro/fit.h"
#include "particles/gyro/simulation.h"
#include "tests/particles/tokamak_support.h"

namespace trine::test {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

const Settings small_cyclone{"ions.rho_star=1/50", "markers.count=8000", "modes.harmonics=2", "modes.n=5"};

class Gyro : public LongKernelTest {
protected:
    static std::unique_ptr<tokamak::Simulation> run(Device& on, const Settings& settings, int steps) {
        const auto deck = std::make_shared<const tokamak::Deck>(tokamak_deck("cyclone", settings));
        auto simulation =
            std::make_unique<tokamak::Simulation>(deck, deck->gyrokinetic->toroidal_numbers[0], on.make_queue());
        simulation->step(steps);
        return simulation;
    }
};
ON_EVERY_BACKEND(Gyro);

// A density perturbation d with b = (k rho)^2 has the energy  integral d^2 exp(-b) / (T_i/T_e + polarisation(b)) dV.
// In a torus, the perturbation's two neighbouring harmonics each add r/R0 of their own amplitudes to d.
TEST_P(Gyro, ADensityPerturbationHasTheEnergyThatTheoryGives) {
    const double a = 0.02, rho = 0.01, width = 0.08, m = 25;
    const auto expected = [&](double ratio, bool pade) {
        double sum = 0;
        for (int i = 300; i < 700; ++i) {
            const double r = (i + 0.5) / 1000, b = std::pow(m * rho / r, 2) + std::pow(rho / width, 2);
            const double volume = full_turn * full_turn * a * a * r / 1000;
            const double coupled = std::pow(1 + 2 * a * r * std::exp(-0.5), 2);
            sum += coupled * volume * std::exp(-2 * std::pow((r - 0.5) / width, 2) - b) /
                   (1 / ratio + (pade ? b / (1 + b) : b));
        }
        return sum;
    };
    const Settings ripple{"constants.a=0.02",    "equilibrium.q=1.25", "ions.rho_star=0.01",
                          "ions.density=1",      "ions.temperature=1", "mesh.inner=0.3",
                          "mesh.outer=0.7",      "modes.harmonics=0",  "modes.start='exp(-((r - 0.5)/0.08)^2)'",
                          "markers.count=32768", "mesh.spacing=2"};
    const std::tuple<Settings, double, bool> cases[] = {
        {{}, 1, true},
        {{"electrons.temperature_ratio=4"}, 4, true},
        {{"electrons.temperature_ratio=4", "modes.polarisation='long wavelength'"}, 4, false},
        {{"mesh.order=1", "mesh.spacing=1", "markers.ring_points=7"}, 1, true}};
    for (const auto& [more, ratio, pade] : cases) {
        const double energy = std::exp(run(*device, ripple + more, 0)->history()[0].log_energy);
        EXPECT_WITHIN(fmt::format("ratio_{}_{}", more.size(), ratio), energy / expected(ratio, pade), 1.0, 0.005);
    }
}

TEST_P(Gyro, AgreesWithOneThreadOfTheCpu) {
    const auto found = run(*device, small_cyclone, 40),
               expected = run(*open_device({Backend::cpu, 0, 1}), small_cyclone, 40);
    const double tolerance = GetParam() == Backend::cpu ? 0 : 1e-3;
    EXPECT_NEAR(found->history().back().log_energy, expected->history().back().log_energy, tolerance);
    EXPECT_NEAR(found->history().back().phase, expected->history().back().phase, tolerance);
}

TEST_P(Gyro, RerunsAreIdenticalHoweverTheStepsAreGrouped) {
    const auto whole = run(*device, small_cyclone, 35), pieces = run(*device, small_cyclone, 2);
    pieces->step(33);
    EXPECT_TRUE(whole->potential() == pieces->potential());
    EXPECT_EQ(whole->history().back().log_energy, pieces->history().back().log_energy);
}

TEST_P(Gyro, GrowthBeyondTheRangeOfTheSumsIsSmooth) {
    const auto simulation =
        run(*device, small_cyclone + Settings{"ions.temperature_gradient=60", "markers.count=2000"}, 200);
    const std::vector<GyrokineticSample>& history = simulation->history();
    EXPECT_GT(measured("log_energy", history.back().log_energy - history[0].log_energy), 2 * std::log(1e4));
    for (std::size_t i = 50; i < history.size(); ++i)
        EXPECT_NEAR(history[i].log_energy, history[i - 1].log_energy, 0.6);
}

// At a given n q, a steeper field shortens the wave across B by the factor by which it shrinks the Larmor radius. So
// k_perp rho stays, and with it the gyro-average, the polarisation, and a perturbation's energy.
TEST_P(Gyro, RingsAndPolarisationLieAcrossTheField) {
    const auto log_energy = [&](double q, int n, const char* rho_star) {
        return run(*device,
                   {fmt::format("equilibrium.q={}", q), fmt::format("modes.n={}", n), rho_star, "ions.density=1",
                    "ions.temperature=1", "mesh.inner=0.35", "mesh.outer=0.65", "mesh.spacing=2", "modes.harmonics=3",
                    "modes.start='exp(-((r - 0.5)/0.07)^2)'", "markers.count=60000", "markers.ring_points=8"},
                   0)
            ->history()[0]
            .log_energy;
    };
    for (const char* rho_star : {"ions.rho_star=1/100", "ions.rho_star=1/130"}) {
        const double shallow = log_energy(4, 10, rho_star);
        EXPECT_NEAR(log_energy(0.25, 160, rho_star), shallow, 0.04) << rho_star;
        EXPECT_NEAR(log_energy(-0.4, 100, rho_star), shallow, 0.04) << rho_star;
    }
}

TEST_P(Gyro, ALongStepGivesAShortOnesGrowth) {
    const auto growth_with = [&](const char* dt, int steps) {
        const auto simulation = run(*device, small_cyclone + Settings{dt}, steps);
        return simulation->history().back().log_energy - simulation->history()[0].log_energy;
    };
    const double expected = growth_with("time.dt=0.1", 30);
    EXPECT_NEAR(growth_with("time.dt=0.3", 10), expected, 0.01);
    EXPECT_NEAR(growth_with("time.dt=1", 3), expected, 0.01);
}

TEST_P(Gyro, AnUnstableStepIsAnError) {
    const Settings wild{"ions.temperature_gradient=1e5", "time.dt=1"};
    EXPECT_THAT([&] { run(*device, small_cyclone + wild, 5); }, throws<Error>("make time.dt"));
}

TEST_P(Gyro, MarkersKeepTheirInvariants) {
    const Settings few{"markers.count=1024", "mesh.spacing=12", "modes.n=0", "modes.harmonics=0"};
    const tokamak::Deck deck = tokamak_deck("cyclone", few);
    const auto simulation = run(*device, few, 0);
    const std::vector<OrbitPoint> before = simulation->markers();
    simulation->step(deck.steps);
    const std::vector<OrbitPoint> after = simulation->markers();
    double energy = 0, slip = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
        const tokamak::BicubicSpline::Jet psi = deck.equilibrium().flux(before[i].R, before[i].Z);
        energy += std::pow(after[i].energy / before[i].energy - 1, 2);
        slip += std::pow((after[i].toroidal_momentum - before[i].toroidal_momentum) / std::hypot(psi.x, psi.y), 2);
    }
    EXPECT_LT(measured("energy", std::sqrt(energy / double(before.size()))), 2e-5);
    EXPECT_LT(measured("slip", std::sqrt(slip / double(before.size())) / deck.larmor_radius), 0.2);
}

void expect_sound_mesh(const tokamak::Deck& deck) {
    const tokamak::Annulus annulus = make_annulus(deck);
    double area = 0, true_area = 0;
    int rim_edges = 0;
    for (int triangle = 0; triangle < annulus.triangles(); ++triangle) {
        area += tokamak::TriangleMap(annulus, triangle).area;
        for (int k = 0; k < 3; ++k) {
            const PoloidalPoint from = annulus.corner(triangle, k), to = annulus.corner(triangle, (k + 1) % 3);
            ASSERT_EQ(annulus.corner(triangle, 3 + k).R, (from.R + to.R) / 2);
            if (annulus.neighbours[3 * triangle + (k + 2) % 3] >= 0) continue;
            ++rim_edges;
            ASSERT_NEAR(std::abs(deck.surfaces->radius_of(from) - 0.5), 0.3, 1e-4);
        }
    }
    for (int ray = 0; ray < 360; ++ray) {
        const auto reach = [&](double r) {
            return deck.equilibrium().distance_to(deck.surfaces->flux_at(r), ray * full_turn / 360);
        };
        true_area += (std::pow(reach(0.8), 2) - std::pow(reach(0.2), 2)) * full_turn / 720;
    }
    EXPECT_NEAR(area / true_area, 1, 1e-4);
    // Euler's formula for an annulus gives its vertices and edges.
    EXPECT_EQ(annulus.mesh.nodes.size(), 2 * annulus.triangles() + rim_edges);
    EXPECT_NEAR(double(estimate_resources(deck, 20).triangles) / annulus.triangles(), 1, 0.02);
}

TEST(Annulus, TilesTheSpaceBetweenTwoCircles) { expect_sound_mesh(tokamak_deck("cyclone")); }

TEST(Annulus, TilesTheSpaceBetweenTwoShapedSurfaces) {
    for (const char* name : {"diiid_145419_efit", "sparc_dn_freegs", "compassu_baseline_fiesta"}) {
        REQUIRE_FILE(real_equilibrium(name));
        expect_sound_mesh(tokamak_deck("cyclone", {equilibrium_setting(real_equilibrium(name))}));
    }
}

TEST(GyroEstimate, WarnsOfTooFewMarkersAndTooCoarseAMesh) {
    EXPECT_EQ(estimate_resources(tokamak_deck("cyclone"), 20).columns, 638);
    EXPECT_THAT(estimate_resources(tokamak_deck("cyclone"), 30).warnings, IsEmpty());
    EXPECT_THAT(estimate_resources(tokamak_deck("cyclone", {"markers.count=32768"}), 20).warnings,
                ElementsAre(HasSubstr("63800")));
    EXPECT_THAT(estimate_resources(tokamak_deck("cyclone"), 50).warnings,
                ElementsAre(HasSubstr("mesh.spacing of at most 2")));
    EXPECT_THAT(estimate_resources(tokamak_deck("cyclone", {"mesh.outer=0.95"}), 20).warnings,
                ElementsAre(HasSubstr("leaves 3.6 of their margin")));
    EXPECT_THAT([] { estimate_resources(tokamak_deck("cyclone", {"ions.rho_star=1e-5"}), 20); },
                throws<InputError>("too fine"));
}

GyrokineticFit fit_of(int n, const std::function<std::complex<double>(double)>& logarithm, int steps = 600) {
    std::vector<GyrokineticSample> history;
    for (int step = 0; step <= steps; ++step) {
        const std::complex<double> value = logarithm(0.1 * step);
        history.push_back({step, 0.1 * step, 2 * value.real(), -value.imag(), value.real()});
    }
    return tokamak::fit_history(history, n);
}

TEST(GyroFit, FindsAnExponentialAndWarnsOfAnythingElse) {
    const GyrokineticFit clean =
        fit_of(20, [](double t) { return std::complex(0.25 * t + 0.02 * std::sin(t), 0.7 * t); });
    EXPECT_NEAR(clean.growth_rate, 0.25, clean.growth_rate_error);
    EXPECT_LT(clean.growth_rate_error, 0.01);
    EXPECT_NEAR(clean.frequency, -0.7, 1e-12);
    EXPECT_EQ(clean.warning, "");
    EXPECT_THAT(fit_of(20, [](double t) { return 0.004 * t * t; }).warning, HasSubstr("not yet exponential"));
    EXPECT_THAT(fit_of(20, [](double t) { return std::log(1 + t); }).warning, HasSubstr("stable"));
    EXPECT_THAT(fit_of(
                    20, [](double t) { return t; }, 10)
                    .warning,
                HasSubstr("too few steps"));

    const auto ringing = [](double t) { return 0.1 + 0.9 * std::exp(-0.2 * t) * std::cos(2.7 * t); };
    const GyrokineticFit zonal = fit_of(0, ringing);
    EXPECT_NEAR(zonal.frequency, 2.7, 0.004);
    EXPECT_NEAR(zonal.residual_flow.value_or(0), 0.1, 1e-3);
    EXPECT_EQ(zonal.warning, "");
    EXPECT_THAT(fit_of(0, ringing, 60).warning, HasSubstr("periods of the ringing"));
    EXPECT_GT(fit_of(0, ringing, 5000).frequency_error, 0);
}

}  // namespace
}  // namespace trine::test

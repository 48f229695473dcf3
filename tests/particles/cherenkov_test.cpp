// The numerical Cherenkov instability: its growth against linear theory, and which runs are refused.
#include <regex>

#include "particles/pic/cherenkov_corrector.h"
#include "particles/pic/cherenkov_growth.h"
#include "tests/support/decks.h"

namespace trine::test {
namespace {

using Cherenkov = PlasmaTest;
ON_EVERY_BACKEND(Cherenkov);

constexpr std::string_view pair_stream = R"toml(
    constants = { u = 20, uy = 0, uz = 0, spread = 1e-4 }
    grid = { cells = [32, 32], upper = [16, 16] }
    time.steps = 1
    species.electrons = { density = 1, drift = ["u", "uy", "uz"], thermal = "spread", per_cell = 2 }
    species.positrons = { charge = 1, density = 1, drift = ["u", "uy", "uz"], thermal = "spread", per_cell = 2 })toml";

Settings with_density(std::string_view profile) {
    return {fmt::format("species.electrons.density='{}'", profile),
            fmt::format("species.positrons.density='{}'", profile)};
}

/// The same stream, entering an empty box.
Settings injected(std::string_view envelope = "1") {
    Settings settings = with_density("0") +
                        Settings{"grid.fields=['conducting', 'periodic']", "grid.particles=['absorbing', 'periodic']"};
    for (const char* species : {"electrons", "positrons"}) {
        settings.push_back(fmt::format(
            "injection.{0} = {{ species = '{0}', wall = 'x_lower', flux = '{1}*u/sqrt(1 + u^2)', per_step = 1.4 }}",
            species, envelope));
    }
    return settings;
}

double stable_steps(const Settings& settings) {
    return particles::estimate_resources(particles::parse_deck(pair_stream, settings)).stable_steps;
}

/// Of u across the drift in the plane of x and y, over its first value.
double spread_gain(particles::Simulation& plasma) {
    const PlasmaParticles all = plasma.particles("electrons");
    const particles::Point drift = plasma.deck().species.front().drift_at({});
    const auto squared = [&](int i) { return std::pow(all.u[1][i] * drift[0] - all.u[0][i] * drift[1], 2); };
    return std::sqrt(weighted_mean(all, squared)) / std::hypot(drift[0], drift[1]) / 1e-4;
}

// An alias with the corrector, a far faster one at a drift that gets none, and oblique drifts.
TEST_P(Cherenkov, TheFieldGrowsAtTheRateOfLinearTheory) {
    for (const auto& [u, uy] : {std::pair(5.0, 0.0), {1, 0}, {20, 1}, {3, -20}}) {
        const auto plasma = start(pair_stream, {fmt::format("constants.u={}", u), fmt::format("constants.uy={}", uy)});
        const particles::Deck& deck = plasma->deck();
        const particles::Mesh mesh(deck);
        particles::DriftingPlasma theory{.frequency_squared = 2 / mesh.units.density,
                                         .u = {u, uy, 0},
                                         .cells = {32, 32, 1},
                                         .periodic = {true, true, true},
                                         .dt = mesh.dt,
                                         .smoothing = deck.smoothing};
        theory.corrector_axis = deck.stream_axis.value_or(0);
        if (deck.stream_axis) theory.corrector = particles::corrector_response(mesh, *deck.stream_axis);
        const auto steps = std::int64_t(plasma->estimate().stable_steps);
        plasma->step(steps);
        const std::vector<PlasmaSample> history = plasma->history(0);
        const std::int64_t span = steps / 4;
        const double rate = std::log(history[steps].magnetic_energy / history[steps - span].magnetic_energy) /
                            (2 * double(span) * mesh.dt);
        // The energy sums all modes, of which the others are slower. An oblique drift has many aliases of nearly one
        // frequency, which the theory takes one at a time.
        const auto [least, most] = uy == 0 ? std::pair(0.7, 1.05) : std::pair(1 / 1.5, 1.5);
        EXPECT_THAT(rate / particles::fastest_cherenkov_mode(theory).growth_rate,
                    testing::AllOf(testing::Gt(least), testing::Lt(most)))
            << u << ", " << uy;
    }
}

// How soon the spread doubles also depends on how the noise seeds the fastest mode, which the limit does not foresee.
TEST_P(Cherenkov, TheSpreadIsSmallAtHalfTheLimitAndGrowingAtIt) {
    for (const Settings& settings :
         {Settings{},
          {"constants.u=1"},
          {"constants.u=-3", "time.cfl=0.6"},
          {"constants.uy=10"},
          {"constants.uy=-20"},
          {"constants.uy=10", "plasma.order=2", "plasma.smoothing=8"},  // filaments
          {"constants.u=10", "constants.uz=20"},
          {"constants.uy=10", "constants.uz=5", "grid.cells=[16, 16, 16]", "grid.upper=[8, 8, 8]"},
          injected(),
          injected() + Settings{"constants.u=1"},
          {"constants.u=2", "grid.cells=[16, 16, 16]", "grid.upper=[8, 8, 8]"},
          Settings{"window.start=0", "time.steps=2"} + with_density("(x > 2)*(x < 12)"),
          {"window.start=0", "time.steps=2"}}) {
        const auto plasma = start(pair_stream, settings);
        SCOPED_TRACE(testing::PrintToString(settings));
        const auto limit = std::int64_t(plasma->estimate().stable_steps);
        plasma->step(limit / 2);
        EXPECT_LT(spread_gain(*plasma), 2);
        plasma->step(limit - limit / 2);
        EXPECT_GT(spread_gain(*plasma), 1.1);
        RecordProperty(fmt::format("gain by t = {:.0f}", plasma->time()), fmt::format("{:.2f}", spread_gain(*plasma)));
        EXPECT_THAT([&] { plasma->step(1); }, throws<InputError>("would heat the drifting plasma"));
    }
}

TEST_P(Cherenkov, ALongRunIsRefusedAndTheSettingsThatItNamesServe) {
    for (const Settings& settings : {Settings{"time.end=700"},
                                     {"constants.u=1", "time.end=100"},
                                     {"constants.uy=10", "time.end=250"},
                                     injected() + Settings{"constants.u=1", "time.end=100"}}) {
        std::string message;
        try {
            start(pair_stream, settings);
        } catch (const InputError& error) {
            message = error.what();
        }
        std::smatch cure;
        ASSERT_TRUE(std::regex_search(message, cure, std::regex("Cherenkov.* set (.* = \\d) and (.* = \\d+)")))
            << message;
        const auto plasma = start(pair_stream, settings + Settings{cure[1], cure[2]});
        plasma->step(plasma->deck().steps);
        EXPECT_LT(spread_gain(*plasma), 2.5) << message;
    }
}

TEST(CherenkovLimit, SparesWhatTheInstabilityCannotHeat) {
    const Settings endless{"time.end=1e5"};
    EXPECT_THAT([&] { stable_steps(endless); }, throws<InputError>("Cherenkov instability"));
    for (const Settings& settings : {Settings{"grid.cells=[32]", "grid.upper=[16]"},
                                     {"grid.fields=['absorbing', 'periodic']"},  // it leaves the box
                                     {"window.start=0", "constants.u=-20"},      // and the window
                                     {"species.positrons.drift=['-u', 0, 0]"},   // a physical instability is faster
                                     Settings{"window.start=0"} + with_density("abs(x - 8) < 2")}) {  // a bunch
        EXPECT_EQ(stable_steps(endless + settings), HUGE_VAL) << settings.back();
    }
    EXPECT_THAT(
        [] {
            stable_steps({"time.end=1e9", "grid.cells=[512, 512]"});
        },
        throws<InputError>("no order or smoothing would last"));
    EXPECT_GT(stable_steps({"constants.spread=0.1"}), 2 * stable_steps({}));
}

TEST(CherenkovLimit, AHotStreamGrowsMoreSlowlyThanAColdOne) {
    for (const Eigen::Vector3d& u : {Eigen::Vector3d(0, 1, 1), {5, 3, 0}, {3, 3, 3}}) {
        particles::DriftingPlasma plasma{.frequency_squared = 1.5,
                                         .u = u,
                                         .dimensions = 3,
                                         .spacing = {1 / 3.0, 0.4, 0.25},
                                         .cells = {6, 5, 24},
                                         .dt = 0.17};
        const double cold = particles::fastest_cherenkov_mode(plasma).growth_rate;
        for (const double spread : {0.2, 0.44, 0.6}) {
            plasma.spread_across = spread;
            plasma.spread_along = 1.5 * spread / (1 + u.squaredNorm());
            EXPECT_LT(particles::fastest_cherenkov_mode(plasma).growth_rate, cold / 2) << u << ", " << spread;
        }
    }
}

TEST(CherenkovLimit, FindsAStreamThatEntersLater) {
    EXPECT_EQ(particles::parse_deck(pair_stream, injected()).stream_axis, 0);
    const double steady = stable_steps(injected());
    EXPECT_GT(stable_steps(injected("(t > 400)") + Settings{"time.end=500"}), 2.5 * steady);
    EXPECT_EQ(stable_steps(injected("(t < 20)") + Settings{"time.end=300"}), HUGE_VAL);
    EXPECT_THAT([] { stable_steps(injected("(t > 400)") + Settings{"time.end=900"}); },
                throws<InputError>("Cherenkov"));

    const Settings ahead{"window.start=0", "constants.u=-1", "time.end=600", "grid.cells=[512, 32]",
                         "grid.upper=[256, 16]"};
    EXPECT_THAT([&] { stable_steps(ahead + with_density("x > 300")); }, throws<InputError>("Cherenkov"));
}

TEST_P(Cherenkov, ANeutralFlowEntersWithNoNoiseInItsCharge) {
    for (const char* drift : {"constants.u=20", "constants.u=2"}) {
        const auto plasma = start(pair_stream, injected() + Settings{drift});
        plasma->step(60);
        EXPECT_NEAR(spread_gain(*plasma), 1, 0.1) << drift;
    }
}

TEST(CherenkovLimit, AStreamMayNotStayAtTheWindowsFront) {
    const Settings window{"window.start=0", "time.end=200"};
    EXPECT_THAT([&] { stable_steps(window); }, throws<InputError>("8 cells or more behind the front"));
    EXPECT_THAT([&] { stable_steps(window + with_density("x < 14.5")); }, throws<InputError>("front wall"));
    EXPECT_NO_THROW(stable_steps(window + with_density("x < 12")));
}

}  // namespace
}  // namespace trine::test

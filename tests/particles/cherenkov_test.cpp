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
    constants = { u = 20, spread = 1e-4 }
    grid = { cells = [32, 32], upper = [16, 16] }
    time.steps = 1
    species.electrons = { density = 1, drift = ["u", 0, 0], thermal = "spread", per_cell = 2 }
    species.positrons = { charge = 1, density = 1, drift = ["u", 0, 0], thermal = "spread", per_cell = 2 })toml";

Settings with_density(std::string_view profile) {
    return {fmt::format("species.electrons.density='{}'", profile),
            fmt::format("species.positrons.density='{}'", profile)};
}

double stable_steps(const Settings& settings) {
    return particles::estimate_resources(particles::parse_deck(pair_stream, settings)).stable_steps;
}

/// Of u across the drift, over its first value.
double spread_gain(particles::Simulation& plasma) {
    const PlasmaParticles all = plasma.particles("electrons");
    return std::sqrt(weighted_mean(all, [&](int i) { return all.u[1][i] * all.u[1][i]; })) / 1e-4;
}

// An alias with the corrector, and a far faster one at a drift that gets none.
TEST_P(Cherenkov, TheFieldGrowsAtTheRateOfLinearTheory) {
    for (const double u : {5.0, 1.0}) {
        const auto plasma = start(pair_stream, {fmt::format("constants.u={}", u)});
        const particles::Deck& deck = plasma->deck();
        const particles::Mesh mesh(deck);
        particles::DriftingPlasma theory{.frequency_squared = 2 / mesh.units.density,
                                         .u = u,
                                         .cells = {32, 32, 1},
                                         .periodic = {true, true, true},
                                         .dt = mesh.dt,
                                         .smoothing = deck.smoothing};
        if (deck.stream_axis) theory.corrector = particles::corrector_response(mesh, 0);
        const auto steps = std::int64_t(plasma->estimate().stable_steps);
        plasma->step(steps);
        const std::vector<PlasmaSample> history = plasma->history(0);
        const std::int64_t span = steps / 4;
        const double rate = std::log(history[steps].magnetic_energy / history[steps - span].magnetic_energy) /
                            (2 * double(span) * mesh.dt);
        // The energy sums all modes, of which the others are slower.
        EXPECT_THAT(rate / particles::fastest_cherenkov_mode(theory).growth_rate,
                    testing::AllOf(testing::Gt(0.7), testing::Lt(1.05)))
            << u;
    }
}

// How soon the spread doubles also depends on how the noise seeds the fastest mode, which the limit does not foresee.
TEST_P(Cherenkov, TheSpreadIsSmallAtHalfTheLimitAndGrowingAtIt) {
    for (const Settings& settings : {Settings{},
                                     {"constants.u=1"},
                                     {"constants.u=-3", "time.cfl=0.6"},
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
    for (const Settings& settings : {Settings{"time.end=700"}, {"constants.u=1", "time.end=100"}}) {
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

TEST(CherenkovLimit, AStreamMayNotStayAtTheWindowsFront) {
    const Settings window{"window.start=0", "time.end=200"};
    EXPECT_THAT([&] { stable_steps(window); }, throws<InputError>("8 cells or more behind the front"));
    EXPECT_THAT([&] { stable_steps(window + with_density("x < 14.5")); }, throws<InputError>("front wall"));
    EXPECT_NO_THROW(stable_steps(window + with_density("x < 12")));
}

}  // namespace
}  // namespace trine::test

// What is shown of a plasma: its sample of particles, its slices and its fitted rate.
#include <set>

#include "engine/plasma/live/plasma_plots.h"
#include "tests/support/decks.h"

namespace trine::test {
namespace {

using namespace engine;

constexpr const char* warm_box = R"deck(
plasma = { units = "normalised", solver = "electromagnetic" }
grid = { cells = [8, 6, 4], upper = [0.8, 0.6, 0.4] }
time = { dt = 0.05, steps = 12 }
fields.B = [0, 0, "0.001*(sin(2*pi*x/0.8) + 10*sin(2*pi*y/0.6))"]
species.electrons = { density = 1, thermal = 0.2, per_cell = 64 }
)deck";

class PlasmaViewing : public PlasmaTest {};

TEST_P(PlasmaViewing, ASampleIsTheSameParticlesAtEveryStepAndChangesNothing) {
    const Settings exact{"plasma.deterministic = true"};
    const Simulation watched = start(warm_box, exact), left_alone = start(warm_box, exact);
    const PlasmaParticles first = watched->sample("electrons", 0.1);
    EXPECT_NEAR(double(first.id.size()), 1228.8, 4 * std::sqrt(1228.8));
    for (int step = 0; step < 12; ++step) {
        watched->step(1);
        ASSERT_EQ(watched->sample("electrons", 0.1).id, first.id);
    }

    left_alone->step(12);
    const PlasmaParticles all = left_alone->particles("electrons"), sample = watched->sample("electrons", 0.1);
    std::vector<double> wanted;
    for (std::size_t i = 0; i < all.id.size(); ++i) {
        if (particles::is_sampled(std::uint32_t(all.id[i]), 0.1)) wanted.push_back(all.position[1][i]);
    }
    EXPECT_EQ(sample.position[1], wanted);
}

TEST_P(PlasmaViewing, ASliceIsThePlaneThatItNames) {
    const Simulation plasma = start(warm_box);
    for (const int across : {0, 1, 2}) {
        PlasmaField slice = plasma->field("Bz");
        cut(slice, {across, 0.7});
        ASSERT_EQ(slice.points[across], 1);
        ASSERT_EQ(slice.values.size(), slice.points[0] * slice.points[1] * slice.points[2]);
        for (int i = 0; i < std::ssize(slice.values); ++i) {
            const int column = i % slice.points[0], row = i / slice.points[0] % slice.points[1];
            const double x = slice.first[0] + 0.1 * column, y = slice.first[1] + 0.1 * row;
            EXPECT_NEAR(slice.values[i], 0.001 * (std::sin(2 * pi * x / 0.8) + 10 * std::sin(2 * pi * y / 0.6)), 1e-8);
        }
    }
}

TEST_P(PlasmaViewing, ALayerFromTheDeviceIsThatOfTheWholeField) {
    const Simulation plasma = start(warm_box, {"plasma.precision = \"float64\""});
    plasma->step(3);
    for (const char* name : {"Ez", "jx", "rho"}) {
        for (const double share : {0.0, 0.6, 1.0}) {
            PlasmaField whole = plasma->field(name);
            cut(whole, {2, share});
            const PlasmaField layer = plasma->slice(name, share);
            EXPECT_EQ(std::tie(layer.points, layer.first, layer.values),
                      std::tie(whole.points, whole.first, whole.values));
        }
    }
}

ON_EVERY_BACKEND(PlasmaViewing);

std::optional<RateFit> fit_of(const std::function<double(double)>& signal, std::optional<plots::Range> span = {}) {
    std::vector<double> times, values;
    for (int i = 0; i <= 1000; ++i) values.push_back(signal(times.emplace_back(0.05 * i)));
    return fit_rate(times, values, span);
}

TEST(RateFit, FindsTheRiseBetweenTheNoiseAndTheSaturation) {
    const auto fit =
        fit_of([](double t) { return 1e-8 * (2 + std::sin(7 * t)) + 1 / (1 + std::exp(-0.6 * (t - 40))); });
    ASSERT_TRUE(fit);
    EXPECT_NEAR(fit->rate, 0.6, 0.01);
}

TEST(RateFit, FollowsThePeaksOfAWaveThatIsDampedIntoTheNoise) {
    const auto wave = [](double t) {
        return std::exp(-0.3 * t) * std::pow(std::cos(1.4 * t), 2) + 1e-5 * (1.1 + std::sin(5 * t));
    };
    EXPECT_NEAR(fit_of(wave).value().rate, -0.3, 0.015);
    EXPECT_NEAR(fit_of(wave, plots::Range{1, 15}).value().rate, -0.3, 0.001);
}

TEST(RateFit, ClaimsNothingOfWhatIsSteadyOrEmptyOrAPowerOfTheTime) {
    EXPECT_FALSE(fit_of([](double t) { return 5 + 0.1 * std::sin(t); }));
    EXPECT_FALSE(fit_of([](double) { return 0; }));
    EXPECT_FALSE(fit_of([](double t) { return t * t / (400 + t * t); }));
}

}  // namespace
}  // namespace trine::test

// float32 on each backend against float64 on the CPU, in decks that between them run each kernel that has doubles.
#include "tests/support/decks.h"

namespace trine::test {
namespace {

class Float32Plasma : public PlasmaTest {
protected:
    void expect_as_on_the_cpu(std::string_view deck, const Settings& settings, const Settings& fields) {
        const auto reference =
            particles::make_simulation(particles::parse_deck(deck, settings + Settings{"plasma.precision=float64"}),
                                       open_queue({.backend = Backend::cpu}));
        const auto plasma = start(deck, settings);
        for (const auto& each : {reference.get(), plasma.get()}) each->step(each->deck().steps);
        for (const std::string& name : fields) {
            const std::vector<double> expected = reference->field(name).values;
            EXPECT_LT(largest_difference(plasma->field(name).values, expected), 1e-4 * largest(expected)) << name;
        }
        EXPECT_NEAR(total_energy(plasma->history(0).back()) / total_energy(reference->history(0).back()), 1, 1e-5);
    }
};
ON_EVERY_BACKEND(Float32Plasma);

constexpr std::string_view warm_plasma = R"toml(
    plasma = { background = "matched", order = 2 }
    grid = { cells = [21, 18], upper = [2.1, 2.5] }
    time.steps = 10
    species.electrons = { density = "1 + 0.5*sin(3*x)", drift = [0.3, -0.2, 0.1], thermal = 0.1, per_cell = 8 })toml";

TEST_P(Float32Plasma, ElectromagneticFieldsAndMomentsAgree) {
    expect_as_on_the_cpu(warm_plasma, {}, {"Ex", "Bz", "jy", "electrons_density", "electrons_temperature"});
}

TEST_P(Float32Plasma, ThePotentialBetweenElectrodesAgrees) {
    expect_as_on_the_cpu(warm_plasma,
                         {"plasma.solver=electrostatic", "time.dt=0.05", "grid.fields=conducting",
                          "grid.particles=reflecting", "electrodes.x_lower='0.3*t'"},
                         {"phi", "Ex", "Ey"});
}

TEST_P(Float32Plasma, CoulombCollisionsAgree) {
    expect_as_on_the_cpu(R"toml(
        plasma = { units = "SI", solver = "electrostatic", background = "matched" }
        grid = { cells = [8], upper = [2e-9] }
        time = { dt = 1e-17, steps = 5 }
        species.electrons = { density = 1e28, temperature = [20, 2, 2], per_cell = 64 }
        collisions.ee = { type = "coulomb", species = "electrons" })toml",
                         {}, {"electrons_temperature"});
}

}  // namespace
}  // namespace trine::test

// A plasma that is decomposed over ranks gives the same bits as a single process.
#include "tests/support/ranks.h"

#include "particles/gyro/simulation.h"
#include "particles/pic/domain.h"
#include "tests/support/decks.h"

namespace trine::test {
namespace {

// Hot enough that many particles cross between slabs in every step.
constexpr std::string_view hot_box = R"toml(
    plasma = {deterministic = true, background = "matched"}
    time = {cfl = 0.95, steps = 20}
    fields = {B = [0.3, 0, 0.2]}
    [species.electrons]
    density = "1 + 0.5*sin(x)"
    thermal = 1
    drift = [0, 1, 1]
    per_cell = 3
)toml";

class SharedPlasma : public LongKernelTest {
protected:
    std::unique_ptr<Queue> own_queue() {
        return device->info().backend == Backend::cpu ? open_queue({.backend = Backend::cpu, .threads = 1})
                                                      : device->make_queue();
    }

    /// Every field, particle and sample at the end.
    std::map<std::string, std::vector<double>> outcome(const particles::Deck& deck, int size) {
        std::map<std::string, std::vector<double>> first;
        on_ranks(size, [&](Ranks& ranks) {
            const Simulation plasma = make_simulation(deck, own_queue(), ranks);
            plasma->step(deck.steps);
            std::map<std::string, std::vector<double>> found;
            for (const std::string name : {"Ex", "Ey", "Ez", "Bx", "By", "Bz", "jx", "jy", "jz", "rho"}) {
                if (name[0] != 'j' || deck.solver == particles::Solver::electromagnetic)
                    found[name] = plasma->field(name).values;
            }
            const PlasmaParticles electrons = plasma->particles("electrons");
            for (const auto& values : electrons.position) std::ranges::copy(values, back_inserter(found["position"]));
            for (const auto& values : electrons.u) std::ranges::copy(values, back_inserter(found["u"]));
            found["weight"] = electrons.weight;
            found["id"].assign(electrons.id.begin(), electrons.id.end());
            found["temperature"] = plasma->field("electrons_temperature").values;
            for (const PlasmaSample& sample : plasma->history(0)) {
                found["history"].insert(found["history"].end(), {total_energy(sample), std::abs(sample.modes.at(0))});
                for (const double value : sample.diagnostics)
                    found["diagnostics"].push_back(std::isnan(value) ? 0 : value);
            }
            if (ranks.is_root()) first = std::move(found);
        });
        return first;
    }

    /// The plasma starts in a part of the box, so that some ranks begin with none.
    void expect_same(Settings settings, bool in_slabs) {
        SCOPED_TRACE(fmt::format("{}", fmt::join(settings, ", ")));
        particles::Deck deck = particles::parse_deck(hot_box, settings);
        settings.push_back(
            fmt::format("species.electrons.density={} < 3 ? 1 + 0.5*sin(x) : 0", "xyz"[deck.dimensions - 1]));
        deck = particles::parse_deck(hot_box, settings);
        const auto alone = outcome(deck, 1);
        ASSERT_GT(alone.at("id").size(), 100);
        for (const int size : {2, 3, 4}) {
            EXPECT_EQ(particles::Domain::suits_slabs(deck, size), in_slabs);
            for (const auto& [name, values] : outcome(deck, size))
                EXPECT_TRUE(values == alone.at(name)) << name << " differs on " << size << " ranks";
        }
    }
};
ON_EVERY_BACKEND(SharedPlasma);

TEST_P(SharedPlasma, SlabsOfAPeriodicBox) {
    expect_same({"grid.cells=[9, 27]", "grid.upper=[3, 9]", "plasma.background=uniform"}, true);
    expect_same({"grid.cells=[5, 4, 25]", "grid.upper=[2, 2, 8]", "plasma.order=3", "plasma.precision=float64",
                 "plasma.smoothing=3"},
                true);
}

TEST_P(SharedPlasma, SlabsBetweenWallsAndPml) {
    expect_same({"grid.cells=[6, 5, 24]", "grid.upper=[2, 2, 6]", "grid.fields=absorbing", "grid.absorber_cells=4",
                 "grid.particles=absorbing"},
                true);
    expect_same({"grid.cells=[9, 41]", "grid.upper=[3, 7]", "grid.fields=conducting", "grid.particles=reflecting",
                 "plasma.order=2", "plasma.smoothing=5"},
                true);
}

TEST_P(SharedPlasma, SlabsInAMovingWindow) {
    expect_same({"grid.cells=[20, 26]", "grid.upper=[5, 6]", "grid.fields=absorbing", "window.start=0.3",
                 "external.B=[0, 0, 'sin(x + y)']", "plasma.order=2"},
                true);
}

TEST_P(SharedPlasma, StreamsAlongAndAcrossTheSlabs) {
    expect_same(
        {"grid.cells=[12, 34]", "grid.upper=[4, 9]", "species.electrons.drift=[9, 0, 0]", "plasma.background=uniform"},
        true);
    expect_same({"grid.cells=[12, 34]", "grid.upper=[4, 4]", "species.electrons.drift=[0, 9, 0]"}, false);
}

TEST_P(SharedPlasma, ParticlesAloneAreDividedWhereSlabsDoNotSuit) {
    expect_same({"grid.cells=[200]", "grid.upper=[4]", "window.start=0"}, false);
    expect_same({"grid.cells=[16, 10]", "grid.upper=[4, 4]"}, false);
    const particles::Deck electrostatic = particles::parse_deck(R"toml(
        plasma = {solver = "electrostatic", deterministic = true}
        grid = {cells = [8, 24], upper = [2, 3]}
        time = {dt = 0.2, steps = 10}
        species.electrons = {density = 1, thermal = 2, per_cell = 3}
    )toml");
    EXPECT_TRUE(outcome(electrostatic, 3) == outcome(electrostatic, 1));
}

TEST_P(SharedPlasma, ALaboratorysSourcesAndCollisions) {
    const Settings processes{
        "grid.cells=[10, 26]",
        "grid.upper=[3, 8]",
        "external.E=[0, 0, '0.5*sin(t)']",
        "output={probes.p=[1, 6], tracks.electrons=[5, 90]}",
        "species.ions={charge=1, mass=50}",
        "species.atoms={charge=0, mass=90, density=0.3, ionisation={energies=[13, 15], electrons='electrons'}}",
        "species.beam={drift=[0, 0, 0.01], bunch={charge=0.5, particles=300, centre=[1.5, 4], size=[0.4, 1, 1]}}",
        "injection.a={species='electrons', wall='y_upper', flux=0.1, thermal=0.5}",
        "gas.g={density='1 + y', mass=50, temperature=1e-3}",
        "collisions.i={type='ionisation', species='electrons', gas='g', ions='ions', threshold=9, cross_section=3e-21}",
        "collisions.ee={type='coulomb', species='electrons'}",
        "collisions.ei={type='coulomb', species=['electrons', 'ions'], coulomb_log=1e8}"};
    expect_same(processes + Settings{"grid.fields=['absorbing', ['absorbing', 'conducting']]", "plasma.smoothing=1",
                                     "laser.a={wall='x_lower', a0=0.1, wavelength=2, waist=3, envelope='t'}"},
                true);
    const particles::Deck discharge = particles::parse_deck(
        R"toml(plasma = {solver = "electrostatic", deterministic = true}
               time = {dt = 0.1, steps = 20}
               electrodes.y_lower = "sin(t)"
               species.electrons = {density = 1, thermal = 0.3, per_cell = 3})toml",
        processes + Settings{"grid.fields=conducting"});
    EXPECT_TRUE(outcome(discharge, 3) == outcome(discharge, 1));
}

TEST_P(SharedPlasma, MarkersGiveTheSameModeThroughARescaling) {
    const auto deck = std::make_shared<const tokamak::Deck>(tokamak::parse_deck(R"toml(
        equilibrium = {minor_radius = 0.36, q = "0.86 + 2.4*r^2"}
        ions = {rho_star = "1/30", temperature = "exp(-4*r)"}
        modes = {n = 3, harmonics = 1, knot_spacing = 3}
        mesh = {inner = 0.3, outer = 0.7}
        markers = {count = 400, margin = 1}
        time = {dt = 0.3, steps = 150}
    )toml"));
    std::map<int, std::vector<std::complex<double>>> potentials;
    std::map<int, double> growths;
    for (const int size : {1, 2, 4}) {
        on_ranks(size, [&](Ranks& ranks) {
            tokamak::Simulation mode(deck, 3, own_queue(), ranks);
            mode.step(deck->steps);
            if (!ranks.is_root()) return;
            potentials[size] = mode.potential();
            growths[size] = mode.history().back().log_energy - mode.history().front().log_energy;
        });
        EXPECT_TRUE(potentials[size] == potentials[1]) << size << " ranks";
        EXPECT_EQ(growths[size], growths[1]);
    }
    EXPECT_GT(growths[1], 2 * std::log(16.0));  // so the weights have been rescaled
}

}  // namespace
}  // namespace trine::test

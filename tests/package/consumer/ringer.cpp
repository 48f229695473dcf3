// Prints the mode in which a cold plasma oscillates, and its amplitude at t = 0 and 3; the energy of an ion at the end
// of its orbit in a tokamak; and then why a setting is refused.
#include <trine/error.h>
#include <trine/plasma.h>
#include <trine/tokamak.h>

#include <cstdio>

constexpr const char* deck_text = R"toml(
plasma = {solver = "electrostatic"}
grid = {cells = [64], upper = ["2*pi"]}
time = {dt = 0.1, end = 3}
species.electrons = {density = "1 + 0.01*sin(x)", per_cell = 16, start = "quiet"}
)toml";

constexpr const char* orbit_text = R"toml(
equilibrium = {minor_radius = 0.3, q = 2}
ions = {rho_star = 0.01}
orbits = {r = 0.5, pitch = 0.3, speed = 2}
time = {dt = 0.1, end = 10}
)toml";

int main() {
    const trine::PlasmaDeck deck = trine::PlasmaDeck::parse(deck_text);
    trine::Plasma plasma(deck, {.backend = trine::Backend::cpu});
    if (plasma.device().backend != trine::Backend::cpu || plasma.device().index != 0) return 1;
    plasma.step(deck.total_steps());
    const std::vector<trine::PlasmaSample> history = plasma.history();
    std::puts(deck.modes().front().c_str());
    std::printf("%g\n%g\n", history.front().modes[0].real(), history.back().modes[0].real());
    const auto orbits = trine::TokamakDeck::parse(orbit_text).follow_orbits({.backend = trine::Backend::cpu});
    std::printf("%g\n", orbits.front().path.back().energy);
    try {
        trine::PlasmaDeck::parse(deck_text, {"plasma.ordre = 2"});
    } catch (const trine::InputError& error) {
        std::puts(error.what());
    }
}

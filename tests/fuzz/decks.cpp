// TOML and its overrides, plasma and tokamak decks, and formulas.
#include "foundation/text/table_reader.h"
#include "particles/deck/deck.h"
#include "particles/tokamak/deck.h"
#include "tests/fuzz/target.h"

namespace trine::fuzz {
namespace {

/// The first part is the file, and the second is an override if there is one.
std::vector<std::string> overrides(const Parts& parts) {
    return parts[1].empty() ? std::vector<std::string>() : std::vector{parts[1]};
}

std::vector<Parts> decks(std::initializer_list<std::string> names) {
    std::vector<Parts> seeds;
    for (const std::string& name : names) seeds.push_back({asset("plasma/" + name + ".toml"), "output.every=2"});
    return seeds;
}

void read_any(const Parts& parts) { read_toml(write("a.toml", parts[0]), overrides(parts)); }

std::vector<Parts> any_seeds() {
    return {{asset("garden.toml"), "camera.eye.body=l'été"},
            {"a.'b'.\"c\" = [[1, 0x2], {d = 1979-05-27T07:32:00Z}, -inf]\n[[e]]\nf = \"\"\"\\\n g\\u00E9\"\"\" # h"}};
}

void read_plasma(const Parts& parts) { particles::read_deck(write("a.toml", parts[0]), overrides(parts)); }

std::vector<Parts> plasma_seeds() { return decks({"landau", "thermal", "two_stream", "wakefield", "weibel"}); }

void read_tokamak(const Parts& parts) {
    if (names_outside_file(parts[0] + parts[1]) || parts[1].find('/') != std::string::npos) return;
    tokamak::read_deck(write("a.toml", parts[0]), overrides(parts));
}

std::vector<Parts> tokamak_seeds() { return decks({"cyclone", "orbits", "zonal_flow"}); }

void read_formula(const Parts& parts) {
    const particles::Formula formula(parts[0], {{"k", 0.5}}, "xy", "the formula");
    require(std::isfinite(particles::Formula(formula)({1, 2})), "a formula's value is finite");
}

std::vector<Parts> formula_seeds() {
    return {{"1 + 1.e-2 * cos(k * x) ** 2"}, {"x >= 1 && y != 2 ? -atan2(x, y) : max(1, sqrt(k)) / 2^3"}};
}

}  // namespace

Targets deck_targets() {
    return {{"toml", {{read_any, any_seeds}}},
            {"plasma-deck", {{read_plasma, plasma_seeds}, {read_formula, formula_seeds}}},
            {"tokamak-deck", {{read_tokamak, tokamak_seeds}}}};
}

}  // namespace trine::fuzz

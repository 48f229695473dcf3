// Tokamak decks for tests.
#pragma once

#include "particles/tokamak/deck.h"
#include "tests/support/decks.h"
#include "tests/support/files.h"

namespace trine::test {

using tokamak::full_turn;

/// One of assets/plasma/.
inline tokamak::Deck tokamak_deck(const std::string& name, const Settings& settings = {}) {
    const auto folder = std::filesystem::canonical("/proc/self/exe").parent_path() / "../assets/plasma";
    return tokamak::read_deck(folder / (name + ".toml"), settings);
}

inline std::string equilibrium_setting(const std::filesystem::path& file) {
    return fmt::format("equilibrium.file='{}'", std::filesystem::absolute(file).string());
}

inline std::filesystem::path real_equilibrium(const std::string& name) {
    return outside_data("particles/geqdsk/" + name + ".geqdsk");
}

}  // namespace trine::test

/// Notes the figure, and holds it to a fraction of what is expected.
#define EXPECT_WITHIN(what, value, expected, fraction) \
    EXPECT_NEAR(measured(what, value), expected, std::abs(expected) * (fraction))

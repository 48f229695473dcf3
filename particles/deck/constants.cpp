// [constants]: named numbers, which may use one another in any order.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr std::size_t max_constants = 1000;

}  // namespace

void require_set_constants_used(const TableReader& root, std::string_view text,
                                const std::vector<std::string>& settings) {
    if (settings.empty()) return;
    const std::vector<std::string> in_deck = names_in(text), set = names_in(fmt::to_string(fmt::join(settings, " ")));
    const TableReader constants = TableReader(root).table("constants");
    for (const std::string& name : constants.keys()) {
        if (std::ranges::count(set, name) == 1 && std::ranges::count(in_deck, name) == 0)
            throw constants.error(name, "is set, but is not the deck's, and nothing uses it");
    }
}

Constants read_constants(const TableReader& root) {
    Constants constants{{"pi", std::numbers::pi},
                        {"c", si::c},
                        {"q_e", si::e},
                        {"m_e", si::electron_mass},
                        {"m_p", si::proton_mass},
                        {"epsilon0", si::epsilon0},
                        {"mu0", 1 / (si::epsilon0 * si::c * si::c)}};
    Section section = Section(root, constants).section("constants");
    std::vector<std::string> waiting = section.keys();
    if (waiting.size() > max_constants) throw root.error("constants", fmt::format("may have {} keys", max_constants));
    std::map<std::string, std::vector<std::string>> uses;
    for (const std::string& name : waiting) {
        if (!is_name(name)) throw section.error(name, "must be named by a letter, then letters, digits and '_'");
        if (constants.contains(name) || is_reserved(name))
            throw section.error(name, "is built in; choose another name");
        uses[name] = names_in(section.find(name)->text());
    }

    const auto is_waiting = [&](const std::string& name) { return uses.contains(name) && !constants.contains(name); };
    const auto is_ready = [&](const std::string& name) { return std::ranges::none_of(uses.at(name), is_waiting); };
    while (!waiting.empty()) {
        const auto next = std::ranges::find_if(waiting, is_ready);
        if (next == waiting.end()) {
            throw section.error(waiting[0],
                                fmt::format("cannot be worked out: there is a circle of definitions among {}",
                                            fmt::join(waiting, ", ")));
        }
        const double value = section.find(*next)->number();
        constants[*next] = value;
        waiting.erase(next);
    }
    return constants;
}

}  // namespace trine::particles

// [constants]: named numbers, which may use one another in any order.
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "particles/deck/readers.h"

namespace trine::particles {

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
    for (const std::string& name : waiting) {
        if (!is_name(name)) throw section.error(name, "must be named by a letter, then letters, digits and '_'");
        if (constants.contains(name) || is_reserved(name))
            throw section.error(name, "is built in; choose another name");
    }

    const auto is_waiting = [&](const std::string& name) { return std::ranges::count(waiting, name) != 0; };
    const auto is_ready = [&](const std::string& name) {
        return std::ranges::none_of(names_in(section.find(name)->text()), is_waiting);
    };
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

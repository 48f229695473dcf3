// What a plasma's fields and units are called.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace trine::engine {

inline constexpr std::array axis_names{"x", "y", "z"};

/// "Ex", "Ey" and "Ez" for "E"; and "rho" alone for "rho".
inline std::vector<std::string> components_of(const std::string& field) {
    if (field == "rho") return {field};
    return {field + 'x', field + 'y', field + 'z'};
}

/// As in TeX, _ makes the next character a subscript, and ^ a superscript.
struct UnitNames {
    std::string length, time, electric, magnetic, current, charge_density, energy;
};

inline UnitNames unit_names(bool si, int dimensions) {
    constexpr std::array si_energy{"J/m^2", "J/m", "J"};
    constexpr std::array energy{"n_0 m_e c^3/ω_p", "n_0 m_e c^4/ω_p^2", "n_0 m_e c^5/ω_p^3"};
    if (si) return {"m", "s", "V/m", "T", "A/m^2", "C/m^3", si_energy.at(dimensions - 1)};
    return {"c/ω_p", "1/ω_p", "m_e c ω_p/e", "m_e ω_p/e", "e n_0 c", "e n_0", energy.at(dimensions - 1)};
}

}  // namespace trine::engine

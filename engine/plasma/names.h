// What a plasma's fields and units are called.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace trine::engine {

inline constexpr std::array axis_names{"x", "y", "z"};

inline bool is_scalar_field(std::string_view field) {
    return field == "rho" || field == "phi" || field.ends_with("_density") || field.ends_with("_temperature");
}

/// "Ex", "Ey" and "Ez" for "E"; and "rho" alone for "rho".
inline std::vector<std::string> components_of(const std::string& field) {
    if (is_scalar_field(field)) return {field};
    return {field + 'x', field + 'y', field + 'z'};
}

/// As in TeX, _ makes the next character a subscript, and ^ a superscript. The last three are for a unit length along
/// each axis that the grid lacks.
struct UnitNames {
    std::string length, time, electric, magnetic, current, charge_density, potential, density, temperature;
    std::string energy, number, charge;
};

inline UnitNames unit_names(bool si, int dimensions) {
    const auto pick = [&](const char* in_1d, const char* in_2d, const char* in_3d) {
        return std::array{in_1d, in_2d, in_3d}.at(dimensions - 1);
    };
    if (si) {
        return {"m",
                "s",
                "V/m",
                "T",
                "A/m^2",
                "C/m^3",
                "V",
                "m^{-3}",
                "eV",
                pick("J/m^2", "J/m", "J"),
                pick("m^{-2}", "m^{-1}", "1"),
                pick("C/m^2", "C/m", "C")};
    }
    return {"c/ω_p",
            "1/ω_p",
            "m_e c ω_p/e",
            "m_e ω_p/e",
            "e n_0 c",
            "e n_0",
            "m_e c^2/e",
            "n_0",
            "m_e c^2",
            pick("n_0 m_e c^3/ω_p", "n_0 m_e c^4/ω_p^2", "n_0 m_e c^5/ω_p^3"),
            pick("n_0 c/ω_p", "n_0 c^2/ω_p^2", "n_0 c^3/ω_p^3"),
            pick("e n_0 c/ω_p", "e n_0 c^2/ω_p^2", "e n_0 c^3/ω_p^3")};
}

}  // namespace trine::engine

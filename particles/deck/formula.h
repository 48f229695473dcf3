// A function of position, and perhaps of time or of a particle's momentum, as a deck writes it.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace trine::particles {

using Point = std::array<double, 3>;
using Constants = std::map<std::string, double>;

inline std::string_view grid_variables(int dimensions) { return std::string_view("xyz").substr(0, dimensions); }

/// The variables that are not coordinates.
struct Arguments {
    double t = 0;
    Point u{};  ///< ux, uy and uz
    double energy = 0;
};

/// One thread at a time may evaluate it; each copy is independent.
class Formula {
public:
    Formula(double value = 0, std::string source = {});
    /// `coordinates` has a letter for each, as in "xy", and `arguments` names the other variables. Throws InputError if
    /// it cannot be parsed. `source` says where it was written, as in "deck.toml:12: species.ions.density".
    Formula(const std::string& text, const Constants& constants, std::string_view coordinates, std::string source,
            std::initializer_list<std::string_view> arguments = {});
    Formula(const Formula& other);
    Formula& operator=(const Formula& other);
    ~Formula();

    /// Its value, if that is the same everywhere.
    [[nodiscard]] std::optional<double> constant() const;
    [[nodiscard]] bool uses(std::string_view variable) const;
    [[nodiscard]] const std::string& source() const { return source_; }
    /// Throws InputError, with the source and the point, unless the value is finite.
    double operator()(const Point& point, const Arguments& arguments = {}) const;
    [[nodiscard]] double at_time(double t) const { return (*this)({}, {.t = t}); }

private:
    struct Parser;
    double value_ = 0;
    std::unique_ptr<Parser> parser_;
    std::string source_;
};

/// The constants, coordinates and functions that a formula's text mentions.
std::vector<std::string> names_in(std::string_view text);
/// Whether the name is a coordinate or a function.
bool is_reserved(std::string_view name);
/// A letter, then letters, digits and underscores.
bool is_name(std::string_view text);

}  // namespace trine::particles

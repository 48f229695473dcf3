// Command-line options that belong to a kind of run. The kind declares them here, and the program parses them.
#pragma once

#include <array>
#include <charconv>
#include <climits>
#include <filesystem>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "foundation/error.h"

namespace trine::engine {

struct Option {
    /// The value's C++ type: std::string, std::filesystem::path, int, float, or std::vector<std::string>.
    enum class Type { text, path, integer, real, list };

    const char* name;         ///< "--worlds"
    const char* placeholder;  ///< "W"
    const char* help;
    Type type = Type::text;
    int min = 0, max = INT_MAX;        ///< of an integer
    std::vector<std::string> choices;  ///< of a text; empty allows any
};

/// The options that were given, by name. Those that all kinds share are listed too, without their values.
struct Arguments {
    using Value =
        std::variant<std::monostate, std::string, std::filesystem::path, int, float, std::vector<std::string>>;

    [[nodiscard]] bool has(const std::string& name) const { return values.contains(name); }

    template <class T>
    [[nodiscard]] std::optional<T> find(const std::string& name) const {
        return has(name) ? std::optional(std::get<T>(values.at(name))) : std::nullopt;
    }

    template <class T>
    [[nodiscard]] T get(const std::string& name, const T& fallback = {}) const {
        return find<T>(name).value_or(fallback);
    }

    /// Throws InputError if the option was given.
    void refuse(const std::string& name, std::string_view subject) const {
        if (has(name)) throw input_error("{} does not apply to {}", name, subject);
    }

    std::map<std::string, Value> values;
};

/// Parses exactly `count` numbers with the separator between them.
template <class T, int count>
std::optional<std::array<T, count>> parse_numbers(const std::string& text, char separator) {
    std::array<T, count> values;
    const char* next = text.c_str();
    for (int i = 0; i < count; ++i) {
        while (*next == ' ') ++next;
        const auto [end, failure] = std::from_chars(next, text.c_str() + text.size(), values[i]);
        if (failure != std::errc() || *end != (i + 1 < count ? separator : '\0')) return {};
        next = end + 1;
    }
    return values;
}

}  // namespace trine::engine

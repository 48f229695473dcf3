// Numbers in text, whatever the locale.
#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace trine {

/// The whole of a word, as C, Python or Fortran writes a number: "+1.", "2e-3", "1.5D+00", "nan" or "inf".
std::optional<double> parse_decimal(std::string_view word);

/// The whole of a word, as a T. An integer is in plain decimal digits, and must fit.
template <class T>
std::optional<T> parse_number(std::string_view word) {
    if constexpr (std::floating_point<T>) {
        return std::optional<T>(parse_decimal(word));
    } else {
        T value = 0;
        const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
        return failure == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
    }
}

}  // namespace trine

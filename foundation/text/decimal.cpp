#include "foundation/text/decimal.h"

#include <string>

namespace trine {

std::optional<double> parse_decimal(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    double value = 0;
    const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
    if (failure != std::errc()) return std::nullopt;
    if (end == word.end()) return value;
    if (*end != 'D' && *end != 'd') return std::nullopt;
    std::string respelt(word);
    respelt[end - word.begin()] = 'e';
    const char* last = respelt.data() + respelt.size();
    const std::from_chars_result result = std::from_chars(respelt.data(), last, value);
    return result.ec == std::errc() && result.ptr == last ? std::optional(value) : std::nullopt;
}

}  // namespace trine

// Numbers in text, whatever the locale.
#pragma once

#include <optional>
#include <string_view>

namespace trine {

/// The whole of a word, as C, Python or Fortran writes a number: "+1.", "2e-3", "1.5D+00", "nan" or "inf".
std::optional<double> parse_decimal(std::string_view word);

}  // namespace trine

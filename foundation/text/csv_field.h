// Names in the CSV files that Trine writes.
#pragma once

#include <string>
#include <string_view>

namespace trine {

/// In quotes if it needs them. Wherever a spreadsheet might begin a cell with a formula, an apostrophe comes first.
std::string csv_field(std::string_view text);

}  // namespace trine

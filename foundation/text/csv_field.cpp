#include "foundation/text/csv_field.h"

namespace trine {
namespace {

// A spreadsheet that expects another separator than the comma also splits within our quotes.
constexpr std::string_view cell_ends = ",;\t\r\n", formula_starts = "=+-@";

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != letters.npos; }

}  // namespace

std::string csv_field(std::string_view text) {
    std::string field;
    bool starts_cell = true, needs_quotes = false;
    for (const char letter : text) {
        if (starts_cell && is_among(letter, formula_starts)) field += '\'';
        field.append(letter == '"' ? 2 : 1, letter);
        needs_quotes |= letter == '"' || is_among(letter, cell_ends);
        if (letter != ' ' && letter != '"') starts_cell = is_among(letter, cell_ends);
    }
    return needs_quotes ? '"' + field + '"' : field;
}

}  // namespace trine

#include "foundation/text/spelling.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include "foundation/assert.h"

namespace trine {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// The Damerau-Levenshtein distance: an edit adds, drops or changes a letter, or swaps two neighbours.
int edits_between(std::string_view a, std::string_view b) {
    std::vector<int> row(b.size() + 1), above(row), two_above(row);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = int(i);
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + int(!same_letter(a[i - 1], b[j - 1]))});
            const bool swapped = i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]);
            if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> known) {
    TRINE_ASSERT(!known.empty());
    constexpr std::size_t longest_word = 256;
    word = word.substr(0, longest_word);
    return *std::ranges::min_element(known, {}, [&](std::string_view other) { return edits_between(word, other); });
}

}  // namespace trine

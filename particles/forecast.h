// What a deck will need and what may spoil it, known before any memory is taken.
#pragma once

#include "particles/deck/deck.h"

namespace trine::particles {

struct Forecast {
    std::vector<double> peak_density;      ///< [species], wherever the box will be
    std::vector<std::int64_t> peak_count;  ///< [species], roughly
    std::uint64_t device_bytes = 0;
    std::vector<std::string> warnings;
};

/// Samples the deck's profiles. Throws InputError if the step is too long for the plasma frequency.
Forecast forecast(const Deck& deck);

}  // namespace trine::particles

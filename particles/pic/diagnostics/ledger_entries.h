// The history's optional columns, and how each follows from a step's sums. docs/plasma-diagnostics.md lists them.
#pragma once

#include <algorithm>
#include <functional>

#include "particles/pic/kernels/particle_tally.h"
#include "particles/pic/mesh.h"

namespace trine::particles {

/// Where each of a step's accumulators is.
struct LedgerLayout {
    explicit LedgerLayout(const Deck& deck);

    [[nodiscard]] static int of_species(int species) { return species * kernel::SPECIES_TALLIES; }

    int walls;      ///< [wall]: its outward Poynting flux, or its surface charge
    int work;       ///< [laser, and then current]
    int filter;     ///< E times the current that the filter removes, summed at both ends of the step
    int unshifted;  ///< the sums of E^2 and of B^2, before a moving window shifts them
    int probes;     ///< [probe][component]
    int tracks;     ///< [track][TRACK_TALLIES], in the order of the deck's
    int size;
};

/// One step's measurements.
struct LedgerRow {
    std::int64_t step = 0, window_cells = 0;
    std::array<double, Wall::count> injected_charge{};  ///< in the deck's units
    std::vector<double> sums;                           ///< [accumulator], in the kernels' units
};

/// What an entry is computed from. The last two are in the deck's units.
struct LedgerReading {
    const LedgerRow &row, &previous;
    std::span<const std::array<float, 3>> base_u;  ///< [species]
    std::span<const double> weight_units;          ///< [species]
    double field_energy;
};

enum class Dimension { number, charge, energy, electric, magnetic, length, momentum };
/// The totals, which end the list: each of the first five is the sum of the entries that are posted to it.
enum class Account { energy_in, energy_out, total_charge, charge_in, charge_out, energy_error, charge_error, none };

struct LedgerEntry {
    std::string name;
    Dimension dimension{};
    /// The value; or for a flow, what the step adds to it. A total has none.
    std::function<double(const LedgerReading&)> read;
    Account account = Account::none;
    bool is_flow = false;
};

std::vector<LedgerEntry> ledger_entries(const Deck& deck);

/// The charge of one physical particle, in the deck's units.
inline double charge_of(const Deck& deck, const Species& species) {
    return species.tracer ? 0 : species.charge * (deck.si ? si::e : 1);
}
inline bool has_external_e(const Deck& deck) {
    return std::any_of(deck.external.begin(), deck.external.begin() + 3,
                       [](const Formula& e) { return e.constant() != 0.0; });
}

}  // namespace trine::particles

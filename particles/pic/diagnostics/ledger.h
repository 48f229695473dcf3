// The history's optional part: the energy and the charge that enter and leave the box, and probes and tracked
// particles. Like the energies, they are summed exactly on the device, and fetched many steps at a time.
#pragma once

#include <deque>

#include "particles/pic/diagnostics/ledger_entries.h"
#include "particles/pic/kernels/field_tally.h"
#include "particles/pic/species.h"

namespace trine::particles {

/// It does nothing for a deck that asks for none of this.
class Ledger {
public:
    Ledger(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck,
           std::deque<ParticleSpecies>& species);

    // During a step. An accumulator is null unless the deck wants the balance.
    [[nodiscard]] kernel::Ptr<kernel::int64> lost_to_gas(int species) const;
    [[nodiscard]] kernel::Ptr<kernel::int64> work_of_source(int source) const {
        return in_balance(layout_.work + source);
    }
    [[nodiscard]] kernel::Ptr<kernel::int64> unshifted_energy() const { return in_balance(layout_.unshifted); }
    void note_injection(const Injection& injection, std::span<const NewParticle> made);
    /// Once before the fields are advanced, and once after.
    void tally_filter(const Fields& fields, const Sources& sources);
    [[nodiscard]] bool follows(int species) const;
    /// `stage` is TALLY_PRESENT for the particles that have been pushed, and TALLY_CREATED for the new ones.
    void tally(int species, const kernel::ParticleRange& range, int stage);
    /// Measures the state that the step has reached.
    void end_step(std::int64_t step, std::int64_t window_cells, const Fields& fields, const Sources& sources);

    /// Gives the sample its diagnostics. Each step that has ended must come once, in order.
    void complete(PlasmaSample& sample);
    /// Every step must have been completed, and the species serialised.
    void serialise(Archive& archive);

private:
    [[nodiscard]] kernel::Ptr<kernel::int64> accumulator(int index) const;
    [[nodiscard]] kernel::Ptr<kernel::int64> in_balance(int index) const;
    void launch(int species, kernel::ParticleTallyArgs args);
    void measure_fields(const Fields& fields, const Sources& sources);
    void fetch();
    void note_species();

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    std::deque<ParticleSpecies>& species_;
    std::vector<std::array<float, 3>> base_u_;  // [species]
    std::vector<double> weight_units_;          // [species]
    LedgerLayout layout_;
    std::vector<LedgerEntry> entries_;
    Buffer<kernel::int64> accumulators_;

    LedgerRow open_;               // of the step that is under way
    std::deque<LedgerRow> ended_;  // not yet completed
    int on_device_ = 0;            // how many of the last of those have not been fetched
    LedgerRow previous_;
    std::vector<double> flows_;  // [entry], so far
    double first_energy_ = 0, first_charge_ = 0;
};

}  // namespace trine::particles

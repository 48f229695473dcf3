// Time-history diagnostics: the energies and Fourier modes of every step. They are summed in exact accumulators on the
// device (kernels/accumulator.h), and fetched many steps at a time.
#pragma once

#include "particles/pic/fields.h"
#include "trine/plasma.h"

namespace trine::particles {

/// The value of one of the accumulators in `words`. Throws Error if a term was not finite, or too large.
double decode_accumulator(std::span<const kernel::int64> words, std::size_t index, const Deck& deck, std::int64_t step);

class History {
public:
    /// `kinetic_units` has, for each species, the energy that an accumulated 1 stands for.
    History(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, std::vector<double> kinetic_units);

    void measure_fields(const Fields& fields, std::int64_t step);
    /// Adds just the sums of E^2 and of B^2 to two other accumulators.
    void measure_field_energy(const Fields& fields, kernel::Ptr<kernel::int64> to) { launch(fields, to, 0, 0); }
    /// The accumulators, and the index among them of a species' kinetic energy at a step that has not been fetched.
    [[nodiscard]] kernel::Ptr<kernel::int64> accumulators() const { return accumulators_.ptr(); }
    [[nodiscard]] int kinetic_accumulator(std::int64_t step, int species) const;

    [[nodiscard]] bool has(std::int64_t step) const { return step < end(); }
    [[nodiscard]] bool has_room_for(std::int64_t step) const;
    /// Downloads the steps up to this one, which must be fully measured. Throws Error if an energy is not finite.
    /// `complete` adds the rest of each sample.
    void fetch(std::int64_t last_step, const std::function<void(PlasmaSample&)>& complete);
    /// The samples that have been fetched and not forgotten, from step `first` on.
    [[nodiscard]] std::span<const PlasmaSample> samples(std::int64_t first) const;
    void forget_before(std::int64_t step);
    /// The present step must have been fetched. Restoring brings back no samples.
    void serialise(Archive& archive);

private:
    [[nodiscard]] std::int64_t end() const { return first_ + std::ssize(samples_); }
    void launch(const Fields& fields, kernel::Ptr<kernel::int64> to, int first_accumulator, int modes);
    [[nodiscard]] PlasmaSample decode(std::span<const kernel::int64> words, std::int64_t step) const;

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    std::vector<double> kinetic_units_;
    int first_kinetic_, per_step_;  // a step's accumulators are E^2, B^2, two for each mode, and one for each species
    RealArray phases_;
    Buffer<kernel::int64> accumulators_;
    std::int64_t first_ = 0;  // the step of the first sample
    std::vector<PlasmaSample> samples_;
};

}  // namespace trine::particles

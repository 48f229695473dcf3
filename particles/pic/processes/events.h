// What the random processes share: the keys of their random numbers, and the list of their ionisations.
#pragma once

#include "compute/random.h"
#include "particles/pic/kernels/draws.h"
#include "particles/pic/kernels/ionisation_events.h"
#include "particles/pic/species.h"

namespace trine::particles {

enum class Process { field_ionisation, gas_collisions, shuffle, coulomb_collisions };

/// `index` tells apart the launches of one process in a step.
inline kernel::DrawKey draw_key(const Deck& deck, Process process, std::size_t index, std::int64_t step) {
    const std::uint64_t key = split_mix(split_mix(split_mix(split_mix(2, deck.seed), int(process)), index), step);
    return {std::uint32_t(key), std::uint32_t(key >> 32)};
}

class IonisationEvents {
public:
    IonisationEvents(Queue& queue, Ranks& ranks);

    /// An empty list for a kernel, with at least that much room.
    kernel::EventList start(std::int64_t capacity);
    /// Waits for the kernel, and keeps its events. Returns how many did not fit.
    std::int64_t download();
    /// All ranks' events since the last call, in the order of their parents' ids.
    std::vector<kernel::IonisationEvent> take();

private:
    Queue& queue_;
    Ranks& ranks_;
    Buffer<kernel::IonisationEvent> events_;
    Buffer<int> count_;
    std::vector<kernel::IonisationEvent> downloaded_;
};

/// A product where the event's parent is. `weight` is in the deck's units.
NewParticle product_of(const kernel::IonisationEvent& event, std::span<const double, 3> u, double weight);

}  // namespace trine::particles

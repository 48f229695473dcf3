#include "particles/pic/processes/field_ionisation.h"

#include <numbers>

TRINE_DECLARE_KERNEL(field_ionisation32, FieldIonisationArgs)
TRINE_DECLARE_KERNEL(field_ionisation64, FieldIonisationArgs)

namespace trine::particles {
namespace {

constexpr double hartree = 27.211386246, atomic_time = 2.4188843266e-17, atomic_field = 5.1422067511e11;  // eV, s, V/m

kernel::AdkRate adk_rate(const Mesh& mesh, const Deck& deck, double energy_in_ev, double charge_left) {
    const Units si = deck.units_in_si();
    const double energy = energy_in_ev / hartree, n = charge_left / std::sqrt(2 * energy);
    const double dt = deck.dt * si.time / atomic_time,
                 field_unit = mesh.units.electric() * si.electric() / atomic_field;
    return {float(n * std::log(4) + std::log(energy * dt / n) - std::lgamma(2 * n)), float(2 * n - 1),
            float(2 * std::pow(2 * energy, 1.5) / field_unit)};
}

}  // namespace

FieldIoniser::FieldIoniser(Queue& queue, const Mesh& mesh, const Deck& deck, int species)
    : queue_(queue), deck_(deck), species_(species), args_{.grid = mesh.grid} {
    const FieldIonisation& ionisation = deck.species[species].ionisation.value();
    const Species& electrons = deck.species[ionisation.electrons];
    args_.electron_q_dt_over_2m = electrons.charge / electrons.mass * mesh.dt / 2;
    for (const double energy : ionisation.energies) {
        args_.rates[args_.levels] = adk_rate(mesh, deck, energy, deck.species[species].charge + args_.levels + 1);
        ++args_.levels;
    }
}

// An ion whose event does not fit in the list is left as it was. It draws the same numbers in the next launch.
void FieldIoniser::apply(ParticleSpecies& ions, const ParticlePass& pass, IonisationEvents& events, Births& births) {
    args_.range = ions.pushed();
    args_.counts = ions.tile_counts();
    args_.evolved = pointers_to(pass.fields->evolved);
    args_.external_fields = pointers_to(pass.fields->external);
    args_.key = draw_key(deck_, Process::field_ionisation, species_, pass.step);
    args_.window_shift = int(pass.window_moves);
    for (std::int64_t waiting = args_.range.capacity > 0 ? 1 : 0; waiting > 0; waiting = events.download()) {
        args_.list = events.start(waiting);
        queue_.run("ionise", deck_.float64 ? kernel::field_ionisation64 : kernel::field_ionisation32,
                   teams_for(args_.range), args_);
    }
    const FieldIonisation& ionisation = ions.settings().ionisation.value();
    for (const kernel::IonisationEvent& event : events.take()) {
        const double weight = event.weight * ions.weight_unit();
        births[ionisation.next_state + event.outcome - 1].emplace_back(product_of(event, event.ion_u, weight)).id =
            event.parent;
        births[ionisation.electrons].push_back(product_of(event, event.electron_u, event.outcome * weight));
    }
}

}  // namespace trine::particles

// The ionisations of one launch, in no order. The host makes their products (in processes/).
#ifndef TRINE_PARTICLES_PIC_KERNELS_IONISATION_EVENTS_H
#define TRINE_PARTICLES_PIC_KERNELS_IONISATION_EVENTS_H

#include "particles/pic/kernels/particle_range.h"

BEGIN_KERNEL_TYPES
struct IonisationEvent {
    double fraction[3], weight;  // the parent's, as it stores them
    double ion_u[3], electron_u[3];
    int cell;
    uint parent;  // its id
    int outcome;  // the electrons that a field has freed, or the index of a collision's process
    int ordinal;  // among the parent's events of this step
};
DECLARE_PTR(IonisationEvent, 8)

struct EventList {
    PTR(IonisationEvent) events;
    PTR(int) count;  // it may pass the capacity
    int capacity, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
// Of particle i. Returns false if the list is full.
FN bool add_event(EventList list, ParticleRange range, int i, real3 ion_u, real3 electron_u, int outcome, int ordinal) {
    int slot = atomic_add(list.count.at[0], 1);
    if (slot >= list.capacity) return false;
    IonisationEvent event = {{0, 0, 0},
                             double(range.set.weight.at[i]),
                             {double(ion_u.x), double(ion_u.y), double(ion_u.z)},
                             {double(electron_u.x), double(electron_u.y), double(electron_u.z)},
                             range.set.cell.at[i],
                             range.set.id.at[i],
                             outcome,
                             ordinal};
    UNROLL for (int a = 0; a < 3; ++a) {
        if (a < range.tiling.dimensions) event.fraction[a] = double(range.set.fraction[a].at[i]);
    }
    list.events.at[slot] = event;
    return true;
}
#endif
#endif

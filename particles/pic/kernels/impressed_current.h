// Half a step of prescribed electric and magnetic currents, at a list of grid points:
//
//     dE/dt = Re(amplitude exp(-i omega t)) envelope(t - delay),    and likewise dB/dt.
//
// One half comes before Ampere's law, and the other after it. So each meets E at a whole step and B at the half step,
// and the sum of (change of the field) times (the field then) is the exact work in the scheme's Poynting theorem.
#ifndef TRINE_PARTICLES_PIC_KERNELS_IMPRESSED_CURRENT_H
#define TRINE_PARTICLES_PIC_KERNELS_IMPRESSED_CURRENT_H

#include "particles/pic/kernels/grid.h"

BEGIN_KERNEL_TYPES
CONST int ELEMENTS_PER_TEAM = 1024;

struct CurrentElement {
    int point, component;
    float re, im;  // the amplitude, times dt / 2
    float delay;   // in half steps
    float volume;  // the fraction of its cell that is in the box, and on this rank
};
DECLARE_PTR(CurrentElement, 4)

// The time at which one kind of element acts.
struct CurrentPhase {
    float cosine, sine;  // of omega t
    int envelope_index;
};

struct ImpressedCurrentArgs {
    PTR(real) fields[COMPONENTS];
    CONST_PTR(CurrentElement) elements;
    CONST_PTR(float) envelope;  // at each half step
    PTR(int64) work;
    CurrentPhase electric, magnetic;
    int count, is_second_half, has_work, unused;
    int window_cells, row_points;  // the elements stay at rest, and so move along a moving window's rows
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(ImpressedCurrentArgs)

#include "particles/pic/kernels/tallies.h"

FN float change_of(CurrentElement element, CurrentPhase phase) {
    float whole_delay = floor(element.delay), rest = element.delay - whole_delay;
    int later = phase.envelope_index - int(whole_delay);
    float envelope = (1.0f - rest) * args.envelope.at[later] + rest * args.envelope.at[later - 1];
    return envelope * (element.re * phase.cosine + element.im * phase.sine);
}

FN void apply(CurrentElement element) {
    if (args.window_cells > 0 && element.point % args.row_points <= args.window_cells) return;
    bool electric = element.component < FIRST_MAGNETIC;
    real added = real(electric ? change_of(element, args.electric) : change_of(element, args.magnetic));
    int point = element.point - args.window_cells;
    real before = args.fields[element.component].at[point];
    args.fields[element.component].at[point] = before + added;
    bool counts_after = electric == (args.is_second_half != 0);
    if (args.has_work != 0) tally(0, real(element.volume) * added * (counts_after ? before + added : before));
}

FN void run() {
    clear_tallies();
    int end = min((team() + 1) * ELEMENTS_PER_TEAM, args.count);
    for (int i = team() * ELEMENTS_PER_TEAM + lane(); i < end; i += LANES) apply(args.elements.at[i]);
    flush_tallies(args.work);
}
#endif
#endif

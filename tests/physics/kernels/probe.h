// Runs the first stages of a step over device memory, and stops so that a test can read what they left.
// With no steps it stops after the smooth dynamics; otherwise after collision.
#include "physics/step/arguments.h"

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(StepArgs)

#define ARENA_IN_DEVICE_MEMORY
#include "physics/step/stages.h"

FN void run() {
    load_state();
    smooth_dynamics();
    if (args.steps == 0) return;
    int found = narrow_phase(broad_phase());
    if (lane() == 0) args.worlds.status.at[team()].most_contacts = found;
}
#endif

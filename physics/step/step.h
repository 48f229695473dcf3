// The fused kernel: one team takes one world through many steps.
#include "physics/step/arguments.h"

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(StepArgs)

#include "physics/step/stages.h"

// Notes how many contacts a step found, and returns how many of them there was room for.
FN int account_for_contacts(int found, int step, REF(WorldStatus) status) {
    status.most_contacts = max(status.most_contacts, found);
    if (found > args.worlds.max_contacts && status.overflowed_at == 0) status.overflowed_at = step + 1;
    return min(found, args.worlds.max_contacts);
}

FN void run() {
    WorldStatus status = args.worlds.status.at[team()];
    if (status.diverged_at != 0) return;
    load_state();

    int end = args.first_step + args.steps;
    int control_row = args.controls.first_row;
    for (int step = args.first_step;; ++step) {
        follow_control_table(step, control_row);
        if (step == end) break;

        smooth_dynamics();
        int contacts = account_for_contacts(add_ball_limits(narrow_phase(broad_phase())), step, status);
        solve_constraints(contacts, status.cached_contacts);
        if (step + 1 == end) read_sensors();
        if (args.sense_only != 0) return;

        cache_forces(contacts);
        status.cached_contacts = contacts;
        if (!integrate()) {
            status.diverged_at = step + 1;
            break;
        }
    }

    store_state();
    if (lane() == 0) args.worlds.status.at[team()] = status;
}
#endif

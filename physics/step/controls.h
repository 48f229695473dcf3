// Sets ctrl from the launch's schedule, with noise. The noise is a hash of the seed, the world, the actuator and
// step / NOISE_PERIOD, so it depends neither on the batch nor on how steps are split into launches.
#ifndef TRINE_PHYSICS_STEP_CONTROLS_H
#define TRINE_PHYSICS_STEP_CONTROLS_H

#include "compute/kernels/hash.h"
#include "physics/step/arena.h"

FN float control_noise(int period, int control) {
    uint seed = pcg_hash(args.controls.seed_low ^ pcg_hash(args.controls.seed_high));
    return to_signed_unit(
        hash_combine(hash_combine(hash_combine(seed, args.controls.first_world + world()), period), control));
}

// Control i of the step before, in a rollout: its schedule has a row for each step, or none.
FN float previous_control(int step, int i) {
    if (step == 0 || args.controls.row_count == 0) return DATA(ctrl, i);
    return args.controls.values.at[(step - 1) * args.controls.row_stride + world() * args.controls.world_stride + i];
}

// Sets ctrl for `step`. `row` is the schedule's row in force at the step before, and is advanced to this step's.
FN void follow_control_table(int step, REF(int) row) {
    bool changed = args.controls.row_count > 0 && (step == args.first_step || step % NOISE_PERIOD == 0);
    while (row + 1 < args.controls.row_count && args.controls.starts.at[row + 1] <= step) {
        ++row;
        changed = true;
    }

    int period = step / NOISE_PERIOD;
    int first = row * args.controls.row_stride + world() * args.controls.world_stride;
    FOR_EACH(i, 0, changed ? MODEL.nu : 0) {
        CTRL(i) = args.controls.values.at[first + i] + args.controls.noise * control_noise(period, i);
    }
    end_phase();
}

#endif

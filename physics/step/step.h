// The step. Built as it stands, one launch takes each world through many steps on one team.
// Built with SPREAD it takes big worlds, on as many wide teams as help.
#ifndef TRINE_PHYSICS_STEP_STEP_H
#define TRINE_PHYSICS_STEP_STEP_H

#include "physics/step/arguments.h"

#ifdef KERNEL_BODY
LARGE_ARGUMENTS(StepArgs)

#include "physics/step/stages.h"

FN int collide_world(int step, REF(WorldStatus) status) {
    ContactCount count = find_contacts();
    status.most_contacts = max(status.most_contacts, count.found);
    if (count.found > count.kept && status.overflowed_at == 0) status.overflowed_at = step + 1;
    return count.kept;
}

// An explicit step has neither constraints nor implicit damping.
FN void accelerate(int contacts, int cached, bool explicit_step) {
    apply_smooth_forces(contacts, explicit_step);
    // Comfree first predicts with the undamped inertia. The two share a call so that it is compiled once.
    for (bool predicting = extra(args.solver.comfree) != 0;; predicting = false) {
        factor_inertia(!explicit_step && !predicting);
        if (!predicting) break;
        predict_velocities();
    }
    solve_constraints(contacts, cached, !explicit_step);
}

// With no rows, an RK4 model takes four slopes. Sensors then read MuJoCo's continuous-time acceleration, which
// costs other models a pass of its own. The state after the last step is only watched.
FN void take_step(int step, REF(WorldStatus) status) {
    int left = args.first_step + args.steps - step;
    bool watching = left <= args.outputs.last_steps, runge_kutta = extra(MODEL.runge_kutta) != 0;
    int contacts = 0;
    bool explicit_step = false;
    for (int slope = 0;;) {
        kinematics();
        measure_levers();
        if (left > 0 || args.outputs.needs_dynamics != 0) {
            if (slope == 0) {
                contacts = collide_world(step, status);
                bool may_be_explicit = runge_kutta || (watching && extra(args.outputs.needs_accelerations) != 0);
                explicit_step = may_be_explicit && !has_rows(contacts);
            }
            accelerate(contacts, status.cached_contacts, explicit_step);
        }
        if (watching) {
            write_outputs(step, contacts);
            watching = false;
            if (left == 0) return;
            if (explicit_step && !runge_kutta) continue;
        }

        cache_forces(contacts);
        forget_impacts();
        status.cached_contacts = contacts;
        if (extra(MODEL.implicit_bias) != 0) make_bias_implicit();
        if (explicit_step) take_runge_kutta_slope(slope);
        bool last = !explicit_step || slope++ == LAST_SLOPE;
        if (!integrate(explicit_step ? args.arena.travel : args.arena.qvel, last)) status.diverged_at = step + 1;
        if (last || status.diverged_at != 0) return;
    }
}

// Returns whether the world takes part in this launch.
FN bool begin_world(REF(WorldStatus) status) {
    if (world() >= args.end_world) return false;
    status = WORLD_STATUS;
    if (is_reset()) {
        WorldStatus fresh = {0, 0, 0, reset_contact_count()};
        status = fresh;
        reset_state();
    }
    bool only_poses = args.read_only != 0 && args.steps == 0 && args.outputs.needs_dynamics == 0;
    if (only_poses) status.diverged_at = 0;  // its last good state has them too
    if (status.diverged_at != 0) return false;
    load_state();
    return true;
}

// The step is longer than a GPU's cache of instructions, so a crew's worlds begin each one together.
FN void run() {
    WorldStatus status = {0, 0, 0, 0};
    bool takes_part = begin_world(status);

    int control_row = args.controls.first_row, end = args.first_step + args.steps;
    for (int step = args.first_step; step <= end; ++step) {
        block_sync();
        if (!takes_part) continue;
        if (status.diverged_at == 0) {
            follow_control_table(step, control_row);
            if (step < end || args.outputs.final_state != 0) take_step(step, status);
        }
        if (step < end && (args.outputs.records_states | args.outputs.records_sensors) != 0) record_history(step);
    }
    if (!takes_part) return;

    if (args.outputs.cost.term_count > 0) total_costs(status.diverged_at != 0);
    if (args.read_only == 0) store_state(status);
    end_launch();
}
#endif
#endif

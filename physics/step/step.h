// The step. Built as it stands, one launch takes each world through many steps on one team.
// Built with SPREAD it takes big worlds, on as many wide teams as help.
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

// With no rows, an RK4 model takes four slopes, and sensors read MuJoCo's continuous-time acceleration.
FN void take_step(int step, REF(WorldStatus) status) {
    int contacts = 0;
    bool explicit_step = false;
    for (int slope = 0;; ++slope) {
        kinematics();
        measure_levers();
        if (slope == 0) {
            contacts = collide_world(step, status);
            if (extra(MODEL.runge_kutta) != 0 || extra(args.sensing) != 0) explicit_step = !has_rows(contacts);
        }
        accelerate(contacts, status.cached_contacts, explicit_step);
        if (extra(args.sensing) != 0) {
            sense(contacts, float(step - status.started_at) * MODEL.timestep);
            return;
        }

        cache_forces(contacts);
        status.cached_contacts = contacts;
        if (explicit_step) take_runge_kutta_slope(slope);
        bool last = !explicit_step || slope == LAST_SLOPE;
        if (!integrate(explicit_step ? args.arena.travel : args.arena.qvel, last)) status.diverged_at = step + 1;
        if (last || status.diverged_at != 0) return;
    }
}

FN void run() {
    WorldStatus status = args.worlds.status.at[world()];
    if (status.diverged_at != 0) return;
    load_state();

    int control_row = args.controls.first_row;
    for (int step = args.first_step; status.diverged_at == 0; ++step) {
        follow_control_table(step, control_row);
        if (step == args.first_step + args.steps) break;
        take_step(step, status);
    }

    if (extra(args.sensing) == 0) {
        store_state();
        FOR_EACH(once, 0, 1) args.worlds.status.at[world()] = status;
        end_stage();
    }
    end_launch();
}
#endif

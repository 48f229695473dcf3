// The simulation step, the counterpart of mj_step. One launch takes each world through any number of steps.
//
// A step's stages are: controls, positions, velocities, collision, actuation, smooth forces, factorisation of the
// inertia, constraints, outputs and integration. In the stages, the integers `contacts` and `cached` are the numbers of
// this step's contacts and of the warm-start cache's.
//
// The contact mode selects the constraint solver: `mujoco` (Newton's method), `anchored` (projected Jacobi) or
// `comfree` (a closed form). This file is built into five kernels (see physics/CMakeLists.txt). The last two, which
// define NEWTON, serve the mode `mujoco`:
//
//     step_fused           a world runs on one team, which is a GPU warp or a CPU thread (fused.h)
//     step_basic           the same, without the features that the code wraps in unless_basic, and so faster
//     step_spread          a world that is too big for shared memory runs on one or more wide teams (spread.h)
//     step_newton          as step_fused
//     step_newton_spread   as step_spread, on one team
//
// GPU compilers inline every call, and the instruction cache limits the step's speed. So each stage is called from
// one place, and a step that needs the dynamics more than once loops over them (passes.h).
#ifndef TRINE_PHYSICS_STEP_STEP_H
#define TRINE_PHYSICS_STEP_STEP_H

#include "physics/collision/collision.h"
#include "physics/constraint/constraint.h"
#include "physics/constraint/warm_start.h"
#include "physics/control/costs.h"
#include "physics/control/feedback.h"
#include "physics/dynamics/acceleration.h"
#include "physics/dynamics/actuators.h"
#include "physics/dynamics/forces.h"
#include "physics/dynamics/implicit.h"
#include "physics/dynamics/integrate.h"
#include "physics/dynamics/kinematics.h"
#include "physics/dynamics/velocity.h"
#include "physics/step/arena.h"
#include "physics/step/controls.h"
#include "physics/step/outputs.h"
#include "physics/step/passes.h"
#include "physics/step/state.h"
#ifdef NEWTON
#include "physics/newton/implicit_damping.h"
#endif

// The first part of mj_forward: the stages from the positions to collision.
FN void find_contacts(REF(Pass) pass, REF(WorldStatus) status) {
    forward_position(true);
    forward_velocity();
    if (!needs_dynamics(pass) || is_launch_done()) return;

    if (pass.index == 0 || MUJOCO_MODE) {  // in the other modes, later passes happen only where there is no contact
        pass.contacts = forward_collision(pass.step, writes_outputs(pass) && args.outputs.sensors != 0, status);
        pass.scheme = choose_scheme(pass);
    }
}

// The rest of it, which computes qacc and the constraint forces.
FN void find_accelerations(Pass pass, REF(WorldStatus) status) {
    if (!needs_dynamics(pass) || is_launch_done()) return;

    bool is_explicit = is_explicit_pass(pass);
    forward_actuation(pass.contacts);
    forward_smooth_forces(pass.contacts, is_explicit);
    forward_acceleration(is_explicit);
    if (is_launch_done()) return;

    bool converged = forward_constraint(pass.contacts, status.cached_contacts, is_explicit);
    if (!converged && status.unconverged_at == 0) status.unconverged_at = pass.step + 1;
}

// Advances the state by a step, or to the next RK4 stage. A world that would diverge is flagged instead, and takes no
// more steps until it is reset, or under shows_nan until its state is rewritten.
STAGE void integrate(Pass pass, REF(WorldStatus) status) {
#ifdef NEWTON
    FOR_EACH(k, 0, is_last_pass(pass) ? MODEL.nv : 0) QACC_WARMSTART(k) = QACC(k);
    if (MODEL.has_implicit_terms != 0 && !is_runge_kutta(pass)) solve_implicit_damping();
#else
    save_warm_start(pass.contacts);
    status.cached_contacts = pass.contacts;
#endif
    if (unless_basic(MODEL.implicit_bias) != 0) solve_implicit_bias();
    if (is_runge_kutta(pass)) runge_kutta_stage(pass.index);
    int velocities = is_runge_kutta(pass) ? args.arena.stage_qvel : args.arena.qvel;
    if (!advance_state(velocities, is_last_pass(pass))) status.diverged_at = pass.step + 1;
}

// An idle world only joins in the waits (see run).
FN void take_step(int step, bool is_idle, REF(WorldStatus) status) {
    NO_UNROLL for (Pass pass = first_pass(step);; ++pass.index) {
        bool waits = MUJOCO_MODE && pass.index == 0;
        if (!is_idle) find_contacts(pass, status);
        if (waits) block_sync();
        if (!is_idle) find_accelerations(pass, status);
        if (waits) block_sync();
        if (is_idle || is_launch_done()) break;
        if (writes_outputs(pass)) write_outputs(step, pass.contacts);  // sensors, poses and costs
        if (integrates(pass)) integrate(pass, status);
        if (is_last_pass(pass) || status.diverged_at != 0) break;
    }
}

FN bool records_history() { return (args.outputs.records_states | args.outputs.recorded_sensors) != 0; }

// Loads the world's state, after resetting it if asked. Returns false if there is no such world, or if it has diverged
// and has no history in which to repeat its last state. Such a world still shows its last finite poses.
FN bool begin_world(REF(WorldStatus) status) {
    if (world() >= args.end_world) return false;
    status = WORLD_STATUS;
    if (is_reset()) {
        WorldStatus fresh = {0, 0, 0, reset_contact_count(), 0};
        status = fresh;
        reset_state();
    }
    bool only_poses = args.read_only != 0 && args.steps == 0 && args.outputs.needs_dynamics == 0;
    if (status.diverged_at != 0 && (args.shows_nan != 0 ? has_finite_state() : only_poses)) status.diverged_at = 0;
    FOR_EACH(once, 0, unless_basic(args.outputs.snapshot)) SNAPSHOT_CONTACTS(world()) = NONE;
    if (status.diverged_at != 0 && !records_history()) {
        if (args.shows_nan != 0) fill_outputs_with_nan();
        return false;
    }
    load_state();
    return true;
}

// The kernel's entry point. A step's code is longer than a GPU's instruction cache, so the worlds of a block wait for
// each other at each step, and then fetch the same instructions together. Collision and Newton's method take
// longer in some worlds, so they wait again after each of those. Idle worlds must join in every wait.
FN void run() {
    WorldStatus status = {0, 0, 0, 0, 0};
    bool is_running = begin_world(status);

    int control_row = args.controls.first_row, end = args.first_step + args.steps;
    for (int step = args.first_step; step <= end; ++step) {
        block_sync();
        bool is_idle = !is_running || status.diverged_at != 0;
        if (!is_idle) follow_control_table(step, control_row);
        if (!is_idle && step < end && args.feedback.state_size > 0) add_feedback(step);
        if (step < end || args.outputs.final_state != 0) take_step(step, is_idle, status);
        if (is_running && step < end && records_history()) record_history(step);
    }
    if (!is_running) return;

    if (args.outputs.cost.term_count > 0) total_costs(status.diverged_at != 0);
    if (args.read_only == 0) store_state(status);
    end_launch();
}

#endif

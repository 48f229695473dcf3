// The acceleration stage (mj_factorM and mj_fwdAcceleration): factors the inertia for the constraint stage, and finds
// the unconstrained acceleration if the solver reads it.
#ifndef TRINE_PHYSICS_DYNAMICS_ACCELERATION_H
#define TRINE_PHYSICS_DYNAMICS_ACCELERATION_H

#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

#define QACC_SMOOTH(k) ARENA(args.arena.qacc_smooth + (k))

// qacc_smooth = G^-T G^-1 qfrc_smooth. QACC holds the intermediate product.
FN void solve_qacc_smooth() {
    zero_padding(args.arena.qfrc_smooth, MODEL.nv);
    end_phase();
    FOR_EACH(k, 0, MODEL.nv) QACC(k) = inverse_factor_product(k, args.arena.qfrc_smooth, false);
    end_phase();
    FOR_EACH(k, 0, MODEL.nv) QACC_SMOOTH(k) = inverse_factor_transpose_product(k, args.arena.qacc, false);
    end_phase();
}

#ifdef NEWTON
// The mode `mujoco` needs only M itself here, and adds the damping when it integrates.
STAGE void forward_acceleration(bool /*is_explicit*/) {
    FOR_EACH(i, 0, MODEL.entry_count) INERTIA(MODEL.entries.at[i].address) = inertia_entry(MODEL.entries.at[i], false);
    end_phase();
}
#else
// qacc_smooth takes the inertia without implicit damping, so it needs a factorisation before the final one.
// The loop keeps factor_inertia to one call site, so that it is inlined once.
STAGE void forward_acceleration(bool is_explicit) {
    for (bool for_qacc_smooth = needs_qacc_smooth(solver_mode());; for_qacc_smooth = false) {
        factor_inertia(!is_explicit && !for_qacc_smooth);
        if (!for_qacc_smooth) break;
        solve_qacc_smooth();
    }
}
#endif

#endif

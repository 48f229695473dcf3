// Solves with the joint-space inertia in the mode `mujoco`. Each kinematic tree is a component of the block matrix.
#ifndef TRINE_PHYSICS_NEWTON_INERTIA_SOLVE_H
#define TRINE_PHYSICS_NEWTON_INERTIA_SOLVE_H

#include "physics/dynamics/inertia.h"
#include "physics/newton/cholesky.h"
#include "physics/step/arena.h"

FN void lay_out_inertia() {
    clear_system(MODEL.inertia_envelope);
    FOR_EACH(j, 0, MODEL.inertia_envelope.blocks) store_block_column(j, MODEL.inertia_columns.at[j]);
    FOR_EACH(k, 0, MODEL.nv) {
        int index = k + tree_of_dof(k).index_offset;
        set_index_of_dof(k, index);
        set_column_address(k, index, MODEL.inertia_columns.at[block_of(index)]);
    }
    end_phase();
}

// Adds the damping that is not the joints' own. The `implicit` integrator also needs a copy of the sum.
FN void add_coupled_damping() {
    FOR_EACH(i, 0, MODEL.entry_count) {
        InertiaEntry entry = MODEL.entries.at[i];
        int at = column_address(entry.column) + QUAD * index_of_dof(entry.row);
        if (has_coupled_damping()) ARENA(at) += coupled_damping(entry, MODEL.dofs.at[entry.row]);
        if (MODEL.implicit_bias != 0) LOWER(entry.address) = ARENA(at);
    }
    end_phase();
}

// Sets QACC to M^-1 qfrc_smooth. If `damped`, M includes the timestep times the implicit damping.
STAGE void solve_inertia(bool damped) {
    lay_out_inertia();
    FOR_EACH(k, 0, MODEL.nv) {
        Dof dof = MODEL.dofs.at[k];
        int index = index_of_dof(k);
        copy_inertia_row(dof, index);
        ARENA(column_address(k) + QUAD * index) =
            INERTIA(dof.column) + (damped ? ARENA(args.arena.implicit_dampings + k) : 0.0f);
        LEAST_PIVOT_AT(index) = SMALLEST_PIVOT;
        RHS_AT(index) = QFRC_SMOOTH(k);
    }
    end_phase();
    if (damped && (has_coupled_damping() || MODEL.implicit_bias != 0)) add_coupled_damping();

    solve_system(MODEL.inertia_envelope, false);
    FOR_EACH(k, 0, MODEL.nv) QACC(k) = SOLUTION_AT(index_of_dof(k));
    end_phase();
}

#endif

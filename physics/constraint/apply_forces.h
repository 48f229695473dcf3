// From the rows' trial forces to the joint accelerations, in the two steps that rows.h gives.
#ifndef TRINE_PHYSICS_CONSTRAINT_APPLY_FORCES_H
#define TRINE_PHYSICS_CONSTRAINT_APPLY_FORCES_H

#include "physics/constraint/contact_jacobian.h"
#include "physics/constraint/coordinate_jacobian.h"
#include "physics/dynamics/inertia.h"
#include "physics/step/arena.h"

#define WHITENED_FORCE(k) ARENA(args.arena.whitened_forces + (k))
#define WHITENED_QACC(k) ARENA(args.arena.whitened_qacc + (k))

// z = G^-1 qfrc_smooth + Y' f. The smooth and coordinate forces' part is cached in WHITENED_FORCE.
FN void sum_forces(bool coordinate_forces_changed) {
    FOR_EACH(k, 0, MODEL.nv) {
        if (coordinate_forces_changed) WHITENED_FORCE(k) = whitened_coordinate_force(k, false);
        WHITENED_QACC(k) = WHITENED_FORCE(k) + column_product(k, false);
    }
    end_phase();
}

// qacc = G^-T z
FN void recover_qacc() {
    FOR_EACH(k, 0, MODEL.nv) QACC(k) = inverse_factor_transpose_product(k, args.arena.whitened_qacc, false);
    end_phase();
}

#endif

// Every stage of a step, in the order of their dependencies, and the moves between state and arena.
// Stages reach a world only through ARENA and loop only through FOR_EACH, so they run either way.
// clang-format off
#include "physics/step/geometry.h"
#ifdef SPREAD
#include "physics/step/spread.h"
#else
#include "physics/step/fused.h"
#endif
#include "physics/step/arena.h"
#include "physics/step/controls.h"
#include "physics/dynamics/kinematics.h"

#include "physics/levers/coordinates.h"
#include "physics/levers/wrapping.h"
#include "physics/levers/levers.h"

#include "physics/contact/softness.h"

#include "physics/collision/broad_phase.h"
#include "physics/collision/grid.h"
#include "physics/collision/support.h"
#include "physics/collision/primitives.h"
#include "physics/collision/gjk.h"
#include "physics/collision/epa.h"
#include "physics/collision/manifold.h"
#include "physics/collision/terrain.h"
#include "physics/collision/narrow_phase.h"

#include "physics/dynamics/muscles.h"
#include "physics/dynamics/actuators.h"
#include "physics/dynamics/surroundings.h"
#include "physics/dynamics/subtrees.h"
#include "physics/dynamics/forces.h"
#include "physics/dynamics/inertia.h"
#include "physics/dynamics/integrate.h"

#include "physics/contact/force_cache.h"
#include "physics/contact/contacts.h"
#include "physics/contact/whiten.h"
#include "physics/contact/coordinate_rows.h"
#include "physics/contact/contact_rows.h"
#include "physics/contact/comfree.h"
#include "physics/contact/solve.h"

#include "physics/sensors/rays.h"
#include "physics/sensors/bodies.h"
#include "physics/sensors/sensors.h"
// clang-format on

FN void load_state() {
    int forces = 2 * coordinate_count();
    FOR_EACH(i, 0, MODEL.nq) QPOS(i) = STORED(qpos, MODEL.nq, i);
    FOR_EACH(i, 0, MODEL.nv) QVEL(i) = STORED(qvel, MODEL.nv, i);
    FOR_EACH(i, 0, MODEL.na) ACT(i) = STORED(act, MODEL.na, i);
    FOR_EACH(i, 0, MODEL.nu) CTRL(i) = STORED(ctrl, MODEL.nu, i);
    FOR_EACH(i, 0, forces) ARENA(args.arena.row_forces + i) = STORED(row_forces, forces, i);
    end_stage();
}

FN void store_state() {
    int forces = 2 * coordinate_count();
    FOR_EACH(i, 0, MODEL.nq) STORED(qpos, MODEL.nq, i) = QPOS(i);
    FOR_EACH(i, 0, MODEL.nv) STORED(qvel, MODEL.nv, i) = QVEL(i);
    FOR_EACH(i, 0, MODEL.na) STORED(act, MODEL.na, i) = ACT(i);
    FOR_EACH(i, 0, MODEL.nu) STORED(ctrl, MODEL.nu, i) = CTRL(i);
    FOR_EACH(i, 0, forces) STORED(row_forces, forces, i) = ARENA(args.arena.row_forces + i);
    end_stage();
}

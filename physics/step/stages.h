// Every stage of a step, in the order of their dependencies, and the moves between state and arena.
// clang-format off
#include "physics/step/geometry.h"
#include "physics/step/arena.h"
#include "physics/step/controls.h"

#include "physics/dynamics/kinematics.h"
#include "physics/dynamics/subtrees.h"
#include "physics/dynamics/forces.h"
#include "physics/dynamics/inertia.h"
#include "physics/dynamics/integrate.h"
#include "physics/dynamics/sensors.h"

#include "physics/contact/softness.h"

#include "physics/collision/broad_phase.h"
#include "physics/collision/support.h"
#include "physics/collision/primitives.h"
#include "physics/collision/gjk.h"
#include "physics/collision/epa.h"
#include "physics/collision/manifold.h"
#include "physics/collision/narrow_phase.h"

#include "physics/contact/contacts.h"
#include "physics/contact/force_cache.h"
#include "physics/contact/whiten.h"
#include "physics/contact/joint_rows.h"
#include "physics/contact/contact_rows.h"
#include "physics/contact/solve.h"
// clang-format on

FN void load_state() {
    FOR_EACH(i, 0, MODEL.nq) QPOS(i) = args.worlds.qpos.at[team() * MODEL.nq + i];
    FOR_EACH(i, 0, MODEL.nv) QVEL(i) = args.worlds.qvel.at[team() * MODEL.nv + i];
    FOR_EACH(i, 0, MODEL.nu) CTRL(i) = args.worlds.ctrl.at[team() * MODEL.nu + i];
    FOR_EACH(i, 0, 2 * MODEL.nv) {
        ARENA(args.arena.joint_forces + i) = args.worlds.joint_forces.at[team() * 2 * MODEL.nv + i];
    }
    team_sync();
}

FN void store_state() {
    FOR_EACH(i, 0, MODEL.nq) args.worlds.qpos.at[team() * MODEL.nq + i] = QPOS(i);
    FOR_EACH(i, 0, MODEL.nv) args.worlds.qvel.at[team() * MODEL.nv + i] = QVEL(i);
    FOR_EACH(i, 0, MODEL.nu) args.worlds.ctrl.at[team() * MODEL.nu + i] = CTRL(i);
    FOR_EACH(i, 0, 2 * MODEL.nv) {
        args.worlds.joint_forces.at[team() * 2 * MODEL.nv + i] = ARENA(args.arena.joint_forces + i);
    }
}

FN void smooth_dynamics() {
    kinematics();
    sum_subtrees();
    apply_smooth_forces();
    factor_inertia();
}

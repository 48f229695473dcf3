// The kernel that computes most output fields. It runs after the step, with the step's snapshot as its arena, so that
// outputs add next to nothing to the step's own code. A world has one team, of one warp.
//
// An output that is not requested has a DATA_SIZE of zero, so its loop makes no trips.
#ifndef TRINE_PHYSICS_OUTPUTS_OUTPUTS_H
#define TRINE_PHYSICS_OUTPUTS_OUTPUTS_H

#include "physics/outputs/contacts.h"
#include "physics/outputs/forces.h"
#include "physics/outputs/poses.h"
#include "physics/sensors/energy.h"
#include "physics/step/arena.h"
#include "physics/step/store.h"

FN Spatial about_spatial_origin(Spatial motion, int body) {
    return shift_motion(motion, spatial_origin(body) - tree_origin(MODEL.bodies.at[body].tree));
}

FN void write_subtree_momenta() {
    FOR_RANGE(b, 0, max(DATA_SIZE(subtree_linvel), DATA_SIZE(subtree_angmom)) / 3) {
        SubtreeMomentum subtree = subtree_momentum(b);
        FOR_EACH(once, 0, min(DATA_SIZE(subtree_linvel), 1)) STORE_VEC3(subtree_linvel, 3 * b, subtree.velocity);
        FOR_EACH(once, 0, min(DATA_SIZE(subtree_angmom), 1))
            STORE_VEC3(subtree_angmom, 3 * b, subtree.angular_momentum);
    }
}

FN void write_velocities() {
    FOR_EACH(k, 0, DATA_SIZE(cdof) / 6)
        STORE_SPATIAL(cdof, 6 * k, about_spatial_origin(dof_motion(k), MODEL.dofs.at[k].body));
    FOR_EACH(b, 0, DATA_SIZE(cvel) / 6)
        STORE_SPATIAL(cvel, 6 * b, about_spatial_origin(load_spatial(args.arena.cvel, b), b));
    FOR_EACH(t, 0, DATA_SIZE(ten_velocity)) DATA(ten_velocity, t) = DERIVED_VELOCITY(t);
    FOR_EACH(i, 0, DATA_SIZE(energy)) DATA(energy, i) = i == 0 ? potential_energy() : kinetic_energy();
    write_subtree_momenta();
}

// A field of integers becomes zero. The contact list has no rows of such a world.
#define LOST_VALUE_float not_a_number()
#define LOST_VALUE_int 0
#define LOSE_frame_poses(name, type) \
    FOR_EACH(i, 0, DATA_SIZE(name)) DATA(name, i) = LOST_VALUE_##type;
#define LOSE_velocities LOSE_frame_poses
#define LOSE_forces LOSE_frame_poses
#define LOSE_constraints LOSE_frame_poses
#define LOSE_contact_list(name, type)
#define LOSE_body_poses LOSE_contact_list
#define LOSE_sensors LOSE_contact_list
#define LOSE_FIELD(name, type, rows, columns, column_names, unit, role, stage, description) LOSE_##stage(name, type)

FN void lose_outputs(){TRINE_OUTPUT_FIELDS(LOSE_FIELD)}

// A world that has diverged keeps its last outputs, unless it is to show NaN.
FN void run() {
    int contacts = SNAPSHOT_CONTACTS(world());
    if (args.outputs.contact_list != 0) write_contact_list(contacts);
    if (contacts == NONE) {
        if (args.shows_nan != 0) lose_outputs();
        return;
    }
    find_subtree_centres();
    write_poses();
    write_velocities();
    write_actuators(contacts);
    write_generalised_forces(contacts);
    write_body_dynamics(contacts);
    write_contact_table(contacts);
}

#endif

// Writes the requested output fields, and the histories of rollouts.
// An output that is not requested has a DATA_SIZE of zero, so its loop makes no trips.
#ifndef TRINE_PHYSICS_STEP_OUTPUTS_H
#define TRINE_PHYSICS_STEP_OUTPUTS_H

#include "physics/control/costs.h"
#include "physics/sensors/sensors.h"
#include "physics/step/state.h"

// Stores a vector in a field, starting at element `first`. A quaternion's scalar part goes first, as in MuJoCo.
#define STORE_VEC3(name, first, value)      \
    do {                                    \
        vec3 stored = (value);              \
        DATA(name, (first)) = stored.x;     \
        DATA(name, (first) + 1) = stored.y; \
        DATA(name, (first) + 2) = stored.z; \
    } while (false)
#define STORE_QUATERNION(name, first, value)             \
    do {                                                 \
        vec4 quaternion = (value);                       \
        DATA(name, (first)) = quaternion.w;              \
        STORE_VEC3(name, (first) + 1, vec3(quaternion)); \
    } while (false)

FN void write_body_poses() {
    FOR_EACH(b, 0, DATA_SIZE(xpos) / 3) STORE_VEC3(xpos, 3 * b, body_pose(b).pos);
    FOR_EACH(b, 0, DATA_SIZE(xquat) / 4) STORE_QUATERNION(xquat, 4 * b, body_pose(b).quat);
    end_phase();
}

// The poses of the frames that are attached to bodies.
FN void write_frame_poses() {
    FOR_EACH(s, 0, DATA_SIZE(site_xpos) / 3) STORE_VEC3(site_xpos, 3 * s, frame_pose(MODEL.sites.at[s]).pos);
    end_phase();
}

CONST int CONTACT_COLUMNS = 15;

FN ContactReport contact_report(int c, int contacts) {
    ContactReport empty = {float(NONE), float(NONE), 0.0f, vec3(0.0f), vec3(0.0f), vec3(0.0f), vec3(0.0f)};
    if (c >= contacts) return empty;
    Contact contact = CONTACT(c);
    Spatial wrench = contact_wrench(c);
    ContactReport report = {float(SHAPE(contact.pair.a).geom),
                            float(SHAPE(contact.pair.b).geom),
                            contact.violation + MODEL.pair_parameters.at[contact.pair.parameters].margin,
                            contact.position,
                            contact.normal,
                            wrench.linear,
                            wrench.angular};
    return report;
}

FN void write_contact(int first, ContactReport report) {
    STORE_VEC3(contacts, first, vec3(report.first_geom, report.second_geom, report.distance));
    STORE_VEC3(contacts, first + 3, report.position);
    STORE_VEC3(contacts, first + 6, report.normal);
    STORE_VEC3(contacts, first + 9, report.force);
    STORE_VEC3(contacts, first + 12, report.torque);
}

// The results of collision detection and of the constraint solver.
FN void write_constraint_outputs(int contact_count) {
    FOR_EACH(c, 0, DATA_SIZE(contacts) / CONTACT_COLUMNS) {
        write_contact(CONTACT_COLUMNS * c, contact_report(c, contact_count));
    }
    FOR_EACH(i, 0, DATA_SIZE(ncon)) DATA(ncon, i) = contact_count;
    end_phase();
}

// Computes all requested outputs of the state at which `step` begins.
STAGE void write_outputs(int step, int contacts) {
    float time = clock_at(step).last_time;
    if (args.outputs.body_poses != 0) write_body_poses();
    if (unless_basic(args.outputs.frame_poses) != 0) write_frame_poses();
    if (unless_basic(args.outputs.constraints) != 0) write_constraint_outputs(contacts);
    if (unless_basic(args.outputs.sensors) != 0) sense(contacts, time);
    if (args.outputs.cost.term_count > 0) add_costs(step, time);
}

// Appends the state after `step`, and the sensor readings from its start, to the histories.
FN void record_history(int step) {
    int row = world() * args.outputs.rollout_steps + step;
    int nq = MODEL.nq, nv = MODEL.nv, width = nq + nv + MODEL.na;
    FOR_EACH(i, 0, args.outputs.records_states != 0 ? width : 0) {
        int array = i < nq ? args.arena.qpos : i < nq + nv ? args.arena.qvel - nq : args.arena.act - nq - nv;
        args.outputs.state_history.at[row * width + i] = ARENA(array + i);
    }
    FOR_EACH(i, 0, unless_basic(args.outputs.records_sensors) != 0 ? DATA_SIZE(sensordata) : 0) {
        args.outputs.sensor_history.at[row * DATA_SIZE(sensordata) + i] = DATA(sensordata, i);
    }
    end_phase();
}

#endif

// The contacts as outputs: each world's own table, and the list of all worlds' contacts.
#ifndef TRINE_PHYSICS_OUTPUTS_CONTACTS_H
#define TRINE_PHYSICS_OUTPUTS_CONTACTS_H

#include "physics/constraint/contact_frame.h"
#include "physics/constraint/contact_rows.h"
#include "physics/sensors/contact_sensors.h"
#include "physics/step/arena.h"
#include "physics/step/store.h"

CONST int CONTACT_COLUMNS = 15;

FN ContactReport contact_report(int c, int contacts) {
    ContactReport empty = {float(NONE), float(NONE), 0.0f, vec3(0.0f), vec3(0.0f), vec3(0.0f), vec3(0.0f)};
    if (c >= contacts) return empty;
    Contact contact = CONTACT(c);
    Spatial wrench = contact_wrench(c);
    ContactReport report = {float(SHAPE(contact.pair.a).geom),
                            float(SHAPE(contact.pair.b).geom),
                            contact_distance(c),
                            contact.position,
                            contact.normal,
                            wrench.linear,
                            wrench.angular};
    return report;
}

FN void write_contact_table(int contact_count) {
    FOR_EACH(c, 0, DATA_SIZE(contacts) / CONTACT_COLUMNS) {
        ContactReport report = contact_report(c, contact_count);
        int first = CONTACT_COLUMNS * c;
        STORE_VEC3(contacts, first, vec3(report.first_geom, report.second_geom, report.distance));
        STORE_SPATIAL(contacts, first + 3, spatial(report.position, report.normal));
        STORE_SPATIAL(contacts, first + 9, spatial(report.force, report.torque));
    }
    FOR_EACH(i, 0, DATA_SIZE(ncon)) DATA(ncon, i) = contact_count;
}

// The contacts of the worlds before `end`.
FN int count_contacts_before(int end) {
    int own = 0, total = 0;
    FOR_EACH(w, 0, end) own += max(SNAPSHOT_CONTACTS(w), 0);
    team_append(own, total);
    return total;
}

FN void write_listed_friction(int row, Pair pair) {
    Spatial friction = pair_friction_rows(pair);
    args.data.contact_friction.at[5 * row] = friction.linear.y;
    args.data.contact_friction.at[5 * row + 1] = friction.linear.z;
    store_vector(args.data.contact_friction, 5 * row + 2, friction.angular);
}

FN void write_listed_contact(int row, int c) {
    Pair pair = CONTACT(c).pair;
    if (DATA_SIZE(contact_worldid) > 0) args.data.contact_worldid.at[row] = world();
    if (DATA_SIZE(contact_geom) > 0) {
        args.data.contact_geom.at[2 * row] = SHAPE(pair.a).geom;
        args.data.contact_geom.at[2 * row + 1] = SHAPE(pair.b).geom;
    }
    if (DATA_SIZE(contact_dim) > 0) args.data.contact_dim.at[row] = PAIR_PARAMETERS(pair).condim;
    if (DATA_SIZE(contact_dist) > 0) args.data.contact_dist.at[row] = contact_distance(c);
    if (DATA_SIZE(contact_includemargin) > 0) args.data.contact_includemargin.at[row] = PAIR_PARAMETERS(pair).margin;
    if (DATA_SIZE(contact_pos) > 0) store_vector(args.data.contact_pos, 3 * row, CONTACT(c).position);
    if (DATA_SIZE(contact_frame) > 0) {
        mat3 axes = contact_axes(c);
        store_vectors(args.data.contact_frame, 9 * row, axes[0], axes[1]);
        store_vector(args.data.contact_frame, 9 * row + 6, axes[2]);
    }
    if (DATA_SIZE(contact_friction) > 0) write_listed_friction(row, pair);
    if (DATA_SIZE(contact_force) > 0) {
        store_vectors(args.data.contact_force, 6 * row, local_contact_wrench(c).linear,
                      local_contact_wrench(c).angular);
    }
}

FN void write_contact_list(int contacts) {
    int first = count_contacts_before(world());
    FOR_EACH(c, 0, contacts) write_listed_contact(first + c, c);
    if (DATA_SIZE(nacon) == 0) return;
    int total = count_contacts_before(args.end_world);
    FOR_EACH(once, 0, 1) DATA(nacon, 0) = total;
}

#endif

// The Jacobian of a point on a body (mj_jac), from the outputs cdof and subtree_com; and the wrenches of listed
// contacts (mj_contactForce). A launch answers whichever of the two queries has arrays.
#ifndef TRINE_PHYSICS_QUERIES_JACOBIANS_H
#define TRINE_PHYSICS_QUERIES_JACOBIANS_H

#include "physics/step/arena.h"
#include "physics/step/store.h"

FN bool moves_body(int k, int b) {
    return b >= MODEL.dofs.at[k].body && b < MODEL.bodies.at[MODEL.dofs.at[k].body].end;
}

FN void store_column(PTR(float) jacobian, int k, vec3 column) {
    UNROLL for (int i = 0; i < 3; ++i) jacobian.at[(3 * world() + i) * MODEL.nv + k] = column[i];
}

// A body that does not exist has a Jacobian of zeros.
FN void write_jacobian() {
    int b = args.queries.jacobian.bodies.at[world()];
    FOR_EACH(k, 0, MODEL.nv) {
        Spatial column = zero_spatial();
        if (moves_body(k, b)) {
            int at = 6 * (world() * MODEL.nv + k);
            vec3 origin =
                stored_vector(args.data.subtree_com, 3 * (world() * MODEL.body_count + MODEL.bodies.at[b].root));
            column = shift_motion(spatial(stored_vector(args.data.cdof, at), stored_vector(args.data.cdof, at + 3)),
                                  args.queries.jacobian.points.at[world()] - origin);
        }
        if (args.queries.jacobian.has_linear != 0) store_column(args.queries.jacobian.linear, k, column.linear);
        if (args.queries.jacobian.has_angular != 0) store_column(args.queries.jacobian.angular, k, column.angular);
    }
}

// Half i of a contact's wrench, which is zero if the list has no such row.
FN vec3 listed_wrench(int row, int i) {
    if (row < 0 || row >= args.data.nacon.at[0]) return vec3(0.0f);
    vec3 local = stored_vector(args.data.contact_force, 6 * row + 3 * i);
    mat3 axes =
        mat3(stored_vector(args.data.contact_frame, 9 * row), stored_vector(args.data.contact_frame, 9 * row + 3),
             stored_vector(args.data.contact_frame, 9 * row + 6));
    return args.queries.wrenches.in_world_axes != 0 ? axes * local : local;
}

// The worlds' teams share the rows evenly.
FN void write_wrenches() {
    int share = (args.queries.wrenches.count + args.end_world - 1) / args.end_world;
    FOR_EACH(i, 2 * share * world(), 2 * min(share * (world() + 1), args.queries.wrenches.count))
        args.queries.wrenches.wrenches.at[i] = listed_wrench(args.queries.wrenches.contacts.at[i / 2], i % 2);
}

FN void run() {
    if (args.queries.jacobian.has_linear + args.queries.jacobian.has_angular > 0) write_jacobian();
    write_wrenches();
}

#endif

// Stores vectors in a data field of this world, from element `first` on. A quaternion's scalar part goes first, and a
// matrix row by row, as in MuJoCo.
#ifndef TRINE_PHYSICS_STEP_STORE_H
#define TRINE_PHYSICS_STEP_STORE_H

#include "physics/step/arena.h"

FN vec3 stored_vector(PTR(float) values, int i) { return vec3(values.at[i], values.at[i + 1], values.at[i + 2]); }

FN void store_vector(PTR(float) values, int i, vec3 v) {
    values.at[i] = v.x;
    values.at[i + 1] = v.y;
    values.at[i + 2] = v.z;
}

FN void store_vectors(PTR(float) values, int i, vec3 first, vec3 second) {
    store_vector(values, i, first);
    store_vector(values, i + 3, second);
}

FN void store_quaternion(PTR(float) values, int i, vec4 q) {
    values.at[i] = q.w;
    store_vector(values, i + 1, vec3(q));
}

// The rows of the quaternion's rotation matrix are the columns of its inverse's.
FN void store_rotation(PTR(float) values, int i, vec4 q) {
    mat3 rows = rotation_matrix(conjugate(q));
    store_vectors(values, i, rows[0], rows[1]);
    store_vector(values, i + 6, rows[2]);
}

FN void store_six(PTR(float) values, int i, Spatial s) { store_vectors(values, i, s.angular, s.linear); }

#define STORE_VEC3(name, first, value) store_vector(args.data.name, world() * DATA_SIZE(name) + (first), value)
#define STORE_QUATERNION(name, first, value) \
    store_quaternion(args.data.name, world() * DATA_SIZE(name) + (first), value)
#define STORE_ROTATION(name, first, value) store_rotation(args.data.name, world() * DATA_SIZE(name) + (first), value)
#define STORE_SPATIAL(name, first, value) store_six(args.data.name, world() * DATA_SIZE(name) + (first), value)

#endif

// The arguments that only the kernels of queries/ read. Their arrays may be the caller's own.
#ifndef TRINE_PHYSICS_QUERIES_ARGUMENTS_H
#define TRINE_PHYSICS_QUERIES_ARGUMENTS_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES

struct RayQuery {
    CONST_PTR(vec3) origins;         // [world or 1, ray]
    CONST_PTR(vec3) directions;      // the same
    CONST_PTR(int) excluded_bodies;  // [ray], if has_exclusions
    PTR(float) distances;            // [world, ray]
    PTR(int) geoms;                  // the same
    PTR(vec3) normals;               // the same
    int count, origin_stride, direction_stride;
    int groups;  // a bit for each
    int includes_static, has_exclusions;
};

struct JacobianQuery {
    CONST_PTR(vec3) points;  // [world]
    CONST_PTR(int) bodies;   // [world]
    PTR(float) linear;       // [world, 3, dof], if has_linear
    PTR(float) angular;      // the same, if has_angular
    int has_linear, has_angular;
};

struct WrenchQuery {
    CONST_PTR(int) contacts;  // rows of the contact list
    PTR(vec3) wrenches;       // [count, 2]: the force and the torque
    int count, in_world_axes;
};

// mjtState
CONST int STATE_TIME = 1, STATE_QPOS = 2, STATE_QVEL = 4, STATE_ACT = 8, STATE_WARMSTART = 32, STATE_CTRL = 64,
          STATE_QFRC_APPLIED = 128, STATE_XFRC_APPLIED = 256, STATE_EQ_ACTIVE = 512, STATE_MOCAP_POS = 1024,
          STATE_MOCAP_QUAT = 2048;
CONST int GET_STATE = 0, SET_STATE = 1, RESET_STATE = 2;

struct StateQuery {
    PTR(float) values;     // [world, size]; for a reset, [keyframe, size], and then the model's initial state
    CONST_PTR(uint) mask;  // if mask_offset is not negative: a byte for each world from that one on
    CONST_PTR(int) keys;   // [world]: the keyframes of a reset, if has_keys
    int operation, signature, size, mask_offset;
    int has_keys, key, key_count;  // without keys, `key` serves all worlds. key_count stands for the initial state
    int unused;
};

struct Queries {
    RayQuery rays;
    JacobianQuery jacobian;
    WrenchQuery wrenches;
    StateQuery state;
};

END_KERNEL_TYPES

#endif

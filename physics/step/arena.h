// How stages reach one world's model and working state.
//
// The working state is in the world's arena (arena_layout.h). An `int` parameter named `at` or `array` is an offset
// into the arena, because GLSL has no pointers to shared memory. Stages use the arena only through ARENA, load4 and
// store4, and loop in parallel only through FOR_EACH, so that the same code runs under fused.h and spread.h.
#ifndef TRINE_PHYSICS_STEP_ARENA_H
#define TRINE_PHYSICS_STEP_ARENA_H

#include "physics/step/arguments.h"
#include "physics/step/spatial.h"
#ifdef SPREAD
#include "physics/step/spread.h"
#else
#include "physics/step/fused.h"
#endif

#define MODEL args.model

// Wraps the count of, or the test for, a feature that step_basic leaves out: there it is a constant zero, and the
// feature's code is dropped. step_basic keeps joints, stateless actuators on them, and anchored contact among a few
// convex shapes. The host's needs_full_kernel() must test for every model feature that is wrapped.
#ifdef BASIC
#undef STAGE
#define STAGE FN  // this kernel is short enough for one function, and splitting it would change its rounding
FN int unless_basic(int /*count*/) { return 0; }
FN bool unless_basic(bool /*test*/) { return false; }
#else
FN int unless_basic(int count) { return count; }
FN bool unless_basic(bool test) { return test; }
#endif

// The mode `mujoco` has kernels of its own, so that neither kind of solver adds to the other's code.
#ifdef NEWTON
CONST bool MUJOCO_MODE = true;
#elif defined(ANY_MODE)
#define MUJOCO_MODE (args.solver.mode == MODE_MUJOCO)
#else
CONST bool MUJOCO_MODE = false;
#endif

// In step_basic this is the constant MODE_ANCHORED, which is zero.
FN int solver_mode() { return MUJOCO_MODE ? MODE_MUJOCO : unless_basic(args.solver.mode); }

// This world's row of each table that may differ between worlds. A shape is a geom that can collide, and a bound
// is a bounding box (tables/colliders.h).
#define PER_WORLD(table, i) MODEL.table.at[world() * MODEL.strides.table + (i)]
#define BODY_FRAME(body) PER_WORLD(body_frames, body)
#define INERTIAL(body) PER_WORLD(inertials, body)
#define JOINT(j) PER_WORLD(joints, j)
#define FRAME(i) PER_WORLD(frames, i)
#define COORDINATE(i) PER_WORLD(coordinates, i)
#define INVERSE_WEIGHT(coordinate) PER_WORLD(inverse_weights, coordinate)
#define DERIVED(l) PER_WORLD(derived_coordinates, l)
#define ACTUATOR(a) PER_WORLD(actuators, a)
#define MUSCLE(i) PER_WORLD(muscles, i)
#define SHAPE(i) PER_WORLD(shapes, i)
#define BOUND(i) PER_WORLD(bounds, i)
#define PAIR_PARAMETERS(pair) PER_WORLD(pair_parameters, (pair).parameters)
#define STATIC_NODE(i) PER_WORLD(static_nodes, i)

#define SURFACE(shape) MODEL.surfaces.at[shape]
#define GRAVITY FIELD_VEC3(gravity, 0)
#define DAMPING(dof) FIELD(dof_damping, dof)

#define QPOS(i) ARENA(args.arena.qpos + (i))
#define QVEL(k) ARENA(args.arena.qvel + (k))
#define ACT(i) ARENA(args.arena.act + (i))
#define CTRL(i) ARENA(args.arena.ctrl + (i))
#define QFRC_SMOOTH(k) ARENA(args.arena.qfrc_smooth + (k))
#define QACC(k) ARENA(args.arena.qacc + (k))

// Element i of this world's part of a scratch array in device memory. Lists whose length varies are kept there, not in
// the arena, so that their spare capacity costs no shared memory.
#define STORED(array, size, i) args.workspace.array.at[world() * (size) + (i)]
#define CANDIDATE(i) STORED(candidates, args.workspace.max_candidates, i)
#define CONTACT(c) STORED(contacts, args.workspace.max_contacts, c)
#define SEPARATION(pair, part) STORED(separations, 2 * MODEL.sensed_pair_count, 2 * (pair) + (part))
#define ROWS(c) STORED(rows, args.workspace.max_contacts, c)
#define SOFT(c) STORED(soft_contacts, args.workspace.max_contacts, c)
#define SNAPSHOT_CONTACTS(w) args.outputs.snapshot_contacts.at[w]
#define CACHED(c) DATA(cache, c)  // the warm start

// One of a SoftContact's arrays, as a Spatial.
#define SOFT_ROWS(c, name) spatial(vec3(SOFT(c).name[1]), vec3(SOFT(c).name[0]))
#define STORE_SOFT_ROWS(c, name, rows)                \
    do {                                              \
        Spatial stored = (rows);                      \
        SOFT(c).name[0] = vec4(stored.linear, 0.0f);  \
        SOFT(c).name[1] = vec4(stored.angular, 0.0f); \
    } while (false)

FN int whole_quads(int floats) { return (floats + QUAD - 1) & -QUAD; }

// The length of a loop whose body calls a warp's collectives, in which all lanes must take part.
FN int whole_warps(int items) { return (items + WARP - 1) & -WARP; }

// If there are few items, two or four lanes share each one.
FN int lanes_per_item_log2(int items, int lanes) {
    return lanes == 1 ? 0 : int(2 * items <= lanes) + int(4 * items <= lanes);
}

FN vec3 warp_sum3(vec3 v) { return vec3(warp_sum(v.x), warp_sum(v.y), warp_sum(v.z)); }
FN vec3 warp_read3(vec3 v, int from) { return vec3(warp_read(v.x, from), warp_read(v.y, from), warp_read(v.z, from)); }

FN int load_int(int at) { return floatBitsToInt(ARENA(at)); }
FN void store_int(int at, int value) { ARENA(at) = intBitsToFloat(value); }

FN vec3 load3(int at) { return vec3(ARENA(at), ARENA(at + 1), ARENA(at + 2)); }

FN void store3(int at, vec3 v) {
    ARENA(at) = v.x;
    ARENA(at + 1) = v.y;
    ARENA(at + 2) = v.z;
}

// qpos has a quaternion's scalar part first, and a vec4 has it last.
FN vec4 load_quaternion(int at) { return unit_quaternion(vec4(load3(at + 1), ARENA(at))); }

FN Pose load_pose(int array, int i) { return make_pose(vec3(load4(array + 8 * i)), load4(array + 8 * i + 4)); }

FN void store_pose(int array, int i, Pose pose) {
    store4(array + 8 * i, vec4(pose.pos, 0.0f));
    store4(array + 8 * i + 4, pose.quat);
}

FN Spatial load_spatial(int array, int i) {
    return spatial(vec3(load4(array + 8 * i)), vec3(load4(array + 8 * i + 4)));
}

FN void store_spatial(int array, int i, Spatial s) {
    store4(array + 8 * i, vec4(s.angular, 0.0f));
    store4(array + 8 * i + 4, vec4(s.linear, 0.0f));
}

FN Pose body_pose(int body) { return load_pose(args.arena.body_poses, body); }
FN Pose frame_pose(Frame frame) { return compose(body_pose(frame.body), make_pose(frame.pos, frame.quat)); }
FN Tree tree_of_dof(int k) { return MODEL.trees.at[MODEL.dofs.at[k].tree]; }
FN Spatial dof_motion(int dof) { return load_spatial(args.arena.cdof, dof); }
FN vec3 tree_origin(int tree) { return tree == NONE ? vec3(0.0f) : vec3(load4(args.arena.tree_origins + 4 * tree)); }

// A body's angular velocity, and the velocity of its material at `point`.
FN Spatial velocity_at(int body, vec3 point) {
    return shift_motion(load_spatial(args.arena.cvel, body), point - tree_origin(MODEL.bodies.at[body].tree));
}

// Its angular acceleration, and the proper acceleration of its material at `point`, where qacc is zero.
FN Spatial point_bias_acceleration(int body, vec3 point) {
    Spatial velocity = velocity_at(body, point);
    return add(shift_motion(load_spatial(args.arena.cacc_bias, body), point - tree_origin(MODEL.bodies.at[body].tree)),
               spatial(vec3(0.0f), cross(velocity.angular, velocity.linear)));
}

// The frame of a body's centre of mass and principal axes.
FN Pose inertial_pose(int body) { return compose(body_pose(body), make_pose(INERTIAL(body).pos, INERTIAL(body).quat)); }

// sum + J x, for the body's Jacobian J and the vector x at `array`, such as qvel or qacc.
FN Spatial add_ancestor_motions(Spatial sum, Body body, int array) {
    FOR_RANGE(i, body.first_ancestor, body.first_ancestor + body.ancestor_count) {
        int k = MODEL.ancestors.at[i].dof;
        sum = add_scaled(sum, ARENA(array + k), dof_motion(k));
    }
    return sum;
}

// The velocity of shape b's body relative to shape a's, at `point`.
FN Spatial relative_velocity(Pair shapes, vec3 point) {
    return add_scaled(velocity_at(BOUND(shapes.b).body, point), -1.0f, velocity_at(BOUND(shapes.a).body, point));
}

#endif

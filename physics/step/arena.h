// How stages reach one world's model and state.
#ifndef TRINE_PHYSICS_STEP_ARENA_H
#define TRINE_PHYSICS_STEP_ARENA_H

#define MODEL args.model

// Wraps a count or a test of a feature beyond jointed bodies, their plain actuators, and anchored contact among
// few convex shapes. The BASIC build leaves all those out, and is the faster for it. needs_extras says who may use it.
#ifdef BASIC
FN int extra(int /*count*/) { return 0; }
FN bool extra(bool /*test*/) { return false; }
#else
FN int extra(int count) { return count; }
FN bool extra(bool test) { return test; }
#endif

// Tables that may differ between worlds.
#define OWN(table, i) MODEL.table.at[world() * MODEL.strides.table + (i)]
#define GRAVITY OWN(gravity, 0)
#define INERTIAL(body) OWN(inertials, body)
#define DAMPING(dof) OWN(dampings, dof)
#define ACTUATOR(i) OWN(actuators, i)
#define SHAPE(i) OWN(shapes, i)
#define SURFACE(shape) OWN(surfaces, shape)
#define BOUND(i) OWN(bounds, i)
#define TARGET(i) OWN(targets, i)

#define QPOS(i) ARENA(args.arena.qpos + (i))
#define QVEL(k) ARENA(args.arena.qvel + (k))
#define ACT(i) ARENA(args.arena.act + (i))
#define CTRL(i) ARENA(args.arena.ctrl + (i))
#define SMOOTH_FORCE(k) ARENA(args.arena.smooth_forces + (k))
#define ACCELERATION(k) ARENA(args.arena.accelerations + (k))

// Element i of this world's part of an array in device memory. Lists whose length varies stay
// there, where only the part in use costs anything.
#define STORED(array, size, i) args.workspace.array.at[world() * (size) + (i)]
#define CANDIDATE(i) STORED(candidates, args.workspace.max_candidates, i)
#define CONTACT(c) STORED(contacts, args.workspace.max_contacts, c)
#define ROWS(c) STORED(rows, args.workspace.max_contacts, c)
#define CACHED(c) DATA(cache, c)

FN vec3 load3(int at) { return vec3(ARENA(at), ARENA(at + 1), ARENA(at + 2)); }

FN void store3(int at, vec3 v) {
    ARENA(at) = v.x;
    ARENA(at + 1) = v.y;
    ARENA(at + 2) = v.z;
}

// qpos puts a quaternion's scalar first.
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

FN Pose body_pose(int body) { return load_pose(args.arena.poses, body); }
FN Pose frame_pose(Frame frame) { return compose(body_pose(frame.body), make_pose(frame.pos, frame.quat)); }
FN Spatial dof_motion(int dof) { return load_spatial(args.arena.motions, dof); }
FN vec3 tree_origin(int tree) { return tree == NONE ? vec3(0.0f) : vec3(load4(args.arena.origins + 4 * tree)); }

// A body's angular velocity, and the velocity of its material at `point`.
FN Spatial velocity_at(int body, vec3 point) {
    return shifted(load_spatial(args.arena.velocities, body), point - tree_origin(MODEL.bodies.at[body].tree));
}

// The frame of a body's centre of mass and principal axes.
FN Pose inertial_pose(int body) { return compose(body_pose(body), make_pose(INERTIAL(body).pos, INERTIAL(body).quat)); }

// Adds what the dofs that move a body give it, at the rates in `array`.
FN Spatial add_chain(Spatial sum, Body body, int array) {
    FOR_RANGE(i, body.first_link, body.first_link + body.link_count) {
        int k = MODEL.links.at[i].dof;
        sum = add_scaled(sum, ARENA(array + k), dof_motion(k));
    }
    return sum;
}

#endif

// How stages reach one world's state, and how they loop over it.
//
// Stages use only ARENA and FOR_EACH, so the same code runs over shared memory, or over device
// memory when a world is too big for that.

#define MODEL args.model
#define FOR_EACH FOR_LANES

#ifdef ARENA_IN_DEVICE_MEMORY
#define ARENA(offset) args.worlds.arena.at[team() * args.arena.size + (offset)]
FN vec4 load4(int at) { return vec4(ARENA(at), ARENA(at + 1), ARENA(at + 2), ARENA(at + 3)); }
FN void store4(int at, vec4 v) { UNROLL for (int i = 0; i < 4; ++i) ARENA(at + i) = i < 3 ? vec3(v)[i] : v.w; }
#else
#define ARENA(offset) scratch[offset]
FN vec4 load4(int at) { return scratch_load4(at); }
FN void store4(int at, vec4 v) { scratch_store4(at, v); }
#endif

#define QPOS(i) ARENA(args.arena.qpos + (i))
#define QVEL(k) ARENA(args.arena.qvel + (k))
#define CTRL(i) ARENA(args.arena.ctrl + (i))

// Lists whose length varies stay in device memory, where only the part in use costs anything.
#define CANDIDATE(i) args.worlds.candidates.at[team() * MODEL.pair_count + (i)]
#define CONTACT(c) args.worlds.contacts.at[team() * args.worlds.max_contacts + (c)]
#define ROWS(c) args.worlds.rows.at[team() * args.worlds.max_contacts + (c)]
#define CACHED(c) args.worlds.cache.at[team() * args.worlds.max_contacts + (c)]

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
FN Spatial dof_motion(int dof) { return load_spatial(args.arena.motions, dof); }
FN vec3 tree_origin(int tree) { return tree == NONE ? vec3(0.0f) : vec3(load4(args.arena.origins + 4 * tree)); }

// A body's angular velocity, and the velocity of its material at `point`.
FN Spatial velocity_at(int body, vec3 point) {
    return shifted(load_spatial(args.arena.velocities, body), point - tree_origin(MODEL.bodies.at[body].tree));
}

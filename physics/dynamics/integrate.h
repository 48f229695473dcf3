// Semi-implicit Euler: the velocity first, then the position with the new velocity.

CONST float LARGEST_SPEED = 1e10f;

#define ACCELERATION(k) ARENA(args.arena.accelerations + (k))

// Compares bits, which no compiler may assume to be those of a number.
FN bool is_sane(float speed) { return (floatBitsToInt(speed) & 0x7fffffff) < floatBitsToInt(LARGEST_SPEED); }

FN void advance_joint(Joint joint) {
    float h = MODEL.timestep;
    if (joint.kind > JOINT_BALL) {
        QPOS(joint.qpos) += h * QVEL(joint.dof);
        return;
    }
    int qpos = args.arena.qpos + joint.qpos;
    int qvel = args.arena.qvel + joint.dof;
    if (joint.kind == JOINT_FREE) {
        store3(qpos, load3(qpos) + h * load3(qvel));
        qpos += 3;
        qvel += 3;
    }
    vec3 spin = load3(qvel);
    vec4 turn = rotation_about(direction_or(spin, vec3(0.0f)), h * length(spin));
    vec4 quat = unit_quaternion(multiply(load_quaternion(qpos), turn));
    ARENA(qpos) = quat.w;
    store3(qpos + 1, vec3(quat));
}

// Returns false, and changes nothing, if the new velocity would not be finite.
FN bool integrate() {
    bool diverges = false;
    FOR_EACH(k, 0, MODEL.nv) diverges = diverges || !is_sane(QVEL(k) + MODEL.timestep * ACCELERATION(k));
    if (team_any(diverges)) return false;

    FOR_EACH(k, 0, MODEL.nv) QVEL(k) += MODEL.timestep * ACCELERATION(k);
    team_sync();
    FOR_EACH(j, 0, MODEL.joint_count) advance_joint(MODEL.joints.at[j]);
    team_sync();
    return true;
}

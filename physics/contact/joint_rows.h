// Friction loss, and the limits of hinges and slides. Each dof has a place for one row of each kind.
// Their J is a unit vector, so their Y is a column of G^-1 and needs no storage.

#define FRICTION_FORCE(k) ARENA(args.arena.joint_forces + 2 * (k))
#define LIMIT_FORCE(k) ARENA(args.arena.joint_forces + 2 * (k) + 1)  // signed as the dof is
#define JOINT_LOAD(k) ARENA(args.arena.joint_loads + (k))

struct JointRows {
    float friction_trial, friction_bias, friction_gain;  // the gain is zero without friction loss
    float limit_side;                                    // 1 at the low limit, -1 at the high one, else 0
    float limit_trial, limit_bias, limit_gain, limit_compliance;
};

FN JointRows load_joint_rows(int k) {
    vec4 a = load4(args.arena.joint_rows + 8 * k), b = load4(args.arena.joint_rows + 8 * k + 4);
    JointRows rows = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    return rows;
}

FN void store_joint_rows(int k, JointRows rows) {
    int at = args.arena.joint_rows + 8 * k;
    store4(at, vec4(rows.friction_trial, rows.friction_bias, rows.friction_gain, rows.limit_side));
    store4(at + 4, vec4(rows.limit_trial, rows.limit_bias, rows.limit_gain, rows.limit_compliance));
    JOINT_LOAD(k) = ARENA(args.arena.smooth_forces + k) + rows.friction_trial + rows.limit_side * rows.limit_trial;
}

// The side of the nearer limit, if it is violated, and the violation.
FN vec2 limit_of(Joint joint) {
    if (joint.kind <= JOINT_BALL) return vec2(0.0f, 0.0f);
    float below = QPOS(joint.qpos) - joint.low, above = joint.high - QPOS(joint.qpos);
    float violation = min(below, above);
    return vec2(violation < 0.0f ? sign_of(above - below) : 0.0f, violation);
}

FN int joint_row_count(int k) {
    Dof dof = MODEL.dofs.at[k];
    return int(dof.friction_loss > 0.0f) + int(limit_of(MODEL.joints.at[dof.joint]).x != 0.0f);
}

FN float joint_row_norm(int m) {
    Dof dof = MODEL.dofs.at[m];
    float sum = 0.0f;
    for (int i = 0; i < dof.link_count; ++i) {
        float y = WHITENER(MODEL.links.at[dof.first_link + i].entry);
        sum += y * y;
    }
    return sqrt(sum);
}

// For the mass split, leaves the sum of 1 / |Y| over the dof's rows in place of its load. Returns whether it has any.
FN bool weigh_joint_rows(int k) {
    int count = joint_row_count(k);
    JOINT_LOAD(k) = count > 0 ? float(count) / joint_row_norm(k) : 0.0f;
    return count > 0;
}

// Needs the crowding c in whitened_total.
FN void set_up_joint_rows(int k) {
    Dof dof = MODEL.dofs.at[k];
    JointRows rows = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
    float weight = JOINT_LOAD(k);
    if (weight > 0.0f) {
        Joint joint = MODEL.joints.at[dof.joint];
        vec2 limit = limit_of(joint);
        float norm = (float(dof.friction_loss > 0.0f) + abs(limit.x)) / weight;
        float split = norm * unwhiten(k, args.arena.whitened_total, true);
        if (dof.friction_loss > 0.0f) {
            rows.friction_trial = FRICTION_FORCE(k);
            rows.friction_bias = QVEL(k) / MODEL.timestep;
            rows.friction_gain = 1.0f / split;
        }
        if (limit.x != 0.0f) {
            Response response = respond(joint.limit, limit.y, limit.x * QVEL(k), joint.inverse_weight, split);
            rows.limit_side = limit.x;
            rows.limit_trial = max(limit.x * LIMIT_FORCE(k), 0.0f);
            rows.limit_bias = response.bias;
            rows.limit_gain = 1.0f / (split + response.compliance);
            rows.limit_compliance = response.compliance;
        }
    }
    LIMIT_FORCE(k) = rows.limit_side * rows.limit_trial;
    store_joint_rows(k, rows);
}

FN void sweep_joint_rows(int k, float momentum) {
    JointRows rows = load_joint_rows(k);
    if (rows.friction_gain == 0.0f && rows.limit_side == 0.0f) return;
    float acceleration = unwhiten(k, args.arena.whitened_total, false);

    float loss = MODEL.dofs.at[k].friction_loss;
    float friction = clamp(rows.friction_trial - rows.friction_gain * (acceleration + rows.friction_bias), -loss, loss);
    rows.friction_trial = friction + momentum * (friction - FRICTION_FORCE(k));
    FRICTION_FORCE(k) = friction;

    float residual = rows.limit_side * acceleration + rows.limit_compliance * rows.limit_trial + rows.limit_bias;
    float limit = max(rows.limit_trial - rows.limit_gain * residual, 0.0f);
    rows.limit_trial = limit + momentum * (limit - rows.limit_side * LIMIT_FORCE(k));
    // An impact's force is not handed on.
    bool forget = momentum == 0.0f && rows.limit_compliance == 0.0f;
    LIMIT_FORCE(k) = forget ? 0.0f : rows.limit_side * limit;
    store_joint_rows(k, rows);
}

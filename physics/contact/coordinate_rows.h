// The rows of coordinates. Each has a place for two: friction loss, and a stop, which is a limit or an equality.
// A dof's J is a unit vector, so its Y is a column of G^-1 and needs no storage. A lever's Y is its whitened arms.
#ifndef TRINE_PHYSICS_CONTACT_COORDINATE_ROWS_H
#define TRINE_PHYSICS_CONTACT_COORDINATE_ROWS_H

#define FRICTION_FORCE(i) ARENA(args.arena.row_forces + 2 * (i))
#define STOP_FORCE(i) ARENA(args.arena.row_forces + 2 * (i) + 1)  // signed as the coordinate is
#define LOAD(i) ARENA(args.arena.loads + (i))
#define WHITENED_ARM(i) ARENA(args.arena.whitened_arms + (i))

struct CoordinateRows {
    float friction_trial, friction_bias, friction_gain;  // the gain is zero without friction loss
    float stop_side;                                     // 1 at a low limit or an equality, -1 at a high limit, else 0
    float stop_trial, stop_bias, stop_gain, stop_compliance;
};

FN CoordinateRows load_coordinate_rows(int i) {
    vec4 a = load4(args.arena.coordinate_rows + 8 * i), b = load4(args.arena.coordinate_rows + 8 * i + 4);
    CoordinateRows rows = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    return rows;
}

FN void set_load(int i, float force) { LOAD(i) = force + (is_dof(i) ? SMOOTH_FORCE(i) : 0.0f); }

FN void store_coordinate_rows(int i, CoordinateRows rows) {
    int at = args.arena.coordinate_rows + 8 * i;
    store4(at, vec4(rows.friction_trial, rows.friction_bias, rows.friction_gain, rows.stop_side));
    store4(at + 4, vec4(rows.stop_trial, rows.stop_bias, rows.stop_gain, rows.stop_compliance));
    set_load(i, rows.friction_trial + rows.stop_side * rows.stop_trial);
}

struct Stop {
    float side, violation;
    float least_force;
};

FN Stop stop_of(int i) {
    Coordinate coordinate = MODEL.coordinates.at[i];
    float below = length_of(i) - coordinate.low, above = coordinate.high - length_of(i);
    Stop limit = {min(below, above) < 0.0f ? sign_of(above - below) : 0.0f, min(below, above), 0.0f};
    Stop equality = {1.0f, length_of(i), -UNBOUNDED};
    return extra(coordinate.sibling_count) > 0 ? equality : limit;
}

// The rows of one equality share their impedance.
FN float equality_depth(Coordinate coordinate) {
    float sum = 0.0f;
    FOR_RANGE(i, 0, coordinate.sibling_count) {
        float error = length_of(coordinate.first_sibling + i);
        sum += error * error;
    }
    return sqrt(sum);
}

FN int coordinate_row_count(int i) {
    return int(MODEL.coordinates.at[i].friction_loss > 0.0f) + int(stop_of(i).side != 0.0f);
}

FN bool has_rows(int contacts) {
    bool found = false;
    FOR_EACH(i, 0, coordinate_count()) found = found || coordinate_row_count(i) > 0;
    return end_with_vote(found) || contacts > 0;
}

// A dof's descendants among a lever's arms are the ones that follow its own.
FN void whiten_levers() {
    FOR_EACH(arm, 0, MODEL.arm_count) {
        Arm own = MODEL.arms.at[arm];
        Dof dof = MODEL.dofs.at[own.dof];
        int end = MODEL.levers.at[own.lever].first_arm + MODEL.levers.at[own.lever].arm_count;
        float sum = 0.0f;
        for (int i = arm; i < end && MODEL.arms.at[i].dof < dof.end; ++i) {
            sum += WHITENER(dof.column + MODEL.arms.at[i].dof - own.dof) * ARM(i);
        }
        WHITENED_ARM(arm) = sum;
    }
    end_stage();
}

// Element k of Y' loads, or of |Y|' loads.
FN float whiten_loads(int k, bool magnitudes_only) {
    Dof dof = MODEL.dofs.at[k];
    float sum = whiten(k, args.arena.loads, magnitudes_only);
    FOR_RANGE(i, 0, extra(dof.arm_count)) {
        ArmOfDof own = MODEL.arms_by_dof.at[dof.first_arm + i];
        sum += signed_or_not(WHITENED_ARM(own.arm), magnitudes_only) * LOAD(MODEL.nv + own.lever);
    }
    return sum;
}

// A coordinate's element of Y z, or of |Y| z, for z = whitened_total.
FN float coordinate_product(int i, bool magnitudes_only) {
    if (is_dof(i)) return unwhiten(i, args.arena.whitened_total, magnitudes_only);
    return lever_product(MODEL.levers.at[i - MODEL.nv], args.arena.whitened_arms, args.arena.whitened_total,
                         magnitudes_only);
}

FN float coordinate_squared_norm(int i) {
    if (is_dof(i)) return inverse_inertia(i);
    Lever lever = MODEL.levers.at[i - MODEL.nv];
    float sum = 0.0f;
    FOR_RANGE(arm, lever.first_arm, lever.first_arm + lever.arm_count) sum += WHITENED_ARM(arm) * WHITENED_ARM(arm);
    return sum;
}

// For the mass split, leaves the sum of 1 / |Y| over a coordinate's rows in place of its load. Returns whether it has
// any.
FN bool weigh_coordinate_rows(int i, bool constrained) {
    int count = constrained ? coordinate_row_count(i) : 0;
    LOAD(i) = count > 0 ? float(count) * inverse_norm(coordinate_squared_norm(i)) : 0.0f;
    return count > 0;
}

// Needs the crowding c in whitened_total.
FN void set_up_coordinate_rows(int i) {
    CoordinateRows rows = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
    float weight = LOAD(i);
    if (weight > 0.0f) {
        Coordinate coordinate = MODEL.coordinates.at[i];
        Stop stop = stop_of(i);
        float norm = (float(coordinate.friction_loss > 0.0f) + abs(stop.side)) / weight;
        float split = norm * coordinate_product(i, true);
        if (coordinate.friction_loss > 0.0f) {
            rows.friction_trial = FRICTION_FORCE(i);
            rows.friction_bias = speed_of(i) / MODEL.timestep;
            rows.friction_gain = 1.0f / split;
        }
        if (stop.side != 0.0f) {
            float speed = stop.side * speed_of(i);
            Response response =
                extra(coordinate.sibling_count) > 0
                    ? hold(coordinate.softness, stop.violation, equality_depth(coordinate), speed,
                           coordinate.inverse_weight, split)
                    : respond(coordinate.softness, stop.violation, speed, coordinate.inverse_weight, split);
            rows.stop_side = stop.side;
            rows.stop_trial = max(stop.side * STOP_FORCE(i), stop.least_force);
            rows.stop_bias = response.bias;
            rows.stop_gain = 1.0f / (split + response.compliance);
            rows.stop_compliance = response.compliance;
        }
    }
    STOP_FORCE(i) = rows.stop_side * rows.stop_trial;
    store_coordinate_rows(i, rows);
}

FN void sweep_coordinate_rows(int i, float momentum) {
    CoordinateRows rows = load_coordinate_rows(i);
    if (rows.friction_gain == 0.0f && rows.stop_side == 0.0f) return;
    float acceleration = coordinate_product(i, false);

    float loss = MODEL.coordinates.at[i].friction_loss;
    float friction = clamp(rows.friction_trial - rows.friction_gain * (acceleration + rows.friction_bias), -loss, loss);
    rows.friction_trial = friction + momentum * (friction - FRICTION_FORCE(i));
    FRICTION_FORCE(i) = friction;

    float residual = rows.stop_side * acceleration + rows.stop_compliance * rows.stop_trial + rows.stop_bias;
    bool pulls = !is_dof(i) && extra(MODEL.coordinates.at[i].sibling_count) > 0;
    float force = max(rows.stop_trial - rows.stop_gain * residual, pulls ? -UNBOUNDED : 0.0f);
    rows.stop_trial = force + momentum * (force - rows.stop_side * STOP_FORCE(i));
    STOP_FORCE(i) = rows.stop_side * force;
    store_coordinate_rows(i, rows);
}

// An impact's force is not handed on. Nor is any of comfree's.
FN void forget_impacts() {
    FOR_EACH(i, 0, coordinate_count()) {
        if (extra(args.solver.comfree) != 0 || load_coordinate_rows(i).stop_compliance == 0.0f) STOP_FORCE(i) = 0.0f;
    }
}

#endif

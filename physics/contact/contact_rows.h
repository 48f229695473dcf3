// A contact's rows: their mass split, and one sweep with its projection onto the friction cone.
#ifndef TRINE_PHYSICS_CONTACT_CONTACT_ROWS_H
#define TRINE_PHYSICS_CONTACT_CONTACT_ROWS_H

FN vec3 inverse_norms(vec3 v) { return vec3(inverse_norm(v.x), inverse_norm(v.y), inverse_norm(v.z)); }
FN float inverse_or_zero(float x) { return x > 0.0f ? 1.0f / x : 0.0f; }
FN vec3 inverses_or_zero(vec3 v) { return vec3(inverse_or_zero(v.x), inverse_or_zero(v.y), inverse_or_zero(v.z)); }
FN vec3 where_positive(vec3 v) { return vec3(float(v.x > 0.0f), float(v.y > 0.0f), float(v.z > 0.0f)); }

// For the mass split, leaves each row's 1 / |Y| in place of its trial force.
FN void weigh_contact_rows(int c) {
    Spatial squares = no_motion();
    int end = row_start(c) + ROWS(c).width;
    FOR_RANGE(i, row_start(c), end) {
        vec3 force = vec3(COEFFICIENT(force_by_row, i));
        squares.linear += force * force;
        if (MODEL.has_torques == 0) continue;
        vec3 torque = vec3(COEFFICIENT(torque_by_row, i));
        squares.angular += torque * torque;
    }
    store_trial(c, spatial(inverse_norms(squares.angular), inverse_norms(squares.linear)));
}

// Needs the crowding c in whitened_total. Two rows that are projected together share the larger split.
FN void set_up_contact_rows(RowShare share) {
    int c = share.contact;
    Spatial crowding = row_product(share, ROWS(c).width, true);
    if (!share.leads) return;
    Contact contact = CONTACT(c);
    ContactRows rows = load_rows(c);
    vec3 force_split = crowding.linear * inverses_or_zero(trial_force(c));
    vec3 torque_split = MODEL.has_torques != 0 ? crowding.angular * inverses_or_zero(trial_torque(c)) : vec3(0.0f);
    Response response = respond(MODEL.materials.at[contact.pair.material].softness, contact.violation, rows.bias.x,
                                contact.inverse_weight, force_split.x);

    rows.compliance = response.compliance;
    rows.gain = vec4(force_split.x > 0.0f ? 1.0f / (force_split.x + response.compliance) : 0.0f,
                     inverse_or_zero(max(force_split.y, force_split.z)), inverse_or_zero(torque_split.x),
                     inverse_or_zero(max(torque_split.y, torque_split.z)));
    rows.bias = vec3(response.bias, rows.bias.y / MODEL.timestep, rows.bias.z / MODEL.timestep);
    rows.torque_bias = rows.torque_bias / MODEL.timestep;
    rows.force = rows.force * where_positive(force_split);
    rows.torque = rows.torque * where_positive(torque_split);
    store_rows(c, rows);
    store_trial(c, spatial(rows.torque, rows.force));
}

// The factor that shortens (v.y, v.z) to at most `bound`.
FN float shortening(vec3 v, float bound) {
    float size = v.y * v.y + v.z * v.z;
    return size > bound * bound ? bound * inversesqrt(size) : 1.0f;
}

// Friction is bounded by the new normal force.
FN void sweep_contact_rows(RowShare share, float momentum) {
    int c = share.contact;
    ContactRows rows = load_rows(c);
    Spatial acceleration = row_product(share, rows.width, false);
    if (!share.leads) return;

    vec3 trial = trial_force(c);
    vec3 residual = acceleration.linear + rows.bias + vec3(rows.compliance * trial.x, 0.0f, 0.0f);
    vec3 force = trial - vec3(rows.gain.x, rows.gain.y, rows.gain.y) * residual;
    float normal = max(force.x, 0.0f);
    float slide = shortening(force, rows.friction.x * normal);
    force = vec3(normal, slide * force.y, slide * force.z);
    store3(args.arena.trial_forces + 3 * c, force + momentum * (force - rows.force));
    ROWS(c).force = force;
    if (MODEL.has_torques == 0) return;

    vec3 torque =
        trial_torque(c) - vec3(rows.gain.z, rows.gain.w, rows.gain.w) * (acceleration.angular + rows.torque_bias);
    float twist = rows.friction.y * normal;
    float roll = shortening(torque, rows.friction.z * normal);
    torque = vec3(clamp(torque.x, -twist, twist), roll * torque.y, roll * torque.z);
    store3(args.arena.trial_torques + 3 * c, torque + momentum * (torque - rows.torque));
    ROWS(c).torque = torque;
}

#endif

// Completes the contacts: which dofs move each one, how fast, and with what friction.
// A ball joint at its limit is a frictionless contact whose row turns about the normal.

FN bool is_ball_limit(Contact contact) { return contact.pair >= MODEL.pair_count; }

// Appends them to `count` contacts, and returns the new count.
FN int add_ball_limits(int count) {
    FOR_ROUNDS(i, MODEL.limited_ball_count) {
        int j = MODEL.limited_balls.at[min(i, MODEL.limited_ball_count - 1)];
        Joint joint = MODEL.joints.at[j];
        vec3 turn = rotation_vector(load_quaternion(args.arena.qpos + joint.qpos));
        float violation = joint.high - length(turn);
        bool limited = i < MODEL.limited_ball_count && violation < 0.0f;
        int c = team_append(int(limited), count);
        if (!limited || c >= args.worlds.max_contacts) continue;

        mat3 axes =
            mat3(dof_motion(joint.dof).angular, dof_motion(joint.dof + 1).angular, dof_motion(joint.dof + 2).angular);
        CONTACT(c).position = vec3(0.0f);
        CONTACT(c).pair = MODEL.pair_count + j;
        CONTACT(c).normal = -direction_or(axes * turn, axes[0]);
        CONTACT(c).violation = violation;
    }
    team_sync();
    return count;
}

FN Softness softness_of(Contact contact) {
    if (is_ball_limit(contact)) return MODEL.joints.at[contact.pair - MODEL.pair_count].limit;
    return MODEL.materials.at[MODEL.pairs.at[contact.pair].material].softness;
}

// Takes a vector of the contact's frame to the rows that it has.
FN vec3 force_rows(int rows) { return vec3(1.0f, float(rows >= 3), float(rows >= 3)); }
FN vec3 torque_rows(int rows) { return vec3(float(rows >= 4), float(rows >= 6), float(rows >= 6)); }

// The two functions below leave the rows' speeds, J v, in place of their biases.

FN void describe_ball_limit(REF(Contact) contact, REF(ContactRows) rows) {
    Joint joint = MODEL.joints.at[contact.pair - MODEL.pair_count];
    Dof last = MODEL.dofs.at[joint.dof + 2];
    contact.first_link_a = last.first_link;
    contact.link_count_a = last.link_count - 3;
    contact.first_link_b = last.first_link;
    contact.link_count_b = last.link_count;
    contact.common_links = contact.link_count_a;
    contact.rows = 1;
    contact.inverse_weight = joint.inverse_weight;

    float speed = 0.0f;
    for (int k = joint.dof; k < joint.dof + 3; ++k) speed += QVEL(k) * dot(dof_motion(k).angular, contact.normal);
    rows.bias = vec3(speed, 0.0f, 0.0f);
    rows.torque_bias = vec3(0.0f);
    rows.friction = vec3(0.0f);
}

FN void describe_touch(REF(Contact) contact, REF(ContactRows) rows) {
    Pair shapes = MODEL.pairs.at[contact.pair];
    Material material = MODEL.materials.at[shapes.material];
    Body a = MODEL.bodies.at[MODEL.bounds.at[shapes.a].body];
    Body b = MODEL.bodies.at[MODEL.bounds.at[shapes.b].body];
    contact.first_link_a = a.first_link;
    contact.link_count_a = a.link_count;
    contact.first_link_b = b.first_link;
    contact.link_count_b = b.link_count;
    contact.rows = material.rows;
    contact.inverse_weight = a.inverse_weight + b.inverse_weight;

    int n = 0;
    while (n < min(a.link_count, b.link_count) &&
           MODEL.links.at[a.first_link + n].dof == MODEL.links.at[b.first_link + n].dof)
        ++n;
    contact.common_links = n;

    mat3 frame = frame_around(contact.normal);
    Spatial velocity = relative_velocity(shapes, contact.position);
    rows.bias = force_rows(material.rows) * (velocity.linear * frame);
    rows.torque_bias = torque_rows(material.rows) * (velocity.angular * frame);
    rows.friction = material.friction;
}

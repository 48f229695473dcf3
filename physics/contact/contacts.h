// Completes the contacts: which dofs move each one, how fast, and with what friction.
#ifndef TRINE_PHYSICS_CONTACT_CONTACTS_H
#define TRINE_PHYSICS_CONTACT_CONTACTS_H

// Takes a vector of the contact's frame to the rows that it has.
FN vec3 force_rows(int rows) { return vec3(float(rows >= 1), float(rows >= 3), float(rows >= 3)); }
FN vec3 torque_rows(int rows) { return vec3(float(rows >= 4), float(rows >= 6), float(rows >= 6)); }

#ifdef __cplusplus
static_assert(sizeof(ContactRows) == 6 * sizeof(vec4), "as GLSL has it below");
FN ContactRows load_rows(int c) { return ROWS(c); }
FN void store_rows(int c, ContactRows rows) { ROWS(c) = rows; }
#else
// A quad at a time, which Vulkan's drivers would not do of themselves. C++ does, and forbids the second view.
CONST int ROW_QUADS = 6;
#define ROW_QUAD(c, i) args.workspace.row_quads.at[ROW_QUADS * (world() * args.workspace.max_contacts + (c)) + (i)]

FN ContactRows load_rows(int c) {
    vec4 force = ROW_QUAD(c, 0), bias = ROW_QUAD(c, 1);
    ContactRows rows = {vec3(force),
                        floatBitsToInt(force.w),
                        vec3(bias),
                        bias.w,
                        ROW_QUAD(c, 2),
                        vec3(ROW_QUAD(c, 3)),
                        0,
                        vec3(ROW_QUAD(c, 4)),
                        0,
                        vec3(ROW_QUAD(c, 5)),
                        0};
    return rows;
}

FN void store_rows(int c, ContactRows rows) {
    ROW_QUAD(c, 0) = vec4(rows.force, intBitsToFloat(rows.width));
    ROW_QUAD(c, 1) = vec4(rows.bias, rows.compliance);
    ROW_QUAD(c, 2) = rows.gain;
    ROW_QUAD(c, 3) = vec4(rows.friction, 0.0f);
    ROW_QUAD(c, 4) = vec4(rows.torque, 0.0f);
    ROW_QUAD(c, 5) = vec4(rows.torque_bias, 0.0f);
}
#endif

// The higher priority decides, and equals take the larger.
FN vec3 friction_of(Pair pair) {
    vec3 given = MODEL.materials.at[pair.material].friction;
    if (given.x >= 0.0f) return given;
    Surface a = SURFACE(pair.a), b = SURFACE(pair.b);
    return max(float(a.priority >= b.priority) * a.friction, float(b.priority >= a.priority) * b.friction);
}

FN int last_dof_of(Body body) {
    return body.link_count > 0 ? MODEL.links.at[body.first_link + body.link_count - 1].dof : NONE;
}

FN int count_common_links(Body a, Body b) {
    int n = 0;
    while (n < min(a.link_count, b.link_count) &&
           MODEL.links.at[a.first_link + n].dof == MODEL.links.at[b.first_link + n].dof)
        ++n;
    return n;
}

// With many trees, each lists its own contacts: entry 2 c is side a of contact c, and 2 c + 1 is side b.
// With few, every tree's list is all contacts.

#define FIRST_SIDE(tree) STORED(first_sides, MODEL.tree_count, tree)
#define NEXT_SIDE(side) STORED(next_sides, 2 * args.workspace.max_contacts, side)

FN bool trees_list_contacts() { return MODEL.tree_count > FEW_TREES; }

FN int next_side(int side, int contacts) {
    if (trees_list_contacts()) return NEXT_SIDE(side);
    return side + 2 < 2 * contacts ? side + 2 : NONE;
}

FN int first_side(int tree, int contacts) { return trees_list_contacts() ? FIRST_SIDE(tree) : next_side(-2, contacts); }

FN void list_side(int tree, int side) {
    if (tree != NONE) NEXT_SIDE(side) = atomic_exchange(FIRST_SIDE(tree), side);
}

// Sides came in any order, and sums need a fixed one.
FN void sort_sides(int tree) {
    int sorted = NONE;
    for (int side = FIRST_SIDE(tree); side != NONE;) {
        int unsorted = NEXT_SIDE(side), before = NONE, after = sorted;
        for (; after != NONE && after < side; after = NEXT_SIDE(after)) before = after;
        NEXT_SIDE(side) = after;
        if (before == NONE) {
            sorted = side;
        } else {
            NEXT_SIDE(before) = side;
        }
        side = unsorted;
    }
    FIRST_SIDE(tree) = sorted;
}

// Leaves the rows' speeds, J v, in place of their biases.
FN void describe_contact(int c, int contacts, int cached) {
    Pair pair = CONTACT(c).pair;
    Body a = MODEL.bodies.at[BOUND(pair.a).body], b = MODEL.bodies.at[BOUND(pair.b).body];
    mat3 frame = frame_around(CONTACT(c).normal);
    Spatial velocity = relative_velocity(pair, CONTACT(c).position);
    int count =
        can_push(CONTACT(c).violation, dot(velocity.linear, frame[0])) ? MODEL.materials.at[pair.material].rows : 0;
    int common_links = count_common_links(a, b);

    // Field by field, because other lanes are reading this contact's position and key.
    CONTACT(c).inverse_weight = a.inverse_weight + b.inverse_weight;
    CONTACT(c).first_link_a = a.first_link;
    CONTACT(c).link_count_a = a.link_count;
    CONTACT(c).first_link_b = b.first_link;
    CONTACT(c).link_count_b = b.link_count;
    CONTACT(c).common_links = common_links;
    CONTACT(c).rows = count;
    CONTACT(c).last_dof_a = last_dof_of(a);
    CONTACT(c).last_dof_b = last_dof_of(b);

    Spatial inherited = inherited_wrench(c, contacts, cached);
    ContactRows rows = {inherited.linear * frame,
                        a.link_count + b.link_count - common_links,
                        force_rows(count) * (velocity.linear * frame),
                        0.0f,
                        vec4(0.0f, 0.0f, 0.0f, 0.0f),
                        friction_of(pair),
                        0,
                        inherited.angular * frame,
                        0,
                        torque_rows(count) * (velocity.angular * frame),
                        0};
    store_rows(c, rows);

    if (!trees_list_contacts()) return;
    list_side(a.tree, 2 * c);
    if (b.tree != a.tree) list_side(b.tree, 2 * c + 1);
}

FN void describe_contacts(int contacts, int cached) {
    if (trees_list_contacts()) {
        FOR_EACH(t, 0, MODEL.tree_count) FIRST_SIDE(t) = NONE;
        end_stage();
    }
    FOR_EACH(c, 0, contacts) describe_contact(c, contacts, cached);
    end_stage();
    if (trees_list_contacts()) {
        FOR_EACH(t, 0, MODEL.tree_count) sort_sides(t);
        end_stage();
    }
}

#endif

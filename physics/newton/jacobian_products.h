// Products with the Jacobian J of an island's rows, and with its transpose. A contact's J is never stored: its column
// for a dof is that dof's cdof, taken at the contact's position and in its frame.
#ifndef TRINE_PHYSICS_NEWTON_JACOBIAN_PRODUCTS_H
#define TRINE_PHYSICS_NEWTON_JACOBIAN_PRODUCTS_H

#include "physics/constraint/contact_frame.h"
#include "physics/dynamics/inertia.h"
#include "physics/newton/islands.h"
#include "physics/step/arena.h"

#define SEARCH(i) ARENA(args.arena.search + (i))
#define INERTIA_SEARCH(k) ARENA(args.arena.inertia_search + (k))

// The twist at `point` that the search direction gives through the dofs of MODEL.ancestors[first] up to [end].
FN Spatial chain_twist(int first, int end, int tree, vec3 point) {
    Spatial twist = zero_spatial();
    FOR_RANGE(i, first, end) {
        int k = MODEL.ancestors.at[i].dof;
        twist = add_scaled(twist, SEARCH(k), dof_motion(k));
    }
    return shift_motion(twist, point - tree_origin(tree));
}

// The contact's rows of J p. Dofs that move both bodies cause no relative motion.
FN Spatial contact_rate(int c) {
    Contact contact = CONTACT(c);
    Spatial a = chain_twist(contact.first_ancestor_a + contact.common_ancestors,
                            contact.first_ancestor_a + contact.ancestor_count_a, SOFT(c).tree_a, contact.position);
    Spatial b = chain_twist(contact.first_ancestor_b + contact.common_ancestors,
                            contact.first_ancestor_b + contact.ancestor_count_b, SOFT(c).tree_b, contact.position);
    return into_frame(soft_frame(c), add_scaled(b, -1.0f, a));
}

// Stores M p and J p, for the direction p in SEARCH.
FN void project_search(Island island) {
    FOR_EACH(m, island.first, island.end_of_coordinates) {
        int i = MEMBER(m);
        if (is_dof(i)) {
            INERTIA_SEARCH(i) = inertia_product(args.arena.inertia, i, args.arena.search);
        } else {
            SEARCH(i) = jacobian_row_product(MODEL.derived_coordinates.at[i - MODEL.nv], args.arena.jacobian,
                                             args.arena.search, false);
        }
    }
    FOR_EACH(m, island.end_of_coordinates, island.end) {
        int c = MEMBER(m);
        STORE_SOFT_ROWS(c, rate, contact_rate(c));
    }
    end_phase();
}

// A loop over the first contacts of the tree's groups.
#define FOR_GROUPS(c, tree) \
    for (int side = FIRST_SIDE(tree), c = side >> 1; side != NONE; side = NEXT_SIDE(side), (c) = side >> 1)

// 1 if dof k moves only the contact's body b, -1 if it moves only body a, and otherwise 0.
FN float side_of(int k, Dof dof, int c) {
    return float(on_chain(k, dof.end, CONTACT(c).last_dof_b)) - float(on_chain(k, dof.end, CONTACT(c).last_dof_a));
}

// Element k of J' f, where f is COORDINATE_FORCE and the contacts' wrenches.
FN float constraint_force(int k) {
    Dof dof = MODEL.dofs.at[k];
    float force = COORDINATE_FORCE(k);
    FOR_RANGE(i, 0, dof.nonzero_count) {
        JacobianColumnEntry entry = MODEL.jacobian_by_dof.at[dof.first_nonzero + i];
        force += JACOBIAN(entry.nonzero) * COORDINATE_FORCE(MODEL.nv + entry.derived);
    }
    Spatial motion = dof_motion(k);
    vec3 origin = tree_origin(dof.tree);
    FOR_GROUPS(first, dof.tree) {
        float sense = side_of(k, dof, first);
        int end = sense != 0.0f ? SOFT(first).end_of_group : first;
        FOR_RANGE(c, first, end)
            force += sense * spatial_dot(shift_motion(motion, CONTACT(c).position - origin), SOFT_ROWS(c, wrench));
    }
    return force;
}

#endif

// The contacts of each kinematic tree, so that a dof need not search those of all trees.
//
// With many trees, each has a linked list of "sides": 2 c is side a of contact c, and 2 c + 1 is its side b.
// With few trees, building the lists does not pay, and each tree's list is all contacts.
#ifndef TRINE_PHYSICS_CONSTRAINT_TREE_CONTACTS_H
#define TRINE_PHYSICS_CONSTRAINT_TREE_CONTACTS_H

#include "physics/step/arena.h"

#define FIRST_SIDE(tree) STORED(first_sides, MODEL.tree_count, tree)
#define NEXT_SIDE(side) STORED(next_sides, 2 * args.workspace.max_contacts, side)

// Whether dof k, whose descendants stop at `end`, is `last_dof` or one of its ancestors.
FN bool on_chain(int k, int end, int last_dof) { return uint(last_dof - k) < uint(end - k); }

FN bool trees_list_contacts() { return MODEL.tree_count > FEW_TREES; }

FN int next_side(int side, int contacts) {
    if (trees_list_contacts()) return NEXT_SIDE(side);
    return side + 2 < 2 * contacts ? side + 2 : NONE;
}

FN int first_side(int tree, int contacts) { return trees_list_contacts() ? FIRST_SIDE(tree) : next_side(-2, contacts); }

FN void list_side(int tree, int side) {
    if (tree != NONE) NEXT_SIDE(side) = atomic_exchange(FIRST_SIDE(tree), side);
}

FN void list_contact(int c, int tree_a, int tree_b) {
    if (!trees_list_contacts()) return;
    list_side(tree_a, 2 * c);
    if (tree_b != tree_a) list_side(tree_b, 2 * c + 1);
}

// Insertion sort. Atomics listed the sides in any order, and repeatable sums need a fixed one.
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

// The phases before and after the one that calls list_contact.

FN void clear_contact_lists() {
    if (!trees_list_contacts()) return;
    FOR_EACH(t, 0, MODEL.tree_count) FIRST_SIDE(t) = NONE;
    end_phase();
}

FN void sort_contact_lists() {
    if (!trees_list_contacts()) return;
    FOR_EACH(t, 0, MODEL.tree_count) sort_sides(t);
    end_phase();
}

#endif

// Constraint islands (mj_island): the sets of kinematic trees that rows join. Each is a problem of its own. A tree
// without rows is in no island.
//
// MEMBER lists, for one island after another, its dofs, its derived coordinates that have rows, and its contacts, each
// in ascending order.
#ifndef TRINE_PHYSICS_NEWTON_ISLANDS_H
#define TRINE_PHYSICS_NEWTON_ISLANDS_H

#include "physics/newton/scalar_rows.h"
#include "physics/step/arena.h"

#define MEMBER(i) STORED(island_members, coordinate_count() + args.workspace.max_contacts, i)

// Ranges of MEMBER: its dofs start at `first`, and each other kind starts where the one before ends.
struct Island {
    int first, end_of_dofs, end_of_coordinates, end;
};

CONST int MEMBER_KINDS = 3;

FN int start_of(int list) { return load_int(args.arena.island_starts + list); }
FN void set_start(int list, int start) { store_int(args.arena.island_starts + list, start); }

FN Island island_at(int i) {
    int list = MEMBER_KINDS * i;
    Island island = {start_of(list), start_of(list + 1), start_of(list + 2), start_of(list + 3)};
    return island;
}

FN int place_of(int dof) { return load_int(args.arena.places + dof); }

// A tree's label is first its parent in a disjoint-set forest, which is never a later tree, and in the end its island.
FN int label_of(int tree) { return tree == NONE ? NONE : load_int(args.arena.tree_islands + tree); }
FN void set_label(int tree, int label) { store_int(args.arena.tree_islands + tree, label); }

// Finds the root by path halving. A tree that is in no set gets its own.
FN int root_of(int tree) {
    if (label_of(tree) == NONE) set_label(tree, tree);
    for (; label_of(tree) != tree; tree = label_of(tree)) set_label(tree, label_of(label_of(tree)));
    return tree;
}

FN void unite(int a, int b) {
    ASSERT(a != NONE || b != NONE);
    int first = root_of(a == NONE ? b : a), second = root_of(b == NONE ? a : b);
    set_label(max(first, second), min(first, second));
}

FN int tree_of_nonzero(int nonzero) { return MODEL.dofs.at[MODEL.jacobian_entries.at[nonzero].dof].tree; }

FN void unite_by_derived_coordinates() {
    FOR_RANGE(l, 0, MODEL.derived_count) {
        int first = MODEL.derived_coordinates.at[l].first_nonzero;
        int count = has_scalar_rows(MODEL.nv + l) ? MODEL.derived_coordinates.at[l].nonzero_count : 0;
        for (int nonzero = first, previous = NONE; nonzero < first + count; ++nonzero) {
            int tree = tree_of_nonzero(nonzero);
            if (tree != previous) unite(previous, tree);
            previous = tree;
        }
    }
}

FN void unite_by_contacts(int contacts) {
    FOR_RANGE(c, 0, contacts) {
        int a = SOFT(c).tree_a, b = SOFT(c).tree_b;
        if (c == 0 || a != SOFT(c - 1).tree_a || b != SOFT(c - 1).tree_b) unite(a, b);
    }
}

// Replaces each tree's parent by its island, and returns the number of islands.
FN int number_islands() {
    int count = 0;
    FOR_RANGE(t, 0, MODEL.tree_count) {
        int parent = label_of(t);
        if (parent != NONE) set_label(t, parent == t ? count++ : label_of(parent));
    }
    return count;
}

// The list that an item belongs in, or a negative number. The items are the coordinates, and then the contacts.
FN int list_of(int item) {
    if (item < MODEL.nv) return MEMBER_KINDS * label_of(MODEL.dofs.at[item].tree);
    int c = item - coordinate_count();
    if (c >= 0) return MEMBER_KINDS * label_of(max(SOFT(c).tree_a, SOFT(c).tree_b)) + 2;
    if (MODEL.derived_coordinates.at[item - MODEL.nv].nonzero_count == 0 || !has_scalar_rows(item)) return NONE;
    return MEMBER_KINDS * label_of(tree_of_nonzero(MODEL.derived_coordinates.at[item - MODEL.nv].first_nonzero)) + 1;
}

// A counting sort. Each list's counter holds its length, then its end, and at last its start.
FN void sort_members(int islands, int contacts) {
    int items = coordinate_count() + contacts;
    FOR_RANGE(item, 0, items) {
        int list = list_of(item);
        if (list >= 0) set_start(list, start_of(list) + 1);
    }
    FOR_RANGE(list, 0, MEMBER_KINDS * islands) set_start(list + 1, start_of(list + 1) + start_of(list));
    for (int item = items - 1; item >= 0; --item) {
        int list = list_of(item);
        if (list < 0) continue;
        set_start(list, start_of(list) - 1);
        MEMBER(start_of(list)) = item < coordinate_count() ? item : item - coordinate_count();
    }
}

// Returns the number of islands. All rows must have been made.
FN int find_islands(int contacts) {
    FOR_EACH(t, 0, MODEL.tree_count) set_label(t, NONE);
    FOR_EACH(list, 0, MEMBER_KINDS * MODEL.tree_count + 1) set_start(list, 0);
    end_phase();

    FOR_EACH(k, 0, MODEL.nv) {  // a tree's dofs all store the same label
        if (has_scalar_rows(k)) set_label(MODEL.dofs.at[k].tree, MODEL.dofs.at[k].tree);
    }
    end_phase();

    int islands = 0;
    FOR_EACH(once, 0, 1) {
        unite_by_derived_coordinates();
        unite_by_contacts(contacts);
        islands = number_islands();
        sort_members(islands, contacts);
    }
    return int(end_phase_sum(float(islands)));
}

#endif

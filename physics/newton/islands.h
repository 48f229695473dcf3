// Constraint islands (mj_island): the sets of kinematic trees that rows join. Each is a problem of its own. A tree
// without rows is in no island.
//
// MEMBER lists, for one island after another, its dofs, its derived coordinates that have rows, and its contacts, each
// in ascending order.
#ifndef TRINE_PHYSICS_NEWTON_ISLANDS_H
#define TRINE_PHYSICS_NEWTON_ISLANDS_H

#include "physics/dynamics/inertia.h"
#include "physics/newton/scalar_rows.h"
#include "physics/step/arena.h"

#define MEMBER(i) STORED(island_members, coordinate_count() + args.workspace.max_contacts, i)

// Ranges of MEMBER: its dofs start at `first`, and each other kind starts where the one before ends.
struct Island {
    int first, end_of_dofs, end_of_coordinates, end;
};

FN int contact_count(Island island) { return island.end - island.end_of_coordinates; }

CONST int MEMBER_KINDS = 3;

FN int start_of(int list) { return load_int(args.arena.island_starts + list); }
FN void set_start(int list, int start) { store_int(args.arena.island_starts + list, start); }

FN Island island_at(int i) {
    int list = MEMBER_KINDS * i;
    Island island = {start_of(list), start_of(list + 1), start_of(list + 2), start_of(list + 3)};
    return island;
}

// A tree's label is first its parent in a disjoint-set forest, which is never a later tree, and in the end its island.
FN int label_of(int tree) { return tree == NONE ? NONE : load_int(args.arena.tree_islands + tree); }
FN void set_label(int tree, int label) { store_int(args.arena.tree_islands + tree, label); }

// Puts a tree that has rows in a set of its own. Lanes that mark the same tree all store the same label.
FN void mark_tree(int tree) {
    if (tree != NONE) set_label(tree, tree);
}

FN int tree_of_nonzero(int nonzero) { return MODEL.dofs.at[MODEL.jacobian_entries.at[nonzero].dof].tree; }

FN void mark_trees_with_rows(int contacts) {
    FOR_EACH(k, 0, MODEL.nv) {
        if (has_scalar_rows(k)) mark_tree(MODEL.dofs.at[k].tree);
    }
    FOR_EACH(nonzero, 0, MODEL.nonzero_count) {
        if (has_scalar_rows(MODEL.nv + MODEL.jacobian_entries.at[nonzero].derived)) mark_tree(tree_of_nonzero(nonzero));
    }
    FOR_EACH(c, 0, contacts) {
        mark_tree(SOFT(c).tree_a);
        mark_tree(SOFT(c).tree_b);
    }
    end_phase();
}

// Finds the root, with path halving.
FN int root_of(int tree) {
    for (int parent = label_of(tree); parent != tree; parent = label_of(tree)) {
        int grandparent = label_of(parent);
        if (grandparent == parent) return parent;
        set_label(tree, grandparent);
        tree = grandparent;
    }
    return tree;
}

FN void unite(int a, int b) {
    if (a == NONE || b == NONE || a == b) return;
    int first = root_of(a), second = root_of(b);
    if (first != second) set_label(max(first, second), min(first, second));
}

FN void unite_trees(int contacts) {
    FOR_RANGE(l, 0, MODEL.derived_count) {
        int first = DERIVED(l).first_nonzero;
        int count = has_scalar_rows(MODEL.nv + l) ? DERIVED(l).nonzero_count : 0;
        FOR_RANGE(nonzero, first + 1, first + count) unite(tree_of_nonzero(nonzero - 1), tree_of_nonzero(nonzero));
    }
    FOR_RANGE(c, 0, contacts) unite(SOFT(c).tree_a, SOFT(c).tree_b);
}

CONST int MAX_JOINED_DOFS = WARP < 32 ? WARP : 32;
CONST float ALIKE_INERTIAS = 8.0f;  // their largest ratio

FN uint tree_bit(int tree) { return tree == NONE ? 0u : 1u << uint(tree); }
FN float root_inertia(int tree) { return INERTIA(MODEL.dofs.at[MODEL.trees.at[tree].first_dof].column); }

// A GPU's warp solves a few trees together in the time that it takes for one. So it joins those that have no contacts,
// such as a hand's free fingers, if their inertias are alike. An island has one tolerance, which would otherwise be too
// coarse for its lighter trees.
FN void unite_trees_without_contacts(int contacts) {
    uint touching = 0u;
    FOR_RANGE(c, 0, contacts) touching |= tree_bit(SOFT(c).tree_a) | tree_bit(SOFT(c).tree_b);
    int first = NONE;
    FOR_RANGE(t, 0, MODEL.tree_count) {
        if (label_of(t) == NONE || (touching & tree_bit(t)) != 0u) continue;
        if (first == NONE) first = t;
        float own = root_inertia(t), other = root_inertia(first);
        if (max(own, other) <= ALIKE_INERTIAS * min(own, other)) unite(first, t);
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

// The list of a derived coordinate, or a negative number; and that of a contact.
FN int list_of_derived(int l) {
    if (DERIVED(l).nonzero_count == 0 || !has_scalar_rows(MODEL.nv + l)) return NONE;
    return MEMBER_KINDS * label_of(tree_of_nonzero(DERIVED(l).first_nonzero)) + 1;
}

FN int list_of_contact(int c) { return MEMBER_KINDS * label_of(max(SOFT(c).tree_a, SOFT(c).tree_b)) + 2; }

// A counting sort has two halves. One lane gives each tree's first dof, derived coordinate and contact its rank in its
// list, and then finds where the lists start. All lanes then store the members.
#define RANK(item) STORED(island_ranks, coordinate_count() + args.workspace.max_contacts, item)

// Counts members into the start of the next list, and returns the rank of the first.
FN int count_members(int list, int count) {
    if (list < 0) return NONE;
    int rank = start_of(list + 1);
    set_start(list + 1, rank + count);
    return rank;
}

FN void rank_members(int islands, int contacts) {
    FOR_RANGE(t, 0, MODEL.tree_count) {
        Tree tree = MODEL.trees.at[t];
        RANK(tree.first_dof) = count_members(MEMBER_KINDS * label_of(t), tree.end_of_dofs - tree.first_dof);
    }
    FOR_RANGE(l, 0, MODEL.derived_count) RANK(MODEL.nv + l) = count_members(list_of_derived(l), 1);
    NO_UNROLL for (int first = 0, c = 0; first < contacts; first = c) {  // consecutive contacts mostly share a list
        int list = list_of_contact(first), rank = start_of(list + 1);
        for (; c < contacts && list_of_contact(c) == list; ++c) RANK(coordinate_count() + c) = rank + c - first;
        count_members(list, c - first);
    }
    FOR_RANGE(list, 0, MEMBER_KINDS * islands) set_start(list + 1, start_of(list + 1) + start_of(list));
}

FN void store_member(int list, int rank, int member) {
    if (list >= 0) MEMBER(start_of(list) + rank) = member;
}

FN void store_members(int contacts) {
    FOR_EACH(k, 0, MODEL.nv) {
        int tree = MODEL.dofs.at[k].tree, first = MODEL.trees.at[tree].first_dof;
        store_member(MEMBER_KINDS * label_of(tree), RANK(first) + k - first, k);
    }
    FOR_EACH(l, 0, MODEL.derived_count) store_member(list_of_derived(l), RANK(MODEL.nv + l), MODEL.nv + l);
    FOR_EACH(c, 0, contacts) store_member(list_of_contact(c), RANK(coordinate_count() + c), c);
    end_phase();
}

// A model with one tree needs no sort.
FN int find_lone_island(int contacts) {
    bool has_rows = false;
    int list = open_list();
    FOR_EACH_IN_ORDER(i, coordinate_count()) {
        bool is_constrained = i < coordinate_count() && has_scalar_rows(i);
        bool is_member = is_dof(i) || (is_constrained && DERIVED(i - MODEL.nv).nonzero_count > 0);
        int place = append(int(is_member), list);
        if (is_member) MEMBER(place) = i;
        has_rows = has_rows || (is_member && is_constrained);
    }
    int coordinates = close_list(list);
    list = open_list();
    FOR_EACH_IN_ORDER(c, contacts) {
        bool is_member = c < contacts && max(SOFT(c).tree_a, SOFT(c).tree_b) != NONE;
        int place = append(int(is_member), list);
        if (is_member) MEMBER(coordinates + place) = c;
    }
    int end = coordinates + close_list(list);
    FOR_EACH(once, 0, 1) {
        set_start(0, 0);
        set_start(1, MODEL.nv);
        set_start(2, coordinates);
        set_start(3, end);
    }
    return int(end_phase_any(has_rows) || end > coordinates);
}

// Returns the number of islands. All rows must have been made.
FN int find_islands(int contacts) {
    if (MODEL.tree_count == 1) return find_lone_island(contacts);
    FOR_EACH(t, 0, MODEL.tree_count) set_label(t, NONE);
    FOR_EACH(list, 0, MEMBER_KINDS * MODEL.tree_count + 1) set_start(list, 0);
    end_phase();

    mark_trees_with_rows(contacts);

    int islands = 0;
    FOR_EACH(once, 0, 1) {
        unite_trees(contacts);
        if (MODEL.nv <= MAX_JOINED_DOFS) unite_trees_without_contacts(contacts);
        islands = number_islands();
        rank_members(islands, contacts);
    }
    islands = int(end_phase_sum(float(islands)));
    store_members(contacts);
    return islands;
}

FN bool has_tree_without_rows(int islands) {
    if (MODEL.tree_count == 1) return islands == 0;
    bool is_free = false;
    FOR_EACH(t, 0, MODEL.tree_count) is_free = is_free || label_of(t) == NONE;
    return end_phase_any(is_free);
}

#endif

// Counts the keys in an interval by walking a search tree. Every lane takes its own path, with its own stack.
#ifndef TRINE_TESTS_COMPUTE_KERNELS_TREE_SEARCH_H
#define TRINE_TESTS_COMPUTE_KERNELS_TREE_SEARCH_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
CONST int QUERIES_PER_TEAM = 100;

struct TreeNode {
    float key;
    int left, right;  // -1 for none
};
DECLARE_PTR(TreeNode, 4)

struct TreeSearchArgs {
    CONST_PTR(TreeNode) nodes;
    CONST_PTR(vec2) intervals;
    PTR(int) counts;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(TreeSearchArgs)

CONST int MAX_DEPTH = 48;

FN int count_keys(vec2 interval) {
    int stack[MAX_DEPTH];
    stack[0] = 0;
    int depth = 1;
    int count = 0;
    while (depth > 0) {
        TreeNode node = args.nodes.at[stack[--depth]];
        if (node.key >= interval.x && node.key <= interval.y) ++count;
        if (node.left >= 0 && node.key >= interval.x) stack[depth++] = node.left;
        if (node.right >= 0 && node.key <= interval.y) stack[depth++] = node.right;
    }
    return count;
}

FN void run() {
    int first = team() * QUERIES_PER_TEAM;
    FOR_LANES(i, first, first + QUERIES_PER_TEAM) args.counts.at[i] = count_keys(args.intervals.at[i]);
}
#endif
#endif

// The broad phase among many small bodies, in linear time: a spatial hash of cubic cells. A cell is as wide as the
// largest member, so a member can touch only those in the 27 cells around its own.
//
// Atomics put a bucket's members in any order. Each member sorts the neighbours that it finds, so the result repeats.
#ifndef TRINE_PHYSICS_COLLISION_GRID_H
#define TRINE_PHYSICS_COLLISION_GRID_H

#include "compute/kernels/hash.h"
#include "physics/collision/broad_phase.h"
#include "physics/step/arena.h"

#define SPHERE(member) STORED(spheres, MODEL.grid.member_count, member)
#define NEIGHBOURS(i) STORED(neighbours, args.workspace.max_neighbours, i)
#define NEXT_MEMBER(i) STORED(next_members, MODEL.grid.member_count, i)

struct Cell {
    int x, y, z;
};

FN Cell cell_of(vec4 sphere) {
    const float farthest = 1e9f;
    vec3 at = clamp(PER_WORLD(grid_scales, 0) * vec3(sphere), vec3(-farthest), vec3(farthest));
    Cell cell = {int(floor(at.x)), int(floor(at.y)), int(floor(at.z))};
    return cell;
}

// Cells along x have consecutive buckets, which share a cache line.
FN int bucket_of(Cell cell) {
    return int((uint(cell.x) + pcg_hash(uint(cell.y) * 73856093u + uint(cell.z))) & uint(MODEL.grid.bucket_count - 1));
}

// Inserts a pair into the sorted neighbours from `first` to `end`. If there is no room, the last one drops out.
FN void insert_neighbour(int member, int other, int first, int end) {
    int room = args.workspace.max_neighbours;
    int place = min(end, room);
    for (; place > first && NEIGHBOURS(place - 1).b > other; --place) {
        if (place < room) NEIGHBOURS(place) = NEIGHBOURS(place - 1);
    }
    Neighbours pair = {member, other};
    if (place < room) NEIGHBOURS(place) = pair;
}

// Counts the earlier members that may touch this one and whose spheres meet its sphere, and lists them too unless
// `first` is NONE.
FN int visit_neighbours(int member, int first) {
    vec4 own = SPHERE(member);
    Cell home = cell_of(own);
    int count = 0;
    FOR_RANGE(around, 0, 27) {
        Cell cell = {home.x + around % 3 - 1, home.y + around / 3 % 3 - 1, home.z + around / 9 - 1};
        for (int other = BUCKET(bucket_of(cell)); other != NONE; other = NEXT_MEMBER(other)) {
            vec4 sphere = SPHERE(other);
            if (other >= member || !(length(vec3(sphere) - vec3(own)) <= sphere.w + own.w)) continue;
            Cell found = cell_of(sphere);  // two cells may share a bucket
            if (found.x != cell.x || found.y != cell.y || found.z != cell.z) continue;
            if (!may_touch(MODEL.grid_members.at[member], MODEL.grid_members.at[other])) continue;
            if (first != NONE) insert_neighbour(member, other, first, first + count);
            ++count;
        }
    }
    return count;
}

// Counts the near pairs of two members' shapes, and lists them too unless `first` is NONE.
FN int visit_shapes(Neighbours members, int first) {
    GridMember own = MODEL.grid_members.at[members.a], other = MODEL.grid_members.at[members.b];
    int count = 0;
    FOR_RANGE(i, 0, other.shape_count * own.shape_count) {
        int a = other.first_shape + i / own.shape_count, b = own.first_shape + i % own.shape_count;
        Surface one = SURFACE(a), two = SURFACE(b);
        if (!masks_match(one, two) || !bounds_overlap(a, b)) continue;
        bool ordered = SHAPE(a).kind <= SHAPE(b).kind;
        Pair pair = {ordered ? a : b, ordered ? b : a,
                     MODEL.grid.parameter_set_count * one.parameter_set + two.parameter_set,
                     MODEL.pair_count + own.first_shape * MODEL.shape_count + other.first_shape * own.shape_count + i};
        if (first != NONE && first + count < args.workspace.max_candidates) CANDIDATE(first + count) = pair;
        ++count;
    }
    return count;
}

// Each of these two lists takes one visit to count, and another to fill; the loop gives the visits one call site. Both
// functions fill their lists as far as there is room, and return how many items they found.

FN int list_neighbours() {
    FOR_EACH(i, 0, MODEL.grid.member_count) {
        int bound = MODEL.grid_members.at[i].bound;
        vec4 sphere = vec4(bound_pose(bound).pos, BOUND(bound).radius);
        SPHERE(i) = sphere;
        NEXT_MEMBER(i) = atomic_exchange(BUCKET(bucket_of(cell_of(sphere))), i);
    }
    end_phase();

    int list = open_list();
    FOR_EACH_IN_ORDER(i, MODEL.grid.member_count) {
        bool wanted = i >= MODEL.grid.first_moving && i < MODEL.grid.member_count;
        for (int visit = 0, first = NONE; visit < 2; ++visit) {
            int count = wanted ? visit_neighbours(i, first) : 0;
            if (visit == 0) first = append(count, list);
            wanted = count > 0 && first < args.workspace.max_neighbours;
        }
    }
    return close_list(list);
}

// Appends to CANDIDATE, which has `listed` items already.
FN int list_shapes_of_neighbours(int neighbours, int listed) {
    int list = open_list();
    FOR_EACH_IN_ORDER(i, neighbours) {
        bool wanted = i < neighbours;
        for (int visit = 0, first = NONE; visit < 2; ++visit) {
            int count = wanted ? visit_shapes(NEIGHBOURS(i), first) : 0;
            if (visit == 0) first = listed + append(count, list);
            wanted = count > 0 && first < args.workspace.max_candidates;
        }
    }
    return close_list(list);
}

#endif

// The broad phase among many small bodies, in time linear in their number: a hash of cubic cells, each
// as wide as the largest member, so that a member can touch only those in the 27 cells around its own.
//
// A bucket lists its members in whatever order they came. Each member sorts the pairs that it finds,
// so the result is always the same.

#define NEXT_MEMBER(i) STORED(next_members, MODEL.grid.member_count, i)

struct Cell {
    int x, y, z;
};

FN Cell cell_of(int member) {
    const float farthest = 1e9f;
    vec3 centre = vec3(load4(args.arena.bound_poses + 8 * MODEL.grid_members.at[member].bound));
    vec3 at = clamp(MODEL.grid.cells_per_metre * centre, vec3(-farthest), vec3(farthest));
    Cell cell = {int(floor(at.x)), int(floor(at.y)), int(floor(at.z))};
    return cell;
}

// Cells along x have consecutive buckets, which share a cache line.
FN int bucket_of(Cell cell) {
    return int((uint(cell.x) + scramble(uint(cell.y) * 73856093u + uint(cell.z))) & uint(MODEL.grid.bucket_count - 1));
}

// Into the sorted candidates from `first` to `end`. If there is no room, the last one drops out.
FN void insert_candidate(Pair pair, int first, int end) {
    int place = min(end, args.worlds.max_candidates);
    for (; place > first && CANDIDATE(place - 1).key > pair.key; --place) {
        if (place < args.worlds.max_candidates) CANDIDATE(place) = CANDIDATE(place - 1);
    }
    if (place < args.worlds.max_candidates) CANDIDATE(place) = pair;
}

// Adds the near pairs of two members' shapes to `count`, and lists them too unless `first` is NONE.
FN void pair_members(GridMember other, GridMember own, int first, REF(int) count) {
    for (int a = other.first_shape; a < other.first_shape + other.shape_count; ++a) {
        for (int i = 0; i < own.shape_count; ++i) {
            int b = own.first_shape + i;
            Surface one = SURFACE(a), two = SURFACE(b);
            if (!masks_match(one, two) || !bounds_overlap(a, b)) continue;
            bool ordered = SHAPE(a).kind <= SHAPE(b).kind;
            Pair pair = {ordered ? a : b, ordered ? b : a, MODEL.grid.finish_count * one.finish + two.finish,
                         MODEL.pair_count + own.first_shape * MODEL.shape_count + a * own.shape_count + i};
            if (first != NONE) insert_candidate(pair, first, first + count);
            ++count;
        }
    }
}

// Pairs a member with the earlier ones around it. Returns how many pairs of shapes are near.
FN int visit_neighbours(int member, int first) {
    GridMember own = MODEL.grid_members.at[member];
    Cell home = cell_of(member);
    int count = 0;
    for (int around = 0; around < 27; ++around) {
        Cell cell = {home.x + around % 3 - 1, home.y + around / 3 % 3 - 1, home.z + around / 9 - 1};
        for (int other = BUCKET(bucket_of(cell)); other != NONE; other = NEXT_MEMBER(other)) {
            if (other >= member) continue;
            Cell found = cell_of(other);
            GridMember neighbour = MODEL.grid_members.at[other];
            if (found.x != cell.x || found.y != cell.y || found.z != cell.z || !may_touch(neighbour, own)) continue;
            if (spheres_overlap(neighbour.bound, own.bound)) pair_members(neighbour, own, first, count);
        }
    }
    return count;
}

// Continues CANDIDATE from `listed`, as far as there is room. Returns how many were found.
FN int list_neighbours_in_grid(int listed) {
    FOR_EACH(i, 0, MODEL.grid.member_count) NEXT_MEMBER(i) = atomic_exchange(BUCKET(bucket_of(cell_of(i))), i);
    end_stage();

    int list = open_list();
    FOR_EACH_IN_ORDER(i, MODEL.grid.member_count) {
        // One visit counts, and another lists. They share a call so that it is compiled once.
        int first = NONE;
        bool wanted = i < MODEL.grid.member_count;
        for (int visit = 0; visit < 2; ++visit) {
            int count = wanted ? visit_neighbours(i, first) : 0;
            if (visit == 0) first = listed + append(count, list);
            wanted = count > 0 && first < args.worlds.max_candidates;
        }
    }
    return close_list(list);
}

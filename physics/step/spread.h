// Runs a world on many teams, with its arena in device memory. fused.h explains each name.
//
// Teams cannot wait for each other, so each stage is a launch. Every launch walks through the whole
// step, counts the stages as it goes, and enters only the loops of its own. What steers that walk,
// such as the number of contacts, is kept in `totals` by the stage that finds it.

CONST int NO_PLACE = 1 << 30;

int stage = 0;

FN int world() { return team() / args.spread.teams_per_world; }
FN int part() { return team() % args.spread.teams_per_world; }

#define ARENA(offset) args.spread.arenas.at[world() * args.arena.size + (offset)]
FN vec4 load4(int at) { return vec4(ARENA(at), ARENA(at + 1), ARENA(at + 2), ARENA(at + 3)); }
FN void store4(int at, vec4 v) { UNROLL for (int i = 0; i < 4; ++i) ARENA(at + i) = i < 3 ? vec3(v)[i] : v.w; }

// Teams take consecutive shares, in whole rounds of their lanes.
FN int share_start(int begin, int end, int share) {
    int lanes = args.spread.teams_per_world * LANES;
    return min(begin + share * LANES * ((end - begin + lanes - 1) / lanes), end);
}

#define FOR_EACH(i, begin, end)     \
    if (stage == args.spread.stage) \
        FOR_LANES(i, share_start(begin, end, part()), share_start(begin, end, part() + 1))

FN void end_stage() { ++stage; }

// A list takes two stages. In the first, each team counts its places; in the second it fills them.
FN bool counting() { return args.spread.stage == stage; }
FN bool filling() { return args.spread.stage == stage + 1; }

#define TALLY(share) args.spread.tallies.at[world() * args.spread.teams_per_world + (share)]
#define TOTAL(of_stage) args.spread.totals.at[world() * args.spread.stage_count + (of_stage)]

#define FOR_EACH_IN_ORDER(i, count)                                                                                \
    if (counting() || filling())                                                                                   \
        for (int i = share_start(0, count, part()) + lane(), i##_end = share_start(0, count, part() + 1) + lane(); \
             i < i##_end; i += LANES)

FN int sum_of_tallies(int shares) {
    int sum = 0;
    FOR_LANES(share, 0, shares) sum += TALLY(share);
    return warp_sum(sum);
}

FN int open_list() { return filling() ? sum_of_tallies(part()) : 0; }

FN int append(int places, REF(int) list) {
    int first = team_append(places, list);
    return counting() ? NO_PLACE : first;
}

FN int close_list(int list) {
    if (counting() && lane() == 0) TALLY(part()) = list;
    if (filling() && part() == 0) {
        int total = sum_of_tallies(args.spread.teams_per_world);
        if (lane() == 0) TOTAL(stage) = total;
    }
    stage += 2;
    return args.spread.stage >= stage ? TOTAL(stage - 2) : 0;
}

FN bool end_with_vote(bool vote) { return close_list(int(team_any(vote))) > 0; }

// The host counts the stages once, so no shortcut may be taken then.
FN bool end_with_hint(bool /*vote*/) {
    end_stage();
    return true;
}

FN void end_launch() {
    if (args.spread.stage == NONE && team() == 0 && lane() == 0) TALLY(0) = stage;
}

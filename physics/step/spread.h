// Runs a world on wide teams, with its arena in device memory. fused.h explains each name.
//
// A team that has a world to itself runs all stages in one launch. Several teams cannot wait for each
// other, so then each stage is a launch. Every launch walks through the whole step, counts the stages
// as it goes, and enters only the loops of its own. What steers that walk, such as the number of
// contacts, is kept in `totals` by the stage that finds it.
#ifndef TRINE_PHYSICS_STEP_SPREAD_H
#define TRINE_PHYSICS_STEP_SPREAD_H

CONST int NO_PLACE = 1 << 30;

int stage = 0;

FN bool alone() { return args.spread.teams_per_world == 1; }
FN int world() { return args.first_world + team() / args.spread.teams_per_world; }
FN int part() { return team() % args.spread.teams_per_world; }

#define ARENA(offset) args.spread.arenas.at[world() * args.arena.size + (offset)]
FN vec4 load4(int at) { return args.spread.arena_quads.at[(world() * args.arena.size + at) >> 2]; }
FN void store4(int at, vec4 v) { args.spread.arena_quads.at[(world() * args.arena.size + at) >> 2] = v; }

// Teams take consecutive shares, in whole rounds of their lanes.
FN int share_start(int begin, int end, int share) {
    int rounds = (end - begin + LANES - 1) / LANES;
    return min(begin + share * LANES * ((rounds + args.spread.teams_per_world - 1) / args.spread.teams_per_world), end);
}

FN bool in_stage() { return alone() || args.spread.stage == stage; }

#define FOR_EACH(i, begin, end) \
    if (in_stage())             \
        FOR_LANES(i, share_start(begin, end, part()), share_start(begin, end, part() + 1))

FN void end_stage() {
    if (alone()) team_sync();
    ++stage;
}

// Among several teams a list takes two stages. In the first, each counts its places; in the second it fills them.
FN bool counting() { return !alone() && args.spread.stage == stage; }
FN bool filling() { return !alone() && args.spread.stage == stage + 1; }

#define TALLY(share) args.spread.tallies.at[world() * args.spread.teams_per_world + (share)]
#define TOTAL(of_stage) args.spread.totals.at[world() * args.spread.stage_count + (of_stage)]

#define FOR_EACH_IN_ORDER(i, count)                                                                                \
    if (in_stage() || filling())                                                                                   \
        for (int i = share_start(0, count, part()) + lane(), i##_end = share_start(0, count, part() + 1) + lane(); \
             i < i##_end; i += LANES)

FN int open_list() {
    if (!filling()) return 0;
    int own = 0, before = 0;
    FOR_LANES(share, 0, part()) own += TALLY(share);
    team_append(own, before);
    return before;
}

FN int append(int places, REF(int) list) {
    int first = team_append(places, list);
    return counting() ? NO_PLACE : first;
}

FN int close_list(int list) {
    bool last = part() + 1 == args.spread.teams_per_world;
    if (counting() && lane() == 0) TALLY(part()) = list;
    if (filling() && lane() == 0 && last) TOTAL(stage) = list;
    ++stage;
    end_stage();
    if (alone()) return list;
    return args.spread.stage >= stage ? TOTAL(stage - 2) : 0;
}

// A list with a place for each vote. Only the first of its two stages has the votes to count.
FN bool end_with_vote(bool vote) {
    int list = open_list();
    if (in_stage()) team_append(int(vote), list);
    return close_list(filling() ? list + TALLY(part()) : list) > 0;
}

// The host counts the stages once, so no shortcut may be taken.
FN bool end_with_hint(bool /*vote*/) {
    end_stage();
    return true;
}

FN void end_launch() {
    if (args.spread.stage == NONE && team() == 0 && lane() == 0) TALLY(0) = stage;
}

#endif

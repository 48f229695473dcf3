// The parallel primitives of the kernels whose arenas are in device memory, such as step_spread and step_newton_spread,
// in which a world runs on wide teams (whole GPU blocks). fused.h explains each name.
//
// If a world has one team, a launch runs all its phases. Several teams cannot wait for each other, so then each phase
// is a launch of its own. Every such launch runs the whole step's control flow, counting the phases, and enters only
// the loops of phase args.spread.phase. Control flow depends on the state only through list lengths, such as the number
// of contacts, and votes. The launch that computes such a value stores it in `totals` for later launches.
#ifndef TRINE_PHYSICS_STEP_SPREAD_H
#define TRINE_PHYSICS_STEP_SPREAD_H

#include "physics/step/arguments.h"

CONST int NO_PLACE = 1 << 30;  // beyond every list's capacity

int phase = 0;  // the phase that this launch's control flow has reached

// In the mode `mujoco` the number of phases depends on the state, so a world has one team. So has it in the kernels
// that are not steps.
#if defined(NEWTON) || defined(ONE_TEAM)
FN int teams_per_world() { return 1; }
#else
FN int teams_per_world() { return args.spread.teams_per_world; }
#endif

FN bool has_one_team() { return teams_per_world() == 1; }
FN int world() { return args.first_world + team() / teams_per_world(); }
FN int team_in_world() { return team() % teams_per_world(); }

#define ARENA(offset) args.spread.arenas.at[world() * args.arena.size + (offset)]
FN vec4 load4(int at) { return args.spread.arena_quads.at[(world() * args.arena.size + at) >> 2]; }
FN void store4(int at, vec4 v) { args.spread.arena_quads.at[(world() * args.arena.size + at) >> 2] = v; }

// A loop's range is cut into one slice for each team, in multiples of LANES. Returns where a slice starts.
FN int slice_start(int begin, int end, int slice) {
    int rounds = (end - begin + LANES - 1) / LANES;
    return min(begin + slice * LANES * ((rounds + teams_per_world() - 1) / teams_per_world()), end);
}

FN bool in_phase() { return has_one_team() || args.spread.phase == phase; }

#define FOR_EACH(i, begin, end) \
    if (in_phase())             \
        FOR_LANES(i, slice_start(begin, end, team_in_world()), slice_start(begin, end, team_in_world() + 1))

FN void end_phase() {
    if (has_one_team()) team_sync();
    ++phase;
}

// With several teams a list takes two phases. In the first, each team counts its items into TALLY. In the second, it
// starts from the sum of the earlier teams' tallies, and fills its items in.
FN bool counting() { return !has_one_team() && args.spread.phase == phase; }
FN bool filling() { return !has_one_team() && args.spread.phase == phase + 1; }

#define TALLY(slice) args.spread.tallies.at[world() * teams_per_world() + (slice)]
#define TOTAL(of_phase) args.spread.totals.at[world() * args.spread.phase_count + (of_phase)]

#define FOR_EACH_IN_ORDER(i, count)                                             \
    if (in_phase() || filling())                                                \
        for (int i = slice_start(0, count, team_in_world()) + lane(),           \
                 i##_end = slice_start(0, count, team_in_world() + 1) + lane(); \
             i < i##_end; i += LANES)

FN int open_list() {
    if (!filling()) return 0;
    int own = 0, before = 0;
    FOR_LANES(slice, 0, team_in_world()) own += TALLY(slice);
    team_append(own, before);
    return before;
}

FN int append(int places, REF(int) list) {
    int first = team_append(places, list);
    return counting() ? NO_PLACE : first;
}

FN int close_list(int list) {
    bool last = team_in_world() + 1 == teams_per_world();
    if (counting() && lane() == 0) TALLY(team_in_world()) = list;
    if (filling() && lane() == 0 && last) TOTAL(phase) = list;
    ++phase;
    end_phase();
    if (has_one_team()) return list;
    return args.spread.phase >= phase ? TOTAL(phase - 2) : 0;
}

// Counts the votes as the length of a list. The loop that voted runs only in the first of the list's two phases.
FN bool end_phase_any(bool vote) {
    int list = open_list();
    if (in_phase()) team_append(int(vote), list);
    return close_list(filling() ? list + TALLY(team_in_world()) : list) > 0;
}

// It needs a world of one team.
FN float end_phase_sum(float part) {
    end_phase();
    return team_sum(part);
}

// The host counts a step's phases once, beforehand, so none may be skipped.
FN bool end_phase_maybe_any(bool /*vote*/) {
    end_phase();
    return true;
}

// Whether control flow has passed the phase that this launch runs. Walking through later phases would only miss the
// instruction cache.
FN bool is_launch_done() { return !has_one_team() && args.spread.phase != NONE && phase > args.spread.phase; }

// Reports the number of phases, if the host has launched the kernel to count them.
FN void end_launch() {
    if (args.spread.phase == NONE && team() == 0 && lane() == 0) TALLY(0) = phase;
}

#endif

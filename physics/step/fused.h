// The parallel primitives of step_fused, step_basic and step_newton: a world runs on one team (a GPU warp, or a CPU
// thread), and its arena is in shared memory. A team's lanes are the warp's threads; a CPU thread is one lane.
// spread.h defines the same names for big worlds.
#ifndef TRINE_PHYSICS_STEP_FUSED_H
#define TRINE_PHYSICS_STEP_FUSED_H

#include "physics/step/arguments.h"

#define ARENA(offset) SCRATCH(offset)
FN vec4 load4(int at) { return scratch_load4(at); }
FN void store4(int at, vec4 v) { scratch_store4(at, v); }

FN int world() { return args.first_world + team(); }

// A phase is any number of FOR_EACH loops, whose iterations must all be independent, and then end_phase(), a barrier.
// Code outside those loops runs on every lane, so a single write goes in a loop of one iteration.
#define FOR_EACH FOR_LANES
FN void end_phase() { team_sync(); }

// A phase may instead build a list, in the order of i, by stream compaction:
//
//     int list = open_list();
//     FOR_EACH_IN_ORDER(i, count) { int first = append(i < count ? items : 0, list); ... }
//     int length = close_list(list);
//
// append is a prefix sum over the team, so every lane makes every trip, even with i >= count, and calls it once. It
// reserves `places` elements and returns the first. The body fills those that are within the list's capacity.
#define FOR_EACH_IN_ORDER FOR_ROUNDS
FN int open_list() { return 0; }
FN int append(int places, REF(int) list) { return team_append(places, list); }

// Ends the phase, and returns the list's length, which may exceed its capacity.
FN int close_list(int list) {
    team_sync();
    return list;
}

// Ends the phase, and returns whether any lane's vote is true.
FN bool end_phase_any(bool vote) {
    team_sync();
    return team_any(vote);
}

// Ends the phase, and returns the sum of all lanes' parts.
FN float end_phase_sum(float part) {
    team_sync();
    return team_sum(part);
}

// A conservative end_phase_any, for skipping work: it may return true although every vote is false.
FN bool end_phase_maybe_any(bool vote) { return end_phase_any(vote); }

// Whether the rest of the step can be skipped; and the last call of a launch. Only spread.h needs them.
FN bool is_launch_done() { return false; }
FN void end_launch() {}

#endif

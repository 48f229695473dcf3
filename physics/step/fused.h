// Runs a world on one team, with its arena in shared memory. spread.h is the other way to run one.
#ifndef TRINE_PHYSICS_STEP_FUSED_H
#define TRINE_PHYSICS_STEP_FUSED_H

#define ARENA(offset) SCRATCH(offset)
FN vec4 load4(int at) { return scratch_load4(at); }
FN void store4(int at, vec4 v) { scratch_store4(at, v); }

FN int world() { return args.first_world + team(); }

// A stage is any number of these loops, whose iterations must all be independent, and then end_stage.
#define FOR_EACH FOR_LANES
FN void end_stage() { team_sync(); }

// Or a stage builds a list, in the order of i. Every lane makes every trip, so the body must test i < count,
// and call append once. That gives the first of `places` places, which the body fills if they are in bounds.
#define FOR_EACH_IN_ORDER FOR_ROUNDS
FN int open_list() { return 0; }
FN int append(int places, REF(int) list) { return team_append(places, list); }

// Ends the stage, and returns the list's length.
FN int close_list(int list) {
    team_sync();
    return list;
}

// Ends a stage whose loops have voted.
FN bool end_with_vote(bool vote) {
    team_sync();
    return team_any(vote);
}

// The same, for a shortcut: the answer may be true although nobody voted so.
FN bool end_with_hint(bool vote) { return end_with_vote(vote); }

FN void end_launch() {}

#endif

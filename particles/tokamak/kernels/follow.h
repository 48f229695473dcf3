// Integrates guiding-centre orbits by RK4, one for each lane. It records their paths, their punctures of the plane
// phi = 0 (the Poincare section), and where they hit the wall.
#ifndef TRINE_PARTICLES_TOKAMAK_KERNELS_FOLLOW_H
#define TRINE_PARTICLES_TOKAMAK_KERNELS_FOLLOW_H

#include "particles/tokamak/kernels/magnetic_field.h"

BEGIN_KERNEL_TYPES
CONST int ORBITS_PER_TEAM = 32;

struct ALIGNED Waypoint {
    vec4 state;
    int turns;       // to add to the state's phi
    int step;        // the time, in whole steps
    float fraction;  // and a part of one
    int unused;
};
DECLARE_PTR(Waypoint, 16)

struct ALIGNED OrbitProgress {
    Waypoint now;
    float moment;
    int lost, waypoints, punctures;
};
DECLARE_PTR(OrbitProgress, 16)

struct FollowArgs {
    MagneticField field;
    PTR(OrbitProgress) tracks;
    PTR(Waypoint) paths;
    PTR(Waypoint) punctures;
    CONST_PTR(vec2) wall;        // the first corner comes again at the end
    CONST_PTR(float) clearance;  // [cell of the field's grid]: a lower bound on its distance to the wall
    float dt;
    int count, wall_edges, last_step, every;
    int max_waypoints, max_punctures;  // of each orbit
    int unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(FollowArgs)

#include "particles/tokamak/kernels/guiding_centre.h"

CONST float MISSED = 2.0f;  // in place of a fraction of the step: the wall was not hit

// One step of an orbit, for cubic Hermite interpolation. The slopes are rates times dt.
struct StepCurve {
    vec4 start, change, first_slope, last_slope;
    bool on_grid;
};

FN StepCurve take_step(vec4 start, float mu) {
    vec4 none = vec4(0.0f, 0.0f, 0.0f, 0.0f), state = start;
    StepCurve curve = {start, none, none, none, true};
    NO_UNROLL for (int stage = 0; stage < RK4_STAGES; ++stage) {
        GridCell cell = cell_of(args.field.grid, state.x, state.y);
        // Off the grid, the last rate will do to find the wall.
        if (cell.inside == 0.0f) curve.on_grid = false;
        if (curve.on_grid)
            curve.last_slope = args.dt * motion_in(args.field, field_in(args.field, cell, state.x), state.w, mu).rate;
        if (stage == 0) curve.first_slope = curve.last_slope;
        curve.change = curve.change + rk4_weight(stage) * curve.last_slope;
        state = start + rk4_next_offset(stage) * curve.last_slope;
    }
    return curve;
}

// The mean slope of Hermite's cubic, from the start to the fraction t of the step.
FN vec4 secant(StepCurve curve, float t) {
    float rest = 1.0f - t;
    return (t * (3.0f - 2.0f * t)) * curve.change + (rest * rest) * curve.first_slope + (-t * rest) * curve.last_slope;
}

FN vec4 curve_at(StepCurve curve, float t) { return curve.start + t * secant(curve, t); }

// The fraction of a chord at which it first cuts the wall, if that is less than `first`.
FN float chord_crossing(vec4 start, vec4 chord, float first) {
    GridCell cell = cell_of(args.field.grid, start.x, start.y);
    if (cell.inside == 0.0f) return 0.0f;
    float dx = chord.x, dz = chord.y;
    if (sqrt(dx * dx + dz * dz) < args.clearance.at[cell.index]) return first;

    // Each corner's side of the chord is found once, so that no chord slips between two edges.
    vec2 from = args.wall.at[0];
    float from_side = dx * (from.y - start.y) - dz * (from.x - start.x);
    for (int edge = 0; edge < args.wall_edges; ++edge) {
        vec2 to = args.wall.at[edge + 1];
        float to_side = dx * (to.y - start.y) - dz * (to.x - start.x);
        if ((from_side < 0.0f) != (to_side < 0.0f)) {
            float t =
                ((from.x - start.x) * (to.y - from.y) - (from.y - start.y) * (to.x - from.x)) / (to_side - from_side);
            if (t >= 0.0f && t <= 1.0f) first = min(first, t);
        }
        from = to;
        from_side = to_side;
    }
    return first;
}

// The fraction of the step at which the ion is lost. The whole chord tells whether it is, and a secant refines where.
FN float wall_crossing(StepCurve curve) {
    float t = chord_crossing(curve.start, curve.change, curve.on_grid ? MISSED : 1.0f);
    return t < 1.0f ? chord_crossing(curve.start, secant(curve, t), 1.0f) : t;
}

// The fraction of the step at which phi has a value, by bisection.
FN float plane_crossing(StepCurve curve, float phi) {
    float low = 0.0f, high = 1.0f;
    NO_UNROLL for (int halving = 0; halving < 22; ++halving) {
        float middle = 0.5f * (low + high);
        bool before = (curve_at(curve, middle).z < phi) == (curve.change.z > 0.0f);
        low = before ? middle : low;
        high = before ? high : middle;
    }
    return 0.5f * (low + high);
}

FN void advance(int orbit, REF(OrbitProgress) track) {
    StepCurve curve = take_step(track.now.state, track.moment);
    float reached = wall_crossing(curve);
    track.lost = int(reached < MISSED);
    vec4 end = track.lost != 0 ? curve_at(curve, reached) : curve.start + curve.change;

    // Between steps phi is kept within half a turn of 0, which is where float32 is finest.
    if ((curve.start.z < 0.0f) != (end.z < 0.0f) && curve.start.z != 0.0f && track.punctures < args.max_punctures) {
        float t = plane_crossing(curve, 0.0f);
        Waypoint puncture = {curve_at(curve, t), track.now.turns, track.now.step, t, 0};
        args.punctures.at[orbit * args.max_punctures + track.punctures] = puncture;
        ++track.punctures;
    }
    float turns = floor(end.z + 0.5f);
    track.now.state = vec4(end.x, end.y, end.z - turns, end.w);
    track.now.turns += int(turns);
    track.now.step += 1 - track.lost;
    track.now.fraction = track.lost != 0 ? reached : 0.0f;
}

FN void run() {
    int first = team() * ORBITS_PER_TEAM;
    for (int orbit = first + lane(); orbit < min(first + ORBITS_PER_TEAM, args.count); orbit += LANES) {
        OrbitProgress track = args.tracks.at[orbit];
        while (track.lost == 0 && track.now.step < args.last_step) {
            if (track.now.step % args.every == 0) {
                args.paths.at[orbit * args.max_waypoints + track.waypoints] = track.now;
                ++track.waypoints;
            }
            advance(orbit, track);
        }
        args.tracks.at[orbit] = track;
    }
}
#endif
#endif

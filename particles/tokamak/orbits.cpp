#include "particles/tokamak/orbits.h"

#include <algorithm>
#include <cmath>

TRINE_DECLARE_KERNEL(follow, FollowArgs)

namespace trine::tokamak {
namespace {

using kernel::OrbitProgress, kernel::vec2, kernel::Waypoint;

/// Bounds a launch's work, for the sake of a display's watchdog and of Ctrl-C.
int steps_per_launch(int orbits) { return std::clamp((1 << 22) / orbits, 1, 1024); }

std::vector<vec2> closed_wall(const Equilibrium& equilibrium) {
    std::vector<vec2> wall;
    for (const PoloidalPoint corner : equilibrium.wall) wall.push_back(from_axis(equilibrium, corner));
    wall.push_back(wall.front());
    return wall;
}

float distance_to_wall(std::span<const vec2> wall, vec2 point) {
    float least = INFINITY;
    for (std::size_t i = 1; i < wall.size(); ++i) {
        const float edge_x = wall[i].x - wall[i - 1].x, edge_z = wall[i].y - wall[i - 1].y;
        const float x = point.x - wall[i - 1].x, z = point.y - wall[i - 1].y;
        const float length = edge_x * edge_x + edge_z * edge_z;
        const float t = length > 0 ? std::clamp((x * edge_x + z * edge_z) / length, 0.0F, 1.0F) : 0;
        least = std::min(least, (x - t * edge_x) * (x - t * edge_x) + (z - t * edge_z) * (z - t * edge_z));
    }
    return std::sqrt(least);
}

std::vector<float> clearances(std::span<const vec2> wall, const kernel::PlaneGrid& grid) {
    const float width = 1 / grid.cells_per_length.x, height = 1 / grid.cells_per_length.y;
    std::vector<float> clearance(std::size_t(grid.columns) * grid.rows);
#pragma omp parallel for
    for (int row = 0; row < grid.rows; ++row) {
        for (int column = 0; column < grid.columns; ++column) {
            const vec2 centre(grid.corner.x + (column + 0.5F) * width, grid.corner.y + (row + 0.5F) * height);
            clearance[row * grid.columns + column] = distance_to_wall(wall, centre) - std::hypot(width, height) / 2;
        }
    }
    return clearance;
}

std::vector<OrbitProgress> starting_tracks(const Deck& deck) {
    std::vector<OrbitProgress> tracks;
    for (const OrbitStart& start : deck.orbits) {
        const double across = start.speed * start.speed * (1 - start.pitch * start.pitch);
        const kernel::vec4 state = to_state(deck.equilibrium(), start.at, start.phi, start.speed * start.pitch);
        tracks.push_back({.now = {.state = state, .turns = int(std::lround(start.phi / full_turn - state.z))},
                          .moment = float(across / (2 * deck.equilibrium().field_strength(start.at)))});
    }
    return tracks;
}

Orbit to_orbit(const Deck& deck, const OrbitProgress& track, const Waypoint* path, const Waypoint* punctures) {
    const auto convert = [&](const Waypoint& from) {
        OrbitPoint point = from_state(deck, from.state, track.moment, (from.step + double(from.fraction)) * deck.dt);
        point.phi += full_turn * from.turns;
        return point;
    };
    Orbit orbit{.lost = track.lost != 0};
    std::transform(path, path + track.waypoints, std::back_inserter(orbit.path), convert);
    orbit.path.push_back(convert(track.now));
    std::transform(punctures, punctures + track.punctures, std::back_inserter(orbit.punctures), convert);
    return orbit;
}

}  // namespace

OrbitFollower::OrbitFollower(const Deck& deck, Queue& queue) : deck_(deck), queue_(queue), field_(deck, queue) {
    if (deck.orbits.empty()) throw input_error("{} has no [orbits] to follow", deck.source);
    const std::vector<vec2> corners = closed_wall(deck.equilibrium());
    const int count = int(deck.orbits.size()), steps = int(deck.steps);
    const int every = deck.every > 0 ? int(deck.every) : std::max(steps, 1), max_waypoints = steps / every + 1;
    args_ = {.field = field_.view(),
             .tracks = (tracks_ = queue.upload(starting_tracks(deck))).ptr(),
             .paths = (paths_ = {queue.device(), std::size_t(count) * max_waypoints}).ptr(),
             .punctures = (punctures_ = {queue.device(), std::size_t(count) * deck.punctures}).ptr(),
             .wall = (wall_ = queue.upload(corners)).ptr(),
             .clearance = (clearance_ = queue.upload(clearances(corners, field_.view().grid))).ptr(),
             .dt = float(deck.dt),
             .count = count,
             .wall_edges = int(corners.size()) - 1,
             .every = every,
             .max_waypoints = max_waypoints,
             .max_punctures = deck.punctures};
    queue.zero(paths_);
    queue.zero(punctures_);
}

void OrbitFollower::step(int count) {
    for (int left = std::min(count, int(deck_.steps) - steps()); left > 0; left -= steps_per_launch(args_.count)) {
        args_.last_step += std::min(left, steps_per_launch(args_.count));
        queue_.run("follow", kernel::follow, {(args_.count - 1) / kernel::ORBITS_PER_TEAM + 1}, args_);
        queue_.finish();
    }
}

void OrbitFollower::serialise(Archive& archive) {
    archive.serialise("step", args_.last_step);
    archive.serialise_as<std::uint32_t>("tracks", tracks_, tracks_.size());
    archive.serialise_as<std::uint32_t>("paths", paths_, paths_.size());
    archive.serialise_as<std::uint32_t>("punctures", punctures_, punctures_.size());
}

std::vector<Orbit> OrbitFollower::orbits() const {
    const std::vector<Waypoint> paths = queue_.download(paths_), punctures = queue_.download(punctures_);
    std::vector<Orbit> found;
    for (const OrbitProgress& track : queue_.download(tracks_)) {
        const std::size_t i = found.size();
        found.push_back(
            to_orbit(deck_, track, paths.data() + i * args_.max_waypoints, punctures.data() + i * deck_.punctures));
    }
    return found;
}

std::vector<Orbit> follow_orbits(const Deck& deck, Queue& queue, const std::function<bool(std::int64_t)>& go_on) {
    OrbitFollower follower(deck, queue);
    while (follower.steps() < deck.steps) {
        follower.step(steps_per_launch(int(deck.orbits.size())));
        if (go_on && !go_on(follower.steps())) break;
    }
    return follower.orbits();
}

}  // namespace trine::tokamak

#include "particles/tokamak/orbits.h"

#include <algorithm>
#include <cmath>

#include "particles/tokamak/device_field.h"
#include "particles/tokamak/kernels/follow.h"

TRINE_DECLARE_KERNEL(follow, FollowArgs)

namespace trine::tokamak {
namespace {

using kernel::Track, kernel::vec2, kernel::Waypoint;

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

std::vector<Track> starting_tracks(const Deck& deck) {
    std::vector<Track> tracks;
    for (const OrbitStart& start : deck.orbits) {
        const double across = start.speed * start.speed * (1 - start.pitch * start.pitch);
        const kernel::vec4 state = to_state(deck.equilibrium(), start.at, start.phi, start.speed * start.pitch);
        tracks.push_back({.now = {.state = state, .turns = int(std::lround(start.phi / full_turn - state.z))},
                          .moment = float(across / (2 * deck.equilibrium().field_strength(start.at)))});
    }
    return tracks;
}

Orbit to_orbit(const Deck& deck, const Track& track, const Waypoint* path, const Waypoint* punctures) {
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

std::vector<Orbit> follow_orbits(const Deck& deck, Queue& queue, const std::function<bool(std::int64_t)>& go_on) {
    if (deck.orbits.empty()) throw input_error("{} has no [orbits] to follow", deck.source);
    const DeviceField field(deck, queue);
    const std::vector<vec2> corners = closed_wall(deck.equilibrium());
    const Buffer<vec2> wall = queue.upload(corners);
    const Buffer<float> clearance = queue.upload(clearances(corners, field.view().grid));

    const int count = int(deck.orbits.size()), steps = int(deck.steps);
    const int every = deck.every > 0 ? int(deck.every) : std::max(steps, 1), most_waypoints = steps / every + 1;
    const Buffer<Track> tracks = queue.upload(starting_tracks(deck));
    const Buffer<Waypoint> paths(queue.device(), std::size_t(count) * most_waypoints);
    const Buffer<Waypoint> punctures(queue.device(), std::size_t(count) * deck.punctures);
    kernel::FollowArgs args{.field = field.view(),
                            .tracks = tracks.ptr(),
                            .paths = paths.ptr(),
                            .punctures = punctures.ptr(),
                            .wall = wall.ptr(),
                            .clearance = clearance.ptr(),
                            .dt = float(deck.dt),
                            .count = count,
                            .wall_edges = int(corners.size()) - 1,
                            .every = every,
                            .most_waypoints = most_waypoints,
                            .most_punctures = deck.punctures};
    while (args.last_step < steps) {
        args.last_step = std::min(args.last_step + steps_per_launch(count), steps);
        queue.run("follow", kernel::follow, {(count - 1) / kernel::ORBITS_PER_TEAM + 1}, args);
        queue.finish();
        if (go_on && !go_on(args.last_step)) break;
    }

    const std::vector<Waypoint> all_paths = queue.download(paths), all_punctures = queue.download(punctures);
    std::vector<Orbit> orbits;
    for (const Track& track : queue.download(tracks)) {
        const std::size_t i = orbits.size();
        orbits.push_back(
            to_orbit(deck, track, all_paths.data() + i * most_waypoints, all_punctures.data() + i * deck.punctures));
    }
    return orbits;
}

}  // namespace trine::tokamak

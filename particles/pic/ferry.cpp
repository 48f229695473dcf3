#include "particles/pic/ferry.h"

#include <climits>

TRINE_DECLARE_KERNEL(ferry32, FerryArgs)
TRINE_DECLARE_KERNEL(ferry64, FerryArgs)

namespace trine::particles {
namespace {

constexpr int fewest_seats = 16, most_seats = INT_MAX / kernel::PASSENGER_VALUES / 2;

template <class T>
void append(Queue& queue, std::vector<T>& to, const Buffer<T>& from, std::size_t count) {
    to.resize(to.size() + count);
    queue.download(std::span(to).last(count), from);
}

}  // namespace

Ferry::Ferry(Queue& queue, const Mesh& mesh, const Domain& domain)
    : queue_(queue),
      mesh_(mesh),
      domain_(domain),
      value_words_(kernel::PASSENGER_VALUES * mesh.real_bytes() / sizeof(kernel::real)),
      wanted_(queue.device(), 1) {
    make_seats(fewest_seats);
}

void Ferry::make_seats(int count) {
    if (count <= seats_) return;
    if (count > most_seats) throw make_error("over {} particles have crossed between two slabs in a step", most_seats);
    seats_ = 2 * count;
    labels_ = {queue_.device(), std::size_t(seats_) * kernel::PASSENGER_LABELS};
    values_ = {queue_.device(), seats_ * value_words_};
}

std::int64_t Ferry::cross(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts) {
    coming_.labels.clear();
    coming_.values.clear();
    for (const Side side : sides) {
        going_.labels.clear();
        going_.values.clear();
        const int to = domain_.neighbour(side), from = domain_.neighbour(Side(1 - side));
        if (to != Ranks::nobody) embark(particles, counts, side);
        domain_.ranks().pass(to, going_.labels, from, coming_.labels);
        domain_.ranks().pass(to, going_.values, from, coming_.values);
    }
    return coming_.count();
}

// A particle moves less than a cell in a step. So those that leave were in the slab's outermost layer of tiles.
void Ferry::embark(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts, Side side) {
    const int axis = domain_.axis(), cells = mesh_.grid.cells[axis];
    const int outermost = int(side == lower_side ? domain_.cells().first : domain_.cells().end() - 1);
    const int layer_tiles = mesh_.tiles() / mesh_.tiling.tiles[axis];
    const kernel::TileLists lists = particles.lists();
    for (bool more = true; more;) {
        queue_.zero(wanted_);
        launch("embark", layer_tiles * lists.slices,
               {.set = lists.sets[1],
                .begins = lists.begins[1],
                .counts = counts,
                .stage = kernel::EMBARK,
                .seats = seats_,
                .first = (outermost >> TILE_SIDE_BITS(mesh_.dimensions())) * layer_tiles,
                .slices = lists.slices,
                .foreign_cell = (outermost + (side == lower_side ? cells - 1 : 1)) % cells});
        int wanted = 0;
        queue_.download({&wanted, 1}, wanted_);
        const std::size_t seated = std::min(wanted, seats_);
        append(queue_, going_.labels, labels_, seated * kernel::PASSENGER_LABELS);
        append(queue_, going_.values, values_, seated * value_words_);
        more = wanted > seats_;
        make_seats(wanted);
    }
}

void Ferry::unload(const ParticleSet& set, std::int64_t first) {
    const int count = coming_.count();
    if (count == 0) return;
    make_seats(count);
    queue_.upload(labels_, coming_.labels);
    queue_.upload(values_, coming_.values);
    launch("disembark", (count - 1) / kernel::PASSENGERS_PER_TEAM + 1,
           {.set = set.arrays(), .stage = kernel::DISEMBARK, .seats = count, .first = int(first), .slices = 1});
}

void Ferry::launch(const char* name, int teams, kernel::FerryArgs args) {
    args.labels = labels_.ptr();
    args.values = values_.ptr();
    args.wanted = wanted_.ptr();
    args.tiling = mesh_.tiling;
    queue_.run(name, mesh_.float64 ? kernel::ferry64 : kernel::ferry32, {teams}, args);
}

}  // namespace trine::particles

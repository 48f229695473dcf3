#include "particles/pic/particle_exchange.h"

#include <climits>

#include "foundation/assert.h"
#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(particle_exchange32, ParticleExchangeArgs)
TRINE_DECLARE_KERNEL(particle_exchange64, ParticleExchangeArgs)

namespace trine::particles {
namespace {

constexpr int initial_records = 16;

template <class T>
void append(Queue& queue, std::vector<T>& to, const Buffer<T>& from, std::size_t count) {
    to.resize(to.size() + count);
    queue.download(std::span(to).last(count), from);
}

}  // namespace

ParticleExchange::ParticleExchange(Queue& queue, const Mesh& mesh, const Domain& domain)
    : queue_(queue),
      mesh_(mesh),
      domain_(domain),
      size_(mesh),
      real_words_(size_.reals * mesh.real_bytes() / sizeof(kernel::real)),
      outgoing_count_(queue.device(), 1) {
    TRINE_ASSERT(domain.has_slabs());
    reserve(initial_records);
}

void ParticleExchange::reserve(int records) {
    if (records <= capacity_) return;
    const int limit = INT_MAX / std::max(size_.integers, size_.reals) / 2;  // the kernel indexes with an int
    if (records > limit) throw make_error("over {} particles have crossed between two slabs in a step", limit);
    capacity_ = 2 * records;
    integers_ = {queue_.device(), std::size_t(capacity_) * size_.integers};
    reals_ = {queue_.device(), capacity_ * real_words_};
}

std::int64_t ParticleExchange::exchange(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts) {
    received_.clear();
    for (const Side side : sides) {
        sent_.clear();
        const int to = domain_.neighbour(side), from = domain_.neighbour(Side(1 - side));
        if (to != Ranks::no_rank) pack(particles, counts, side);
        domain_.ranks().pass(to, sent_.integers, from, received_.integers);
        domain_.ranks().pass(to, sent_.reals, from, received_.reals);
    }
    TRINE_ASSERT(received_.reals.size() == received_count() * real_words_);
    return received_count();
}

// A particle moves less than a cell in a step, so only the slab's outermost layer of tiles can hold outgoing ones.
void ParticleExchange::pack(const TiledParticles& particles, kernel::Ptr<kernel::uint> counts, Side side) {
    const int axis = domain_.axis(), cells = mesh_.grid.cells[axis];
    const int outermost = int(side == lower_side ? domain_.cells().first : domain_.cells().end() - 1);
    const int layer_tiles = mesh_.tiles() / mesh_.tiling.tiles[axis];
    const kernel::TileBins bins = particles.bins();
    for (bool more = true; more;) {
        queue_.zero(outgoing_count_);
        launch("pack particles", layer_tiles * bins.teams_per_tile,
               {.set = bins.sets[1],
                .offsets = bins.offsets[1],
                .counts = counts,
                .stage = kernel::PACK_PARTICLES,
                .records = capacity_,
                .first = (outermost >> TILE_SIDE_BITS(mesh_.dimensions())) * layer_tiles,
                .teams_per_tile = bins.teams_per_tile,
                .ghost_cell = (outermost + (side == lower_side ? cells - 1 : 1)) % cells});
        int outgoing = 0;
        queue_.download({&outgoing, 1}, outgoing_count_);
        const std::size_t packed = std::min(outgoing, capacity_);
        append(queue_, sent_.integers, integers_, packed * size_.integers);
        append(queue_, sent_.reals, reals_, packed * real_words_);
        more = outgoing > capacity_;
        reserve(outgoing);
    }
}

void ParticleExchange::unpack(const ParticleSet& set, std::int64_t first) {
    const int count = received_count();
    if (count == 0) return;
    TRINE_ASSERT(std::size_t(first + count) <= set.capacity());
    reserve(count);
    queue_.upload(integers_, received_.integers);
    queue_.upload(reals_, received_.reals);
    launch("unpack particles", divide_up(count, kernel::UNPACKED_PER_TEAM),
           {.set = set.pointers(), .stage = kernel::UNPACK_PARTICLES, .records = count, .first = int(first)});
}

void ParticleExchange::launch(const char* name, int teams, kernel::ParticleExchangeArgs args) {
    args.integers = integers_.ptr();
    args.reals = reals_.ptr();
    args.outgoing = outgoing_count_.ptr();
    args.tiling = mesh_.tiling;
    args.integers_each = size_.integers;
    args.reals_each = size_.reals;
    queue_.run(name, mesh_.float64 ? kernel::particle_exchange64 : kernel::particle_exchange32, {teams}, args);
}

}  // namespace trine::particles

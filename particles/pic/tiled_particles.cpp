#include "particles/pic/tiled_particles.h"

#include "foundation/assert.h"
#include "foundation/rounding.h"
#include "particles/pic/kernels/migrate.h"

TRINE_DECLARE_KERNEL(migrate32, MigrateArgs)
TRINE_DECLARE_KERNEL(migrate64, MigrateArgs)

namespace trine::particles {
namespace {

constexpr std::int64_t particles_per_team = 2048;

int teams_per_tile_for(const Mesh& mesh, int per_cell) {
    const std::int64_t in_tile = std::min(mesh.cells(), std::int64_t{1} << mesh.tile_bits()) * per_cell;
    const std::int64_t most =
        std::max<std::int64_t>(1, TiledParticles::max_particles / particles_per_team / mesh.tiles());
    return int(std::clamp<std::int64_t>(in_tile / particles_per_team, 1, most));
}

}  // namespace

TiledParticles::TiledParticles(Queue& queue, const Mesh& mesh, std::int64_t capacity, int per_cell)
    : queue_(queue),
      mesh_(mesh),
      teams_per_tile_(teams_per_tile_for(mesh, per_cell)),
      sets_{{{queue.device(), mesh, std::size_t(capacity)}, {queue.device(), mesh, std::size_t(capacity)}}},
      offsets_{{{queue.device(), std::size_t(mesh.tiles()) + 1}, {queue.device(), std::size_t(mesh.tiles()) + 1}}},
      counts_(queue.device(), mesh.tiles() + 1),
      incoming_(queue.device(), mesh.tiles()),
      retained_(queue.device(), mesh.tiles()),
      scan_(queue.device()) {
    queue.zero(offsets_[1]);
    queue.zero(counts_);
}

kernel::TileBins TiledParticles::bins() const {
    return {{sets_[0].pointers(), sets_[1].pointers()},
            {offsets_[0].ptr(), offsets_[1].ptr()},
            incoming_.ptr(),
            retained_.ptr(),
            teams_per_tile_,
            mesh_.tile_bits()};
}

kernel::ParticleRange TiledParticles::stored() const {
    const int set = int(stored_);
    return {.set = sets_[set].pointers(),
            .count = {offsets_[set].ptr().at + mesh_.tiles()},
            .tiling = mesh_.tiling,
            .capacity = int(count_bound_)};
}

kernel::Ptr<kernel::uint> TiledParticles::start_storing() {
    queue_.zero(counts_);
    queue_.zero(retained_);
    stored_ = true;
    return counts_.ptr();
}

// Steps 2 and 3 of kernels/tiles.h.
void TiledParticles::sort(const ParticleSet* injected, std::int64_t count) {
    TRINE_ASSERT(count == 0 || (injected != nullptr && std::size_t(count) <= injected->capacity()));
    if (std::exchange(stored_, false)) std::swap(sets_[0], sets_[1]);
    std::swap(offsets_[0], offsets_[1]);
    if (count > 0) {
        reserve(count);
        migrate(kernel::COUNT_INJECTED, *injected, count);
    }
    std::swap(offsets_[1], counts_);
    scan_(queue_, offsets_[1], mesh_.tiles() + 1);
    queue_.zero(incoming_);
    migrate(kernel::PLACE_OUTGOING, sets_[0], 0);
    if (count > 0) migrate(kernel::PLACE_INJECTED, *injected, count);
}

// Reading the true count waits for the device, so it is read only when the bound exceeds the capacity.
void TiledParticles::reserve(std::int64_t injected) {
    const auto capacity = std::int64_t(sets_[0].capacity());
    count_bound_ += injected;
    if (count_bound_ <= capacity) return;
    count_bound_ = total_of(offsets_[0]) + injected;
    if (count_bound_ > max_particles) throw make_error("a species has grown past {} particles", max_particles);
    if (count_bound_ <= capacity - capacity / 16) return;
    const std::size_t wanted = with_headroom(count_bound_);
    if (std::int64_t(wanted) <= capacity) return;
    sets_[1] = {};
    ParticleSet larger(queue_.device(), mesh_, wanted);
    larger.copy_from(queue_, sets_[0]);
    sets_[0] = std::move(larger);
    sets_[1] = ParticleSet(queue_.device(), mesh_, wanted);
}

void TiledParticles::migrate(int stage, const ParticleSet& from, std::int64_t injected) {
    kernel::MigrateArgs args{bins(), counts_.ptr(), stage, int(injected), mesh_.dimensions()};
    args.bins.sets[0] = from.pointers();
    const int teams_for_injected = divide_up(args.count, kernel::MIGRANTS_PER_TEAM);
    queue_.run("migrate", mesh_.float64 ? kernel::migrate64 : kernel::migrate32,
               {stage == kernel::PLACE_OUTGOING ? teams() : teams_for_injected}, args);
}

std::int64_t TiledParticles::total_of(const Buffer<std::uint32_t>& offsets) {
    std::uint32_t total = 0;
    queue_.download(std::span(&total, 1), offsets, mesh_.tiles());
    return total;
}

std::int64_t TiledParticles::count() { return total_of(offsets_[1]); }

HostParticles TiledParticles::read(double fraction) {
    const std::int64_t all = total_of(offsets_[0]);
    TRINE_ASSERT(std::size_t(all) <= sets_[0].capacity());
    if (fraction >= 1) return sets_[0].read(queue_, all);

    // The sample's size is binomial, and its capacity is this many standard deviations above the mean.
    constexpr double spare_deviations = 8;
    const double expected = fraction * double(all);
    const auto capacity = std::size_t(expected + spare_deviations * (std::sqrt(expected) + 1));
    const ParticleSet sample(queue_.device(), mesh_, capacity);
    Buffer<std::uint32_t> size(queue_.device(), 1);
    queue_.zero(size);
    queue_.run("take sample", mesh_.float64 ? kernel::migrate64 : kernel::migrate32,
               {int(divide_up(all, kernel::MIGRANTS_PER_TEAM))},
               {.bins = {.sets = {sets_[0].pointers(), sample.pointers()}},
                .counts = size.ptr(),
                .stage = kernel::TAKE_SAMPLE,
                .count = int(all),
                .dimensions = mesh_.dimensions(),
                .max_hash = std::uint32_t(fraction * UINT32_MAX),
                .sample_capacity = int(capacity)});
    return sample.read(queue_, std::min<std::size_t>(queue_.download(size)[0], capacity));
}

std::vector<Range> TiledParticles::own_saved_ranges(Archive& archive, const Domain& domain, std::size_t all) const {
    if (!domain.has_slabs() || all == 0) return {domain.ranks().block_of(all)};
    std::vector<Range> own;
    archive.read_in_chunks<int>("cell", all, [&, slab = domain.cells()](std::span<const int> codes, std::size_t first) {
        for (std::size_t i = 0; i < codes.size(); ++i) {
            if (!slab.has(kernel::decode_cell(mesh_.tiling, codes[i], domain.axis()))) continue;
            if (own.empty() || own.back().end() != first + i) own.push_back({first + i});
            ++own.back().count;
        }
    });
    return own;
}

void TiledParticles::serialise(Archive& archive, const Domain& domain, double weight_factor) {
    std::int64_t here = count(), all = here;
    domain.ranks().sum({&all, 1});
    archive.serialise("count", all);
    if (!archive.is_restoring()) return archive.among_ranks(all, {}, [&] { sets_[0].serialise(archive, here); });

    std::vector<Range> own = own_saved_ranges(archive, domain, all);
    here = 0;
    for (const Range& range : own) here += std::int64_t(range.count);
    if (here > std::int64_t(sets_[0].capacity())) {
        sets_ = {};
        for (ParticleSet& set : sets_) set = ParticleSet(queue_.device(), mesh_, with_headroom(here));
    }
    archive.among_ranks(all, std::move(own), [&] { sets_[0].serialise(archive, here); });
    if (weight_factor != 1) sets_[0].scale_weights(queue_, here, weight_factor);
    queue_.zero(offsets_[1]);
    queue_.zero(counts_);
    count_bound_ = 0;
    sort(&last_written(), here);
}

std::size_t TiledParticles::bytes() const {
    return 2 * sets_[0].capacity() * ParticleSize(mesh_).bytes + mesh_.tiles() * bytes_per_tile;
}

}  // namespace trine::particles

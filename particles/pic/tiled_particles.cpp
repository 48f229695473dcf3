#include "particles/pic/tiled_particles.h"

#include "foundation/rounding.h"
#include "particles/pic/kernels/migrate.h"

TRINE_DECLARE_KERNEL(migrate32, MigrateArgs)
TRINE_DECLARE_KERNEL(migrate64, MigrateArgs)

namespace trine::particles {
namespace {

constexpr std::int64_t particles_per_team = 2048;

int slices_for(const Mesh& mesh, int per_cell) {
    const std::int64_t in_tile = std::min(mesh.cells(), std::int64_t{1} << mesh.tile_bits()) * per_cell;
    const std::int64_t most =
        std::max<std::int64_t>(1, TiledParticles::most_particles / particles_per_team / mesh.tiles());
    return int(std::clamp<std::int64_t>(in_tile / particles_per_team, 1, most));
}

}  // namespace

ParticleSet::ParticleSet(Device& device, const Mesh& mesh, std::size_t capacity)
    : cell_(device, capacity), weight_(device, capacity, mesh.float64), id_(device, capacity) {
    for (int a = 0; a < mesh.dimensions(); ++a) fraction_[a] = Reals(device, capacity, mesh.float64);
    for (Reals& u : u_) u = Reals(device, capacity, mesh.float64);
}

std::size_t ParticleSet::bytes_each(const Mesh& mesh) {
    return sizeof(int) + (mesh.dimensions() + 3 + 1) * mesh.real_bytes() + sizeof(std::uint32_t);
}

kernel::ParticleArrays ParticleSet::arrays() const {
    return {cell_.ptr(),
            {fraction_[0].ptr(), fraction_[1].ptr(), fraction_[2].ptr()},
            {u_[0].ptr(), u_[1].ptr(), u_[2].ptr()},
            weight_.ptr(),
            id_.ptr()};
}

void ParticleSet::write(Queue& queue, const HostParticles& particles, std::size_t first) {
    queue.upload(cell_, particles.cell, first);
    for (int a = 0; a < 3; ++a) {
        fraction_[a].write(queue, particles.fraction[a], first);
        u_[a].write(queue, particles.u[a], first);
    }
    weight_.write(queue, particles.weight, first);
    queue.upload(id_, particles.id, first);
}

HostParticles ParticleSet::read(Queue& queue, std::size_t count) const {
    HostParticles particles{
        .cell = std::vector<int>(count), .weight = weight_.read(queue, count), .id = std::vector<std::uint32_t>(count)};
    queue.download(particles.cell, cell_);
    queue.download(particles.id, id_);
    for (int a = 0; a < 3; ++a) {
        particles.fraction[a] = fraction_[a].read(queue, std::min(count, fraction_[a].size()));
        particles.u[a] = u_[a].read(queue, count);
    }
    return particles;
}

void ParticleSet::copy_from(Queue& queue, ParticleSet& other) {
    queue.copy(cell_, other.cell_);
    for (int a = 0; a < 3; ++a) {
        queue.copy(fraction_[a].words(), other.fraction_[a].words());
        queue.copy(u_[a].words(), other.u_[a].words());
    }
    queue.copy(weight_.words(), other.weight_.words());
    queue.copy(id_, other.id_);
}

void ParticleSet::serialise(Archive& archive, std::size_t count) {
    archive.serialise_as<int>("cell", cell_, count);
    for (int a = 0; a < 3; ++a) {
        fraction_[a].serialise(archive, fmt::format("fraction/{}", "xyz"[a]), count);
        u_[a].serialise(archive, fmt::format("u/{}", "xyz"[a]), count);
    }
    weight_.serialise(archive, "weight", count);
    archive.serialise_as<std::uint32_t>("id", id_, count);
}

void ParticleSet::scale_weights(Queue& queue, std::size_t count, double factor) {
    std::vector<double> weights = weight_.read(queue, count);
    for (double& weight : weights) weight *= factor;
    weight_.write(queue, weights);
}

TiledParticles::TiledParticles(Queue& queue, const Mesh& mesh, std::int64_t room, int per_cell)
    : queue_(queue),
      mesh_(mesh),
      slices_(slices_for(mesh, per_cell)),
      sets_{{{queue.device(), mesh, std::size_t(room)}, {queue.device(), mesh, std::size_t(room)}}},
      begins_{{{queue.device(), std::size_t(mesh.tiles()) + 1}, {queue.device(), std::size_t(mesh.tiles()) + 1}}},
      counts_(queue.device(), mesh.tiles() + 1),
      arrivals_(queue.device(), mesh.tiles()),
      stayers_(queue.device(), mesh.tiles()),
      scan_(queue.device()) {
    queue.zero(begins_[1]);
    queue.zero(counts_);
}

kernel::TileLists TiledParticles::lists() const {
    return {{sets_[0].arrays(), sets_[1].arrays()},
            {begins_[0].ptr(), begins_[1].ptr()},
            arrivals_.ptr(),
            stayers_.ptr(),
            slices_,
            mesh_.tile_bits()};
}

kernel::Ptr<kernel::uint> TiledParticles::start_storing() {
    queue_.zero(counts_);
    queue_.zero(stayers_);
    stored_ = true;
    return counts_.ptr();
}

void TiledParticles::list(const ParticleSet* newcomers, std::int64_t count) {
    if (std::exchange(stored_, false)) std::swap(sets_[0], sets_[1]);
    std::swap(begins_[0], begins_[1]);
    if (count > 0) {
        make_room(count);
        migrate(kernel::COUNT_NEWCOMERS, *newcomers, count);
    }
    std::swap(begins_[1], counts_);
    scan_(queue_, begins_[1], mesh_.tiles() + 1);
    queue_.zero(arrivals_);
    migrate(kernel::PLACE_LEAVERS, sets_[0], 0);
    if (count > 0) migrate(kernel::PLACE_NEWCOMERS, *newcomers, count);
}

void TiledParticles::make_room(std::int64_t newcomers) {
    const auto room = std::int64_t(sets_[0].capacity());
    at_most_ += newcomers;
    if (at_most_ <= room) return;
    at_most_ = total_of(begins_[0]) + newcomers;
    if (at_most_ > most_particles) throw make_error("a species has grown past {} particles", most_particles);
    if (at_most_ <= room - room / 16) return;
    const std::size_t wanted = room_to_grow(at_most_);
    if (std::int64_t(wanted) <= room) return;
    sets_[1] = {};
    ParticleSet larger(queue_.device(), mesh_, wanted);
    larger.copy_from(queue_, sets_[0]);
    sets_[0] = std::move(larger);
    sets_[1] = ParticleSet(queue_.device(), mesh_, wanted);
}

void TiledParticles::migrate(int stage, const ParticleSet& from, std::int64_t newcomers) {
    kernel::MigrateArgs args{lists(), counts_.ptr(), stage, int(newcomers), mesh_.dimensions()};
    args.lists.sets[0] = from.arrays();
    const int for_newcomers = divide_up(args.newcomers, kernel::NEWCOMERS_PER_TEAM);
    queue_.run("migrate", mesh_.float64 ? kernel::migrate64 : kernel::migrate32,
               {stage == kernel::PLACE_LEAVERS ? teams() : for_newcomers}, args);
}

std::int64_t TiledParticles::total_of(const Buffer<std::uint32_t>& begins) {
    std::uint32_t total = 0;
    queue_.download(std::span(&total, 1), begins, mesh_.tiles());
    return total;
}

std::int64_t TiledParticles::count() { return total_of(begins_[1]); }
HostParticles TiledParticles::read(double share) {
    const std::int64_t all = total_of(begins_[0]);
    if (share >= 1) return sets_[0].read(queue_, all);

    constexpr double spare_deviations = 8;
    const double expected = share * double(all);
    const auto room = std::size_t(expected + spare_deviations * (std::sqrt(expected) + 1));
    const ParticleSet sample(queue_.device(), mesh_, room);
    Buffer<std::uint32_t> size(queue_.device(), 1);
    queue_.zero(size);
    queue_.run("take sample", mesh_.float64 ? kernel::migrate64 : kernel::migrate32,
               {int(divide_up(all, kernel::NEWCOMERS_PER_TEAM))},
               {.lists = {.sets = {sets_[0].arrays(), sample.arrays()}},
                .counts = size.ptr(),
                .stage = kernel::TAKE_SAMPLE,
                .newcomers = int(all),
                .dimensions = mesh_.dimensions(),
                .highest_hash = std::uint32_t(share * UINT32_MAX),
                .room = int(room)});
    return sample.read(queue_, std::min<std::size_t>(queue_.download(size)[0], room));
}

std::vector<Range> TiledParticles::own_among(Archive& archive, const Domain& domain, std::size_t all) const {
    if (!domain.has_slabs() || all == 0) return {domain.ranks().share_of(all)};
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
    if (!archive.restores()) return archive.among_ranks(all, {}, [&] { sets_[0].serialise(archive, here); });

    std::vector<Range> own = own_among(archive, domain, all);
    here = 0;
    for (const Range& range : own) here += std::int64_t(range.count);
    if (here > std::int64_t(sets_[0].capacity())) {
        sets_ = {};
        for (ParticleSet& set : sets_) set = ParticleSet(queue_.device(), mesh_, room_to_grow(here));
    }
    archive.among_ranks(all, std::move(own), [&] { sets_[0].serialise(archive, here); });
    if (weight_factor != 1) sets_[0].scale_weights(queue_, here, weight_factor);
    queue_.zero(begins_[1]);
    queue_.zero(counts_);
    at_most_ = 0;
    list(&last_written(), here);
}

std::size_t TiledParticles::bytes() const {
    return 2 * sets_[0].capacity() * ParticleSet::bytes_each(mesh_) + mesh_.tiles() * bytes_per_tile;
}

}  // namespace trine::particles

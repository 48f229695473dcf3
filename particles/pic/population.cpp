#include "particles/pic/population.h"

#include <numeric>

#define TRINE_DECLARE_ORDERS(name)                                          \
    TRINE_DECLARE_KERNEL(name##_order1, AdvanceArgs)                        \
    TRINE_DECLARE_KERNEL(name##_order2, AdvanceArgs)                        \
    TRINE_DECLARE_KERNEL(name##_order3, AdvanceArgs)                        \
    namespace trine::kernel {                                               \
    constexpr std::array name{name##_order1, name##_order2, name##_order3}; \
    }
TRINE_DECLARE_ORDERS(advance32_1d)
TRINE_DECLARE_ORDERS(advance32_2d)
TRINE_DECLARE_ORDERS(advance32_3d)
TRINE_DECLARE_ORDERS(advance64_1d)
TRINE_DECLARE_ORDERS(advance64_2d)
TRINE_DECLARE_ORDERS(advance64_3d)

namespace trine::particles {
namespace {

// The heaviest particle's charge is up to a little over 2^bits in a tile's sums. Where all weigh the same, 27 bits are
// finer than a position in float32, and so few that a GPU seldom needs the sums' high words.
constexpr int few_tile_bits = 27, many_tile_bits = 48;
// By how much a density may exceed the peak that the fixed point was chosen for. A term must stay below 2^51.
constexpr double unforeseen_float32 = 64, unforeseen_float64 = 4;

static_assert(int(Pusher::boris) == kernel::BORIS && int(Pusher::vay) == kernel::VAY &&
              int(Pusher::higuera_cary) == kernel::HIGUERA_CARY);

Kernel<kernel::AdvanceArgs> advance_kernel(const Deck& deck) {
    constexpr std::array in_float32{kernel::advance32_1d, kernel::advance32_2d, kernel::advance32_3d};
    constexpr std::array in_float64{kernel::advance64_1d, kernel::advance64_2d, kernel::advance64_3d};
    return (deck.float64 ? in_float64 : in_float32).at(deck.dimensions - 1).at(deck.order - 1);
}

template <class T>
void reorder(std::vector<T>& values, const std::vector<std::uint32_t>& order) {
    std::vector<T> sorted(values.size());
    std::ranges::transform(order, sorted.begin(), [&](std::uint32_t i) { return values[i]; });
    values = std::move(sorted);
}

void gather(PlasmaParticles& particles, Ranks& ranks) {
    for (auto& values : particles.position) ranks.gather(values);
    for (auto& values : particles.u) ranks.gather(values);
    ranks.gather(particles.weight);
    ranks.gather(particles.id);
}

void sort_by_id(PlasmaParticles& particles) {
    std::vector<std::uint32_t> order(particles.id.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t i) { return std::pair(particles.id[i], particles.position[0][i]); });
    for (auto& values : particles.position) reorder(values, order);
    for (auto& values : particles.u) reorder(values, order);
    reorder(particles.weight, order);
    reorder(particles.id, order);
}

}  // namespace

Population::Population(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, int species,
                       double peak_density, std::int64_t peak_count)
    : queue_(queue),
      mesh_(mesh),
      domain_(domain),
      deck_(deck),
      species_(deck.species[species]),
      loader_(mesh, domain, deck, species, queue.device().info().threads),
      inflow_(deck, species_),
      columns_loaded_(inflow_.columns_reached(0)) {
    const Census census = loader_.census(0, columns_loaded_);
    if (census.total() > TiledParticles::most_particles) {
        throw input_error("{}: species {} has {} particles, and may have {}", deck.source, species_.name,
                          census.total(), TiledParticles::most_particles);
    }
    peak_density_ = std::max(peak_density, census.peak_density);
    const std::int64_t expected = deck.window_start    ? peak_count / domain.ranks().size()
                                  : domain.has_slabs() ? census.count()
                                                       : 0;
    particles_.emplace(queue, mesh, std::max(census.count(), TiledParticles::room_to_grow(expected)),
                       species_.per_cell);
    if (domain.has_slabs()) ferry_.emplace(queue, mesh, domain);
    fill(particles_->last_written(), census, 0);
    particles_->list(&particles_->last_written(), census.count());
}

void Population::fill(ParticleSet& set, const Census& census, double progress) {
    loader_.make(census, peak_density_ > 0 ? peak_density_ : 1, progress,
                 [&](const HostParticles& made, std::int64_t first) { set.write(queue_, made, first); });
}

kernel::AdvanceArgs Population::arguments(const Pass& pass) const {
    kernel::AdvanceArgs args{.lists = particles_->lists(),
                             .tallies = pass.tallies,
                             .gain = 1,
                             .kick = species_.charge / species_.mass * pass.steps * mesh_.dt / 2,
                             .grid = mesh_.grid,
                             .tiling = mesh_.tiling,
                             .stages = pass.stages,
                             .pusher = int(deck_.pusher),
                             .electrostatic = int(deck_.solver == Solver::electrostatic),
                             .tally = pass.tally,
                             .window_shift = int(pass.window_moves)};
    if (peak_charge() == 0) args.stages &= ~(kernel::DEPOSIT_CHARGE | kernel::DEPOSIT_CURRENT);
    for (int c = 0; c < kernel::COMPONENTS && pass.fields != nullptr; ++c) {
        args.fields[c] = pass.fields->own[c].ptr();
        args.applied[c] = pass.fields->applied[c].ptr();
        args.own_components |= int(pass.fields->own[c].size() > 0) << c;
        args.applied_components |= int(pass.fields->applied[c].size() > 0) << c;
    }
    for (int a = 0; a < 3; ++a) {
        args.courant[a] = mesh_.dt / mesh_.spacing[a];
        for (const int end : {0, 1}) {
            args.reflecting |= int(mesh_.axes[a].particles[end] == ParticleBoundary::reflecting) << (2 * a + end);
        }
        if ((args.stages & kernel::DEPOSIT_CURRENT) != 0) args.sums[a] = pass.sources->current[a].ptr();
    }
    if ((args.stages & kernel::DEPOSIT_CHARGE) != 0) args.sums[0] = pass.sources->charge.ptr();
    if (args.sums[0].at != nullptr) {
        const double charge =
            std::copysign(peak_charge(), species_.charge) / species_.per_cell / pass.sources->per_charge();
        const bool few = !mesh_.float64 && species_.density.constant();
        args.gain <<= std::max(0, std::ilogb(charge) - (few ? few_tile_bits : many_tile_bits));
        args.charge = charge / double(args.gain);
    }
    return args;
}

void Population::run(const Pass& pass) {
    kernel::AdvanceArgs args = arguments(pass);
    if (args.stages == 0) return;
    const bool stores = (pass.stages & kernel::STORE_PARTICLES) != 0;
    if (stores) args.counts = particles_->start_storing();
    queue_.run("advance particles", advance_kernel(deck_), {particles_->teams()}, args);
    if (!stores) return;
    if ((pass.stages & kernel::DRIFT) == 0) return particles_->list();
    admit(inflow_.progress(double(pass.travel), pass.time), ferry_ ? ferry_->cross(*particles_, args.counts) : 0);
}

void Population::serialise(Archive& archive) {
    // A window that goes further than it was first meant to may meet denser plasma, and weights are shares of the peak.
    double saved_peak = peak_density_;
    archive.serialise("peak_density", saved_peak);
    archive.serialise("columns_loaded", columns_loaded_);
    loader_.serialise(archive);
    if (!archive.restores()) run({.stages = kernel::STORE_PARTICLES});
    particles_->serialise(archive, domain_, peak_density_ > 0 ? saved_peak / peak_density_ : 1);
}

void Population::admit(double progress, std::int64_t ferried) {
    const std::int64_t columns = std::max<std::int64_t>(inflow_.columns_reached(progress) - columns_loaded_, 0);
    if (columns == 0 && ferried == 0) return particles_->list();
    const Census census = columns > 0 ? loader_.census(columns_loaded_, columns) : Census();
    columns_loaded_ += columns;
    if (census.peak_density > (mesh_.float64 ? unforeseen_float64 : unforeseen_float32) * peak_density_) {
        throw input_error(
            "{}: the window has met {} at a density of {:g}, where at most {:g} was foreseen. Either the run has "
            "passed the deck's end, or that peak is too small for the samples of its profile to find",
            deck_.source, species_.name, census.peak_density, peak_density_);
    }
    const std::int64_t newcomers = census.count() + ferried;
    if (std::size_t(newcomers) > entering_.capacity()) {
        const std::int64_t full_columns = mesh_.cells() / mesh_.grid.cells[0] * columns * species_.per_cell;
        entering_ = ParticleSet(queue_.device(), mesh_, std::max(full_columns, census.count()) + 2 * ferried);
    }
    fill(entering_, census, progress);
    if (ferry_) ferry_->unload(entering_, census.count());
    particles_->list(&entering_, newcomers);
}

double Population::peak_charge() const {
    return species_.tracer ? 0 : std::abs(species_.charge) * peak_density_ / mesh_.units.density;
}

double Population::weight_unit() const {
    return peak_density_ / species_.per_cell * mesh_.cell_size() * std::pow(mesh_.units.length, mesh_.dimensions());
}

double Population::energy_unit() const {
    return species_.tracer ? 0 : weight_unit() * species_.mass * mesh_.units.energy();
}

PlasmaParticles Population::read(std::int64_t travel, double share) {
    run({.stages = kernel::STORE_PARTICLES});
    HostParticles held = particles_->read(share);
    PlasmaParticles particles{.weight = std::move(held.weight), .id = {held.id.begin(), held.id.end()}};
    for (int a = 0; a < mesh_.dimensions(); ++a) {
        std::vector<double>& position = particles.position.emplace_back(std::move(held.fraction[a]));
        for (std::size_t i = 0; i < position.size(); ++i) {
            const std::int64_t cell = kernel::decode_cell(mesh_.tiling, held.cell[i], a) + (a == 0 ? travel : 0);
            position[i] = mesh_.coordinate(a, double(cell) + position[i]);
        }
    }
    for (std::vector<double>& u : held.u) particles.u.push_back(std::move(u));
    const double unit = weight_unit();
    for (double& weight : particles.weight) weight *= unit;
    gather(particles, domain_.ranks());
    if (deck_.deterministic && domain_.ranks().leads()) sort_by_id(particles);
    return particles;
}

std::size_t Population::bytes() const {
    return particles_->bytes() + entering_.capacity() * ParticleSet::bytes_each(mesh_);
}

}  // namespace trine::particles

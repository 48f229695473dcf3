#include "particles/pic/species.h"

#include <numeric>

#include "foundation/assert.h"
#include "particles/pic/kernels/array_sizes.h"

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

// In a tile's fixed-point sums, a macroparticle of weight 1 has a charge below 2^(bits + 1). Where all
// weights are equal, 27 bits are finer than a float32 position, and so few that a GPU seldom touches the sums' high
// words.
constexpr int coarse_tile_bits = 27, fine_tile_bits = 48;
// The factor by which injected plasma may exceed the peak density that the fixed point was scaled for. A deposited term
// must stay below 2^51.
double density_headroom(const Mesh& mesh) { return mesh.float64 ? 4 : 64; }

static_assert(int(Pusher::boris) == kernel::BORIS && int(Pusher::vay) == kernel::VAY &&
              int(Pusher::higuera_cary) == kernel::HIGUERA_CARY);

Kernel<kernel::AdvanceArgs> advance_kernel(const Deck& deck) {
    constexpr std::array in_float32{kernel::advance32_1d, kernel::advance32_2d, kernel::advance32_3d};
    constexpr std::array in_float64{kernel::advance64_1d, kernel::advance64_2d, kernel::advance64_3d};
    return (deck.float64 ? in_float64 : in_float32).at(deck.dimensions - 1).at(deck.order - 1);
}

// Ids repeat after 2^32 particles, so the position along x breaks ties.
void sort_by_id(const Mesh& mesh, HostParticles& particles) {
    std::vector<std::uint32_t> order(particles.id.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
        const auto x = [&](std::uint32_t i) {
            return kernel::decode_cell(mesh.tiling, particles.cell[i], 0) + particles.fraction[0][i];
        };
        return particles.id[a] != particles.id[b] ? particles.id[a] < particles.id[b] : x(a) < x(b);
    });
    const auto reorder = [&]<class T>(ArrayInfo info, std::vector<T>& values) {
        if (!info.stored) return;
        std::vector<T> sorted(values.size());
        std::ranges::transform(order, sorted.begin(), [&](std::uint32_t i) { return values[i]; });
        values = std::move(sorted);
    };
    for_each_array(mesh.dimensions(), reorder, particles);
}

/// For kernels/exit_current.h: the box's longest side; or 0 if nothing could bind the species.
double escape_length(const Deck& deck, const Mesh& mesh, const Species& species, const SpeciesStart& start) {
    const auto attracts = [&](const Species& other) { return !other.tracer && other.charge * species.charge < 0; };
    if (start.bunch_velocity || (deck.background == Background::none && std::ranges::none_of(deck.species, attracts)))
        return 0;
    double longest = 0;
    for (int a = 0; a < mesh.dimensions(); ++a) longest = std::max(longest, mesh.grid.cells[a] * mesh.spacing[a]);
    return longest;
}

/// Those that are in the box.
std::vector<NewParticle> particles_of(const Bunch& bunch, const Mesh& mesh) {
    std::vector<NewParticle> made;
    for (std::int64_t i = 0; i < bunch.size(); ++i) {
        const BunchParticle particle = bunch[i];
        if (const std::optional<Place> place = mesh.locate(particle.position))
            made.push_back({mesh.code_of(place->cell), place->fraction, particle.u, particle.weight});
    }
    return made;
}

}  // namespace

ParticleSpecies::ParticleSpecies(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, int species,
                                 const ResourceEstimate& estimate)
    : queue_(queue),
      mesh_(mesh),
      domain_(domain),
      deck_(deck),
      settings_(deck.species[species]),
      loader_(mesh, domain, deck, species, estimate.starts[species].least_density, queue.device().info().threads),
      injection_(deck, settings_),
      columns_loaded_(injection_.columns_reached(0)),
      escape_length_(escape_length(deck, mesh, settings_, estimate.starts[species])) {
    const LoadPlan plan = loader_.make_plan(0, columns_loaded_);
    if (plan.total() > TiledParticles::max_particles) {
        throw input_error("{}: species {} has {} particles, and may have {}", deck.source, settings_.name, plan.total(),
                          TiledParticles::max_particles);
    }
    peak_density_ = std::max(estimate.peak_density[species], plan.peak_density);
    if (!mesh.float64) std::ranges::copy(estimate.starts[species].common_drift, base_u_.begin());
    const std::int64_t expected = deck.window_start    ? estimate.peak_count[species] / domain.ranks().size()
                                  : domain.has_slabs() ? plan.count()
                                                       : 0;
    const HostParticles bunch =
        own_share(settings_.bunch ? particles_of(*settings_.bunch, mesh) : std::vector<NewParticle>());
    const std::int64_t count = plan.count() + std::ssize(bunch.id);
    particles_.emplace(queue, mesh, std::max(count, TiledParticles::with_headroom(expected)),
                       estimate.starts[species].per_cell);
    if (domain.has_slabs()) exchange_.emplace(queue, mesh, domain);
    load_into(particles_->last_written(), plan, {});
    particles_->last_written().write(queue, bunch, plan.count());
    particles_->sort(&particles_->last_written(), count);
}

// Ions bring their ids from the lower charge states. So each higher state numbers its other particles apart, from the
// top.
std::uint32_t ParticleSpecies::new_id() {
    constexpr std::uint32_t levels = kernel::MAX_IONISATION_LEVELS;
    return settings_.level == 0 ? loader_.take_id() : ~(loader_.take_id() * levels + settings_.level - 1);
}

HostParticles ParticleSpecies::own_share(std::span<const NewParticle> made) {
    const double unit = weight_unit(), heaviest = density_headroom(mesh_) * unit;
    HostParticles own;
    for (const NewParticle& particle : made) {
        const std::uint32_t id = particle.id ? *particle.id : new_id();
        if (particle.weight > heaviest) {
            throw input_error(
                "{}: {} has gained a macroparticle of weight {:g}, where at most {:g} was foreseen. Either the run has "
                "passed the deck's end, or a flux has a peak that is too brief for its samples to find",
                deck_.source, settings_.name, particle.weight, unit);
        }
        if (!domain_.owns_particle(kernel::decode_cell(mesh_.tiling, particle.cell, domain_.axis()), id)) continue;
        own.cell.push_back(particle.cell);
        own.id.push_back(id);
        own.weight.push_back(particle.weight / unit);
        for (int a = 0; a < mesh_.dimensions(); ++a) own.fraction[a].push_back(particle.fraction[a]);
        for (int a = 0; a < 3; ++a) own.u[a].push_back(particle.u[a] - base_u_[a]);
    }
    return own;
}

void ParticleSpecies::load_into(ParticleSet& set, const LoadPlan& plan, const LoadFront& front) {
    loader_.load(plan, peak_density_ > 0 ? peak_density_ : 1, front, [&](HostParticles& made, std::int64_t first) {
        for (int a = 0; a < 3; ++a) {
            for (double& u : made.u[a]) u -= base_u_[a];
        }
        set.write(queue_, made, first);
    });
}

kernel::AdvanceArgs ParticleSpecies::arguments(const ParticlePass& pass) const {
    kernel::AdvanceArgs args{.bins = particles_->bins(),
                             .accumulators = pass.accumulators,
                             .sum_scale = 1,
                             .q_dt_over_2m = settings_.charge / settings_.mass * pass.steps * mesh_.dt / 2,
                             .escape_q_over_m = settings_.charge / settings_.mass * escape_length_,
                             .grid = mesh_.grid,
                             .tiling = mesh_.tiling,
                             .stages = pass.stages,
                             .pusher = int(deck_.pusher),
                             .electrostatic = int(deck_.solver == Solver::electrostatic),
                             .accumulator = pass.accumulator,
                             .step = std::uint32_t(pass.step),
                             .exit_depth = std::min(3 + deck_.smoothing / 2, deck_.absorber_cells - 1),
                             .window_shift = int(pass.window_moves)};
    if (peak_charge() == 0) args.stages &= ~(kernel::DEPOSIT_CHARGE | kernel::DEPOSIT_CURRENT);
    if (pass.fields != nullptr) {
        args.fields = pass.fields->gathered();
        args.external_fields = pointers_to(pass.fields->external);
    }
    for (int a = 0; a < 3; ++a) {
        args.courant[a] = mesh_.dt / mesh_.spacing[a];
        args.base_u[a] = base_u_[a];
        for (const int end : {0, 1}) {
            args.has_pml |= int(mesh_.axes[a].fields[end] == FieldBoundary::absorbing) << (2 * a + end);
            args.reflecting |= int(mesh_.axes[a].particles[end] == ParticleBoundary::reflecting) << (2 * a + end);
        }
        if ((args.stages & kernel::DEPOSIT_CURRENT) != 0) args.sums[a] = pass.sources->current[a].ptr();
    }
    if ((args.stages & kernel::DEPOSIT_CHARGE) != 0) args.sums[0] = pass.sources->charge.ptr();
    if (args.sums[0].at != nullptr) {
        const double charge =
            std::copysign(peak_charge(), settings_.charge) / settings_.per_cell / pass.sources->charge_unit();
        const bool coarse = !mesh_.float64 && settings_.density.constant() && !settings_.has_source && !settings_.bunch;
        args.sum_scale <<= std::max(0, std::ilogb(charge) - (coarse ? coarse_tile_bits : fine_tile_bits));
        args.charge = charge / double(args.sum_scale);
    }
    return args;
}

void ParticleSpecies::run(const ParticlePass& pass) {
    kernel::AdvanceArgs args = arguments(pass);
    if (args.stages == 0) return;
    const bool stores = (pass.stages & kernel::STORE_PARTICLES) != 0;
    TRINE_ASSERT(stores || (pass.stages & kernel::PUSH_POSITION) == 0);
    if (stores) args.counts = particles_->start_storing();
    queue_.run("advance particles", advance_kernel(deck_), {particles_->teams()}, args);
    if (stores && (pass.stages & kernel::PUSH_POSITION) == 0) particles_->sort();
}

kernel::ParticleRange ParticleSpecies::with_base(kernel::ParticleRange range) const {
    std::ranges::copy(base_u_, range.base_u);
    return range;
}

kernel::ParticleRange ParticleSpecies::compact() {
    run({.stages = kernel::STORE_PARTICLES});
    return with_base(particles_->stored());
}

void ParticleSpecies::serialise(Archive& archive) {
    // Weights are relative to the peak density. That may have grown, if the run is resumed with a later end and its
    // moving window will now reach denser plasma.
    double saved_peak = peak_density_;
    archive.serialise("peak_density", saved_peak);
    archive.serialise("columns_loaded", columns_loaded_);
    if (archive.is_restoring() && !archive.has_saved("base_u")) {  // version 1 stores the whole of u
        base_u_ = {};
    } else {
        archive.serialise_span<float>("base_u", std::span<float>(base_u_));
    }
    loader_.serialise(archive);
    if (!archive.is_restoring()) compact();
    particles_->serialise(archive, domain_, peak_density_ > 0 ? saved_peak / peak_density_ : 1);
}

LoadPlan ParticleSpecies::plan_injection(const LoadFront& front) {
    const std::int64_t columns = injection_.columns_reached(front.plasma_offset) - columns_loaded_;
    if (columns <= 0) return {};
    LoadPlan plan = loader_.make_plan(columns_loaded_, columns);
    columns_loaded_ += columns;
    if (plan.peak_density > density_headroom(mesh_) * peak_density_) {
        throw input_error(
            "{}: the window has met {} at a density of {:g}, where at most {:g} was foreseen. Either the run has "
            "passed the deck's end, or that peak is too small for the samples of its profile to find",
            deck_.source, settings_.name, plan.peak_density, peak_density_);
    }
    return plan;
}

void ParticleSpecies::settle(const ParticlePass& pass, std::span<const NewParticle> births,
                             const std::function<void(const kernel::ParticleRange&)>& visit_created) {
    const std::int64_t received = exchange_ ? exchange_->exchange(*particles_, tile_counts()) : 0;
    const LoadFront front{injection_.plasma_offset(double(pass.window_cells), double(pass.step) * mesh_.dt),
                          pass.window_cells > 0 ? 1.0 : 0.0};
    const LoadPlan plan = plan_injection(front);
    const HostParticles born = own_share(births);
    const std::int64_t others = std::ssize(born.id) + received, created = plan.count() + std::ssize(born.id);
    if (std::size_t(created + received) > injected_.capacity()) {
        const std::int64_t full_columns =
            plan.count() > 0 ? mesh_.cells() / mesh_.grid.cells[0] * plan.columns * settings_.per_cell : 0;
        injected_ = ParticleSet(queue_.device(), mesh_, std::max(full_columns, plan.count()) + 2 * others);
    }
    if (plan.columns > 0) load_into(injected_, plan, front);
    injected_.write(queue_, born, plan.count());
    if (visit_created && created > 0) {
        if (created_count_.size() == 0) created_count_ = {queue_.device(), 1};
        queue_.upload(created_count_, std::array{std::uint32_t(created)});
        visit_created(with_base({.set = injected_.pointers(),
                                 .count = created_count_.ptr(),
                                 .tiling = mesh_.tiling,
                                 .capacity = int(created)}));
    }
    if (exchange_) exchange_->unpack(injected_, created);
    particles_->sort(&injected_, created + received);
}

double ParticleSpecies::peak_charge() const {
    return settings_.tracer ? 0 : std::abs(settings_.charge) * peak_density_ / mesh_.units.density;
}

double ParticleSpecies::weight_unit() const { return density_unit() * mesh_.cell_volume(); }

double ParticleSpecies::energy_unit() const {
    return settings_.tracer ? 0 : weight_unit() * settings_.mass * mesh_.units.energy();
}

PlasmaParticles ParticleSpecies::read(std::int64_t window_cells, double fraction) {
    compact();
    HostParticles stored = particles_->read(fraction);
    const auto gather = [&](ArrayInfo, auto& values) { domain_.ranks().gather(values); };
    for_each_array(mesh_.dimensions(), gather, stored);
    if (deck_.deterministic && domain_.ranks().is_root()) sort_by_id(mesh_, stored);

    PlasmaParticles particles{.weight = std::move(stored.weight), .id = {stored.id.begin(), stored.id.end()}};
    for (int a = 0; a < mesh_.dimensions(); ++a) {
        std::vector<double>& position = particles.position.emplace_back(std::move(stored.fraction[a]));
        for (std::size_t i = 0; i < position.size(); ++i) {
            const std::int64_t cell =
                kernel::decode_cell(mesh_.tiling, stored.cell[i], a) + (a == 0 ? window_cells : 0);
            position[i] = mesh_.coordinate(a, double(cell) + position[i]);
        }
    }
    for (int a = 0; a < 3; ++a) {
        for (double& u : particles.u.emplace_back(std::move(stored.u[a]))) u += base_u_[a];
    }
    const double unit = weight_unit();
    for (double& weight : particles.weight) weight *= unit;
    return particles;
}

std::size_t ParticleSpecies::bytes() const {
    return particles_->bytes() + injected_.capacity() * ParticleSize(mesh_).bytes;
}

}  // namespace trine::particles

// The particle-in-cell (PIC) cycle. `electromagnetic_step` and `electrostatic_step` list its stages. These are its
// parts:
//
//   kernels/grid.h, mesh.h            the Yee grid, and the units
//   kernels/attributes.h, loading.h   what a macroparticle stores, and how a species starts
//   species.h, kernels/advance.h      gather the fields, push the macroparticles, and deposit their current or charge
//   tiled_particles.h                 sort the macroparticles by tile
//   initial_field.h                   the particles' field at the start
//   sources.h                         sum the deposits over the ranks, and filter them
//   maxwell.h, poisson.h              advance E and B by FDTD, or solve for E by multigrid
//   history.h                         measure the energies and Fourier modes
//   domain.h                          decompose the grid over ranks, for ghost_exchange.h and particle_exchange.h
//
// The deck is the input file. In the kernels, a team is a GPU's thread block and a lane is one of its threads; on the
// CPU, a team is one thread with one lane. docs/kernels.md defines the kernels' macros.
#include "particles/pic/simulation.h"

#include <deque>

#include "particles/memory.h"
#include "particles/pic/cherenkov_corrector.h"
#include "particles/pic/history.h"
#include "particles/pic/initial_field.h"
#include "particles/pic/kernels/migrate.h"
#include "particles/pic/maxwell.h"
#include "particles/pic/poisson.h"
#include "particles/pic/species.h"

namespace trine::particles {
namespace {

constexpr std::array<std::string_view, 10> field_names{"Ex", "Ey", "Ez", "Bx", "By", "Bz", "jx", "jy", "jz", "rho"};
constexpr int first_current = kernel::COMPONENTS, charge_field = first_current + 3;

ResourceEstimate checked_estimate(const Deck& deck, const DeviceInfo& device, int ranks) {
    if (device.caps_loops) throw input_error("{} is too old for plasma; use Mesa 25 or the cpu backend", device.name);
    ResourceEstimate estimate = estimate_resources(deck);
    require_memory(deck.source, estimate.bytes_per_rank(ranks), device.name, device.memory_bytes);
    return estimate;
}

std::vector<double> fetch(Queue& queue, const RealArray& stored, std::size_t first, std::size_t count) {
    return stored.read(queue, count, first);
}

template <class T>
std::vector<T> fetch(Queue& queue, const Buffer<T>& stored, std::size_t first, std::size_t count) {
    std::vector<T> values(count);
    queue.download(values, stored, first);
    return values;
}

/// Downloads the part of a grid array that lies in the box, whose lower end has moved by `offset` along x. The current
/// is not shifted with the moving window, so it may have a `pending_shift` of one cell.
template <class Stored>
PlasmaField read_box(Queue& queue, const Mesh& mesh, int component, const Stored& stored, double unit, double offset,
                     std::optional<double> z_fraction, int pending_shift = 0) {
    const kernel::YeeGrid& grid = mesh.grid;
    Index points{};
    for (int a = 0; a < 3; ++a)
        points[a] = grid.cells[a] + int(grid.periodic[a] == 0 && !mesh.is_staggered(component, a));
    PlasmaField field{.points = {points.begin(), points.begin() + mesh.dimensions()}};
    for (int a = 0; a < mesh.dimensions(); ++a) {
        field.first.push_back(mesh.coordinate(a, mesh.is_staggered(component, a) ? 0.5 : 0) + (a == 0 ? offset : 0));
        field.spacing.push_back(mesh.axes[a].spacing());
    }
    int lowest = grid.first[2];
    if (z_fraction && mesh.dimensions() == 3) {
        const int below = std::min(int(*z_fraction * points[2]), points[2] - 1);
        lowest += below;
        field.first[2] += below * field.spacing[2];
        field.points[2] = points[2] = 1;
    }
    field.values.resize(std::size_t(points[0]) * points[1] * points[2]);
    if (stored.size() == 0) return field;

    const std::size_t begin = mesh.flatten({0, 0, lowest}),
                      end = std::min(mesh.flatten({0, 0, lowest + points[2]}), stored.size());
    const auto values = fetch(queue, stored, begin, end - begin);
    for (int row = 0; row < points[1] * points[2]; ++row) {
        const std::size_t first =
            mesh.flatten({grid.first[0] + pending_shift, grid.first[1] + row % points[1], lowest + row / points[1]}) -
            begin;
        for (int x = 0; x < points[0] - pending_shift; ++x) {
            field.values[std::size_t(row) * points[0] + x] = unit * double(values[first + x]);
        }
    }
    return field;
}

class PicSimulation final : public Simulation {
public:
    PicSimulation(Deck given_deck, std::unique_ptr<Queue> given_queue, Ranks& given_ranks)
        : deck_(std::move(given_deck)),
          queue_(std::move(given_queue)),
          estimate_(checked_estimate(deck_, queue_->device().info(), given_ranks.size())),
          mesh_(deck_),
          domain_(mesh_, deck_, given_ranks),
          fields_(*queue_, mesh_, domain_, deck_),
          species_(load_species()),
          sources_(*queue_, mesh_, domain_, deck_, peak_charge()),
          history_(*queue_, mesh_, domain_, deck_, kinetic_units()) {
        if (deck_.solver == Solver::electromagnetic) maxwell_.emplace(*queue_, mesh_, domain_);
        if (deck_.stream_axis) corrector_.emplace(*queue_, mesh_, domain_, *deck_.stream_axis);
        solve_initial_field();
        // Leapfrog needs u half a step before x.
        run_pass({.stages = kernel::PUSH_MOMENTUM | kernel::STORE_PARTICLES, .steps = -0.5});
        history_.measure_fields(fields_, 0);
    }

    [[nodiscard]] const Deck& deck() const override { return deck_; }
    [[nodiscard]] const ResourceEstimate& estimate() const override { return estimate_; }
    [[nodiscard]] Queue& queue() override { return *queue_; }
    [[nodiscard]] Ranks& ranks() const override { return domain_.ranks(); }
    [[nodiscard]] std::int64_t steps() const override { return steps_; }
    [[nodiscard]] double window_offset() const override { return double(window_cells_) * mesh_.axes[0].spacing(); }

    void step(std::int64_t count) override {
        if (count < 0) throw input_error("a plasma cannot take {} steps", count);
        with_sticky_error([&] {
            for (std::int64_t i = 0; i < count; ++i) {
                maxwell_ ? electromagnetic_step() : electrostatic_step();
                if (!history_.has_room_for(steps_ + 1)) fetch_history();
                history_.measure_fields(fields_, ++steps_);
            }
        });
    }

    std::vector<PlasmaSample> history(std::int64_t first) override {
        if (first < 0) throw input_error("a plasma's history starts at step 0, not {}", first);
        complete_history();
        const std::span<const PlasmaSample> samples = history_.samples(first);
        return {samples.begin(), samples.end()};
    }

    void forget_history(std::int64_t before) override { history_.forget_before(before); }

    void serialise(Archive& archive) override {
        if (!archive.is_restoring()) complete_history();  // throws rather than save a plasma whose energy is not finite
        archive.serialise("step", steps_);
        archive.serialise("travel", window_cells_);
        archive.serialise("window_moved", window_moved_);
        archive.within("fields", [&] { fields_.serialise(archive); });
        archive.within("sources", [&] { sources_.serialise(archive); });
        maxwell_ ? archive.within("absorbers", [&] { maxwell_->serialise(archive); })
                 : archive.within("poisson", [&] { poisson_->serialise(archive, sources_); });
        for (std::size_t s = 0; s < species_.size(); ++s)
            archive.within("species/" + deck_.species[s].name, [&] { species_[s].serialise(archive); });
        archive.within("history", [&] { history_.serialise(archive); });
        if (archive.is_restoring() && !maxwell_) deposit_charge();
    }

    PlasmaField slice(std::string_view name, std::optional<double> fraction) override {
        const int which = int(std::ranges::find(field_names, name) - field_names.begin());
        if (which < first_current) {
            domain_.gather(*queue_, fields_.evolved[which].words());
            if (!ranks().is_root()) return {};
            return read_box(*queue_, mesh_, which, fields_.evolved[which], mesh_.field_unit(which), window_offset(),
                            fraction);
        }
        if (which < charge_field) {
            if (!maxwell_) throw input_error("an electrostatic plasma has no {}", name);
            const int axis = which - first_current;
            domain_.gather(*queue_, sources_.current[axis]);
            if (!ranks().is_root()) return {};
            return read_box(*queue_, mesh_, axis, sources_.current[axis],
                            sources_.current_unit(axis) * mesh_.units.current(), window_offset(), fraction,
                            window_moved_);
        }
        if (which > charge_field) {
            throw input_error("there is no field '{}'; there are {}", name, fmt::join(field_names, ", "));
        }
        if (maxwell_) deposit_charge();
        if (!ranks().is_root()) return {};
        return read_box(*queue_, mesh_, kernel::CHARGE_COMPONENT, sources_.charge,
                        sources_.charge_unit() * mesh_.units.charge_density(), window_offset(), fraction);
    }

    PlasmaParticles sample(std::string_view species, double fraction) override {
        std::vector<std::string_view> names;
        for (std::size_t s = 0; s < species_.size(); ++s) {
            if (names.emplace_back(deck_.species[s].name) == species) return species_[s].read(window_cells_, fraction);
        }
        throw input_error("there is no species '{}'; the deck has {}", species,
                          names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
    }

    std::int64_t particle_count() override {
        std::int64_t count = 0;
        for (ParticleSpecies& one : species_) count += one.count();
        ranks().sum({&count, 1});
        return count;
    }

    [[nodiscard]] std::uint64_t device_bytes() const override {
        std::uint64_t sum = fields_.bytes() + sources_.bytes() + (maxwell_ ? maxwell_->bytes() : poisson_->bytes());
        for (const ParticleSpecies& one : species_) sum += one.bytes();
        return sum;
    }

private:
    static constexpr int push_stages =
        kernel::PUSH_MOMENTUM | kernel::PUSH_POSITION | kernel::STORE_PARTICLES | kernel::MEASURE_ENERGY;

    // From E, B and x at step n and u at n - 1/2, to E, B and x at n + 1 and u and j at n + 1/2.
    void electromagnetic_step() {
        advance_window();
        sources_.find_current([&] {  // gather, push and deposit, in one pass
            run_pass({.stages = push_stages | kernel::DEPOSIT_CURRENT, .window_moves = window_moved_ != 0});
        });
        maxwell_->advance(fields_, sources_);
        if (window_moved_ != 0) shift_fields();
    }

    // From E and x at step n and u at n - 1/2, to E, x and rho at n + 1 and u at n + 1/2.
    void electrostatic_step() {
        run_pass({.stages = push_stages});  // gather and push
        deposit_charge();                   // in a second pass, once the particles are sorted into their new tiles
        for (int a = 0; a < mesh_.dimensions(); ++a) queue_->zero(fields_.evolved[a].words());
        poisson_->add_field(fields_, sources_, faintest_charge());
    }

    // The moving window travels along +x at c, in whole cells: floor(c (t - t_start) / dx) of them, with c = dx = 1.
    // Both ends of x are then conducting walls that absorb particles.
    void advance_window() {
        const double light = double(steps_ + 1) * mesh_.dt - deck_.window_start.value_or(HUGE_VAL) / mesh_.units.time;
        window_moved_ = int(light >= double(window_cells_ + 1));
        window_cells_ += window_moved_;
    }

    void shift_fields() {
        fields_.shift_window(window_cells_);
        maxwell_->shift_window();
    }

    // A step's kinetic energy is measured by the next step's pass. So the latest step needs a pass of its own.
    void complete_history() {
        if (history_.has(steps_)) return;
        with_sticky_error([&] {
            run_pass({.stages = kernel::MEASURE_ENERGY});
            fetch_history();
        });
    }

    void fetch_history() {
        history_.fetch(steps_);
        if (poisson_) require_converged();
    }

    void require_converged() const {
        if (!poisson_->has_failed()) return;
        throw make_error("{}: Poisson's equation has not converged by step {}; use fewer cells along the longest axis",
                         deck_.source, steps_);
    }

    void deposit_charge(const std::function<bool(int)>& is_chosen = {}) {
        sources_.find_charge([&] { run_pass({.stages = kernel::DEPOSIT_CHARGE}, is_chosen); });
    }

    /// By default every species takes part.
    void run_pass(ParticlePass work, const std::function<bool(int)>& is_chosen = {}) {
        if (history_.has(steps_)) work.stages &= ~kernel::MEASURE_ENERGY;
        if (corrector_ && (work.stages & (kernel::MEASURE_ENERGY | kernel::PUSH_MOMENTUM)) != 0)
            corrector_->apply(fields_);
        work.window_cells = window_cells_;
        work.step = steps_ + 1;
        work.fields = &fields_;
        work.sources = &sources_;
        work.accumulators = history_.accumulators();
        for (int s = 0; s < std::ssize(species_); ++s) {
            work.accumulator = history_.kinetic_accumulator(steps_, s);
            if (!is_chosen || is_chosen(s)) species_[s].run(work);
        }
    }

    void solve_initial_field() {
        if (!estimate_.solves_poisson) return;
        FixedPointGrid immobile =
            add_bunch_fields(*queue_, mesh_, deck_, estimate_.starts,
                             std::bind_front(&PicSimulation::deposit_charge, this), sources_, fields_);
        poisson_.emplace(*queue_, mesh_, std::move(immobile), mesh_.spacing);
        poisson_->add_field(fields_, sources_, faintest_charge());
        require_converged();
        if (maxwell_) poisson_.reset();
    }

    /// A step that fails part of the way through cannot be retried, so every later call throws the same error.
    void with_sticky_error(const std::function<void()>& work) {
        if (failure_) std::rethrow_exception(failure_);
        try {
            work();
        } catch (...) {
            failure_ = std::current_exception();
            throw;
        }
    }

    std::deque<ParticleSpecies> load_species() {
        std::deque<ParticleSpecies> made;
        for (int s = 0; s < std::ssize(deck_.species); ++s) {
            made.emplace_back(*queue_, mesh_, domain_, deck_, s, estimate_);
        }
        return made;
    }

    [[nodiscard]] double peak_charge() const {
        double sum = 0;
        for (const ParticleSpecies& one : species_) sum += one.peak_charge();
        return sum;
    }

    /// The least of the species' peaks, among those that the fixed point resolves well.
    [[nodiscard]] double faintest_charge() const {
        constexpr double resolved_units = 1000;
        double least = sources_.peak_charge();
        for (const ParticleSpecies& one : species_) {
            if (one.peak_charge() > resolved_units * sources_.charge_unit()) least = std::min(least, one.peak_charge());
        }
        return least;
    }

    [[nodiscard]] std::vector<double> kinetic_units() const {
        std::vector<double> units;
        for (const ParticleSpecies& one : species_) units.push_back(one.energy_unit());
        return units;
    }

    Deck deck_;
    std::unique_ptr<Queue> queue_;
    ResourceEstimate estimate_;
    Mesh mesh_;
    Domain domain_;
    Fields fields_;
    std::deque<ParticleSpecies> species_;
    Sources sources_;
    History history_;
    std::optional<MaxwellSolver> maxwell_;
    std::optional<PoissonSolver> poisson_;
    std::optional<CherenkovCorrector> corrector_;
    std::int64_t steps_ = 0, window_cells_ = 0;
    int window_moved_ = 0;  // the cells that the moving window advanced in the latest step: 0 or 1
    std::exception_ptr failure_;
};

}  // namespace

bool is_sampled(std::uint32_t id, double fraction) {
    return kernel::multiply_xorshift_hash(id) <= fraction * UINT32_MAX;
}

std::unique_ptr<Simulation> make_simulation(Deck deck, std::unique_ptr<Queue> queue, Ranks& ranks) {
    return std::make_unique<PicSimulation>(std::move(deck), std::move(queue), ranks);
}

std::string describe_decomposition(const Deck& deck, int ranks) {
    if (!Domain::suits_slabs(deck, ranks)) return "each takes a share of the particles, and advances the whole grid";
    const int axis = deck.dimensions - 1;
    return fmt::format("each takes a slab of about {} cells along {}", deck.axes[axis].cells / ranks, "xyz"[axis]);
}

}  // namespace trine::particles

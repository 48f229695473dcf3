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
//   drives/                           lasers from walls, prescribed currents, and electrodes
//   processes/processes.h             collisions, ionisation and injection
//   history.h, diagnostics/           measure the energies and Fourier modes; the balance, moments and histograms
//   domain.h                          decompose the grid over ranks, for ghost_exchange.h and particle_exchange.h
//
// The deck is the input file. In the kernels, a team is a GPU's thread block and a lane is one of its threads; on the
// CPU, a team is one thread with one lane. docs/kernels.md defines the kernels' macros.
#include "particles/pic/simulation.h"

#include <deque>

#include "particles/memory.h"
#include "particles/pic/cherenkov_corrector.h"
#include "particles/pic/diagnostics/box_field.h"
#include "particles/pic/diagnostics/histogram.h"
#include "particles/pic/diagnostics/moments.h"
#include "particles/pic/drives/current_source.h"
#include "particles/pic/drives/electrodes.h"
#include "particles/pic/history.h"
#include "particles/pic/initial_field.h"
#include "particles/pic/kernels/migrate.h"
#include "particles/pic/maxwell.h"
#include "particles/pic/poisson.h"
#include "particles/pic/processes/processes.h"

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
          history_(*queue_, mesh_, domain_, deck_, kinetic_units()),
          ledger_(*queue_, mesh_, domain_, deck_, species_),
          moments_(*queue_, mesh_, domain_, deck_, species_),
          processes_(*queue_, mesh_, domain_, deck_),
          electrodes_(*queue_, mesh_, deck_) {
        for (const WallLaser& laser : deck_.wall_lasers) currents_.emplace_back(*queue_, mesh_, domain_, laser);
        for (const ImpressedCurrent& current : deck_.currents) currents_.emplace_back(*queue_, mesh_, domain_, current);
        if (deck_.solver == Solver::electromagnetic) maxwell_.emplace(*queue_, mesh_, domain_);
        if (deck_.stream_axis) corrector_.emplace(*queue_, mesh_, domain_, *deck_.stream_axis);
        solve_initial_field();
        stagger_momenta();
        measure();
    }

    [[nodiscard]] const Deck& deck() const override { return deck_; }
    [[nodiscard]] const ResourceEstimate& estimate() const override { return estimate_; }
    [[nodiscard]] Queue& queue() override { return *queue_; }
    [[nodiscard]] Ranks& ranks() const override { return domain_.ranks(); }
    [[nodiscard]] std::int64_t steps() const override { return steps_; }
    [[nodiscard]] double window_offset() const override { return double(window_cells_) * mesh_.axes[0].spacing(); }

    void step(std::int64_t count) override {
        if (count < 0) throw input_error("a plasma cannot take {} steps", count);
        if (double(steps_) + double(count) > estimate_.stable_steps) {
            throw input_error(
                "{}: a numerical instability would heat the drifting plasma after step {:.0f}; give the deck a "
                "later end, and its error will name the settings that last",
                deck_.source, estimate_.stable_steps);
        }
        with_sticky_error([&] {
            for (std::int64_t i = 0; i < count; ++i) {
                maxwell_ ? electromagnetic_step() : electrostatic_step();
                if (!history_.has_room_for(steps_ + 1)) fetch_history();
                ++steps_;
                fields_.set_time(time(), window_cells_);
                measure();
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
        archive.within("ledger", [&] { ledger_.serialise(archive); });
        archive.within("moments", [&] { moments_.serialise(archive); });
        if (!archive.is_restoring()) return;
        fields_.set_time(time(), window_cells_);
        if (!maxwell_) deposit_charge();
    }

    PlasmaField slice(std::string_view name, std::optional<double> fraction) override {
        const BoxRegion region{mesh_, window_offset(), fraction};
        if (const auto found = std::ranges::find(field_names, name); found != field_names.end())
            return read_grid_field(int(found - field_names.begin()), region);
        if (const std::optional<MomentField> moment = deck_.find_moment(name))
            return node_field(region, moments_.values(*moment, steps_), 1);
        if (name == "phi" && poisson_)
            return node_field(region, poisson_->potential(electrodes_.at(time())), mesh_.units.potential());
        for (const Histogram& histogram : deck_.output.histograms) {
            if (histogram.name == name)
                return bin_particles(deck_, histogram, species_[histogram.species].read(window_cells_, 1));
        }
        throw input_error(
            "there is no field '{}'; there are {}{}, a species' name with _density, _jx to _jz or _temperature, and "
            "the deck's histograms",
            name, fmt::join(field_names, ", "), poisson_ ? ", phi" : "");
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
    // From E, B and x at step n and u at n - 1/2, to E, B and x at n + 1 and u and j at n + 1/2.
    void electromagnetic_step() {
        advance_window();
        sources_.find_current([&] { advance_particles(kernel::DEPOSIT_CURRENT); });
        ledger_.tally_filter(fields_, sources_);
        maxwell_->advance(fields_, sources_, [&](bool is_second_half) {
            for (int i = 0; i < std::ssize(currents_); ++i) {
                currents_[i].apply(fields_, steps_, is_second_half, window_cells_ - window_moved_,
                                   ledger_.work_of_source(i));
            }
        });
        ledger_.tally_filter(fields_, sources_);
        if (window_moved_ != 0) shift_fields();
    }

    // From E and x at step n and u at n - 1/2, to E, x and rho at n + 1 and u at n + 1/2.
    void electrostatic_step() {
        advance_particles(0);
        deposit_charge();  // in a second pass, once the particles are sorted into their new tiles
        for (int a = 0; a < mesh_.dimensions(); ++a) queue_->zero(fields_.evolved[a].words());
        poisson_->add_field(fields_, sources_, faintest_charge(), electrodes_.at(double(steps_ + 1) * deck_.dt));
    }

    // One pass gathers, pushes, and does the `other_stages`.
    void advance_particles(int other_stages) {
        const ParticlePass pass = run_pass({.stages = kernel::MEASURE_ENERGY | kernel::PUSH_MOMENTUM |
                                                      kernel::PUSH_POSITION | kernel::STORE_PARTICLES | other_stages,
                                            .window_moves = window_moved_ != 0});
        const Births births = processes_.after_push(species_, pass, ledger_);
        for (int s = 0; s < std::ssize(species_); ++s) {
            std::function<void(const kernel::ParticleRange&)> tally_created;
            if (ledger_.follows(s)) {
                ledger_.tally(s, species_[s].pushed(), kernel::TALLY_PRESENT);
                tally_created = [&](const kernel::ParticleRange& range) {
                    ledger_.tally(s, range, kernel::TALLY_CREATED);
                };
            }
            species_[s].settle(pass, births[s], tally_created);
        }
        processes_.after_sort(species_, pass.step);
    }

    void measure() {
        history_.measure_fields(fields_, steps_);
        ledger_.end_step(steps_, window_cells_, fields_, sources_);
        moments_.end_step(steps_);
    }

    /// `which` indexes `field_names`.
    PlasmaField read_grid_field(int which, const BoxRegion& region) {
        if (which < first_current) {
            domain_.gather(*queue_, fields_.evolved[which].words());
            if (!ranks().is_root()) return {};
            return read_box(*queue_, region, which, fields_.evolved[which], mesh_.field_unit(which));
        }
        if (which < charge_field) {
            if (!maxwell_) throw input_error("an electrostatic plasma has no {}", field_names[which]);
            const int axis = which - first_current;
            domain_.gather(*queue_, sources_.current[axis]);
            if (!ranks().is_root()) return {};
            return read_box(*queue_, region, axis, sources_.current[axis],
                            sources_.current_unit(axis) * mesh_.units.current(), window_moved_);
        }
        if (maxwell_) deposit_charge();
        if (!ranks().is_root()) return {};
        return read_box(*queue_, region, kernel::CHARGE_COMPONENT, sources_.charge,
                        sources_.charge_unit() * mesh_.units.charge_density());
    }

    // The moving window travels along +x at c, in whole cells: floor(c (t - t_start) / dx) of them, with c = dx = 1.
    // Both ends of x are then conducting walls that absorb particles.
    void advance_window() {
        const double light = double(steps_ + 1) * mesh_.dt - deck_.window_start.value_or(HUGE_VAL) / mesh_.units.time;
        window_moved_ = int(light >= double(window_cells_ + 1));
        window_cells_ += window_moved_;
    }

    void shift_fields() {
        if (deck_.output.balance) history_.measure_field_energy(fields_, ledger_.unshifted_energy());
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
        history_.fetch(steps_, std::bind_front(&Ledger::complete, &ledger_));
        if (poisson_) require_converged();
    }

    void require_converged() const {
        if (!poisson_->has_failed()) return;
        throw make_error(
            "{}: Poisson's equation has not converged by step {}; use fewer cells along the longest axis, "
            "or cells whose sides are more alike",
            deck_.source, steps_);
    }

    void deposit_charge(const std::function<bool(int)>& is_chosen = {}) {
        sources_.find_charge([&] { run_pass({.stages = kernel::DEPOSIT_CHARGE}, is_chosen); });
    }

    /// By default every species takes part. Returns the pass with its members filled in.
    ParticlePass run_pass(ParticlePass work, const std::function<bool(int)>& is_chosen = {}) {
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
        return work;
    }

    // Leapfrog needs u half a step before x.
    void stagger_momenta() {
        for (int s = 0; s < std::ssize(species_); ++s) {
            const std::optional<Bunch>& bunch = deck_.species[s].bunch;
            run_pass({.stages = kernel::PUSH_MOMENTUM | kernel::STORE_PARTICLES,
                      .steps = -0.5 - (bunch ? bunch->momentum_time() / deck_.dt : 0)},
                     [s](int chosen) { return chosen == s; });
        }
    }

    void solve_initial_field() {
        if (!estimate_.solves_poisson) return;
        FixedPointGrid immobile =
            add_bunch_fields(*queue_, mesh_, deck_, estimate_.starts,
                             std::bind_front(&PicSimulation::deposit_charge, this), sources_, fields_);
        poisson_.emplace(*queue_, mesh_, std::move(immobile), mesh_.spacing);
        poisson_->add_field(fields_, sources_, faintest_charge(), electrodes_.at(0));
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
    Ledger ledger_;
    Moments moments_;
    Processes processes_;
    Electrodes electrodes_;
    std::deque<CurrentSource> currents_;  // the lasers' antennas, and then the deck's currents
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

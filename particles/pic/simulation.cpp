#include "particles/pic/simulation.h"

#include <deque>

#include "particles/memory.h"
#include "particles/pic/background.h"
#include "particles/pic/history.h"
#include "particles/pic/kernels/migrate.h"
#include "particles/pic/maxwell.h"
#include "particles/pic/poisson.h"
#include "particles/pic/population.h"

namespace trine::particles {
namespace {

constexpr std::array<std::string_view, 10> field_names{"Ex", "Ey", "Ez", "Bx", "By", "Bz", "jx", "jy", "jz", "rho"};
constexpr int first_current = kernel::COMPONENTS, charge_field = first_current + 3;

ResourceEstimate checked_estimate(const Deck& deck, const DeviceInfo& device, int ranks) {
    if (device.caps_loops) throw input_error("{} is too old for plasma; use Mesa 25 or the cpu backend", device.name);
    ResourceEstimate expected = estimate_resources(deck);
    require_memory(deck.source, expected.bytes_per_rank(ranks), device.name, device.memory_bytes);
    return expected;
}

std::vector<double> fetch(Queue& queue, const Reals& stored, std::size_t first, std::size_t count) {
    return stored.read(queue, count, first);
}

template <class T>
std::vector<T> fetch(Queue& queue, const Buffer<T>& stored, std::size_t first, std::size_t count) {
    std::vector<T> values(count);
    queue.download(values, stored, first);
    return values;
}

/// The part of a stored array that lies in the box, which has moved `travel` cells. The array may be a cell `behind`.
template <class Stored>
PlasmaField cropped(Queue& queue, const Mesh& mesh, int component, const Stored& stored, double unit, double travel,
                    std::optional<double> layer, int behind = 0) {
    const kernel::YeeGrid& grid = mesh.grid;
    Index points{};
    for (int a = 0; a < 3; ++a)
        points[a] = grid.cells[a] + int(grid.periodic[a] == 0 && !mesh.between_nodes(component, a));
    PlasmaField field{.points = {points.begin(), points.begin() + mesh.dimensions()}};
    for (int a = 0; a < mesh.dimensions(); ++a) {
        field.first.push_back(mesh.coordinate(a, mesh.between_nodes(component, a) ? 0.5 : 0) + (a == 0 ? travel : 0));
        field.spacing.push_back(mesh.axes[a].spacing());
    }
    int lowest = grid.first[2];
    if (layer && mesh.dimensions() == 3) {
        const int below = std::min(int(*layer * points[2]), points[2] - 1);
        lowest += below;
        field.first[2] += below * field.spacing[2];
        field.points[2] = points[2] = 1;
    }
    field.values.resize(std::size_t(points[0]) * points[1] * points[2]);
    if (stored.size() == 0) return field;

    const std::size_t begin = mesh.flat({0, 0, lowest}),
                      end = std::min(mesh.flat({0, 0, lowest + points[2]}), stored.size());
    const auto values = fetch(queue, stored, begin, end - begin);
    for (int row = 0; row < points[1] * points[2]; ++row) {
        const std::size_t first =
            mesh.flat({grid.first[0] + behind, grid.first[1] + row % points[1], lowest + row / points[1]}) - begin;
        for (int x = 0; x < points[0] - behind; ++x) {
            field.values[std::size_t(row) * points[0] + x] = unit * double(values[first + x]);
        }
    }
    return field;
}

class Cartesian final : public Simulation {
public:
    Cartesian(Deck given, std::unique_ptr<Queue> on, Ranks& among)
        : deck_(std::move(given)),
          queue_(std::move(on)),
          expected_(checked_estimate(deck_, queue_->device().info(), among.size())),
          mesh_(deck_),
          domain_(mesh_, deck_, among),
          fields_(*queue_, mesh_, domain_, deck_),
          populations_(populate()),
          sources_(*queue_, mesh_, domain_, deck_, peak_charge()),
          history_(*queue_, mesh_, domain_, deck_, kinetic_units()) {
        if (deck_.solver == Solver::electromagnetic) maxwell_.emplace(*queue_, mesh_, domain_);
        solve_for_start();
        pass({.stages = kernel::PUSH | kernel::STORE_PARTICLES, .steps = -0.5});
        history_.measure_fields(fields_, 0);
    }

    [[nodiscard]] const Deck& deck() const override { return deck_; }
    [[nodiscard]] const ResourceEstimate& estimate() const override { return expected_; }
    [[nodiscard]] Queue& queue() override { return *queue_; }
    [[nodiscard]] Ranks& ranks() const override { return domain_.ranks(); }
    [[nodiscard]] std::int64_t steps() const override { return steps_; }
    [[nodiscard]] double window_offset() const override { return double(travel_) * mesh_.axes[0].spacing(); }

    void step(std::int64_t count) override {
        if (count < 0) throw input_error("a plasma cannot take {} steps", count);
        unless_broken([&] {
            for (std::int64_t i = 0; i < count; ++i) {
                maxwell_ ? electromagnetic_step() : electrostatic_step();
                if (!history_.has_room_for(steps_ + 1)) history_.fetch(steps_);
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
        if (!archive.restores()) complete_history();  // which throws rather than save a plasma that is infinite
        archive.serialise("step", steps_);
        archive.serialise("travel", travel_);
        archive.serialise("window_moved", window_moved_);
        archive.within("fields", [&] { fields_.serialise(archive); });
        maxwell_ ? archive.within("absorbers", [&] { maxwell_->serialise(archive); })
                 : archive.within("poisson", [&] { poisson_->serialise(archive); });
        for (std::size_t s = 0; s < populations_.size(); ++s)
            archive.within("species/" + deck_.species[s].name, [&] { populations_[s].serialise(archive); });
        archive.within("sources", [&] { sources_.serialise(archive); });
        archive.within("history", [&] { history_.serialise(archive); });
        if (archive.restores() && !maxwell_) deposit_charge();
    }

    PlasmaField slice(std::string_view name, std::optional<double> share) override {
        const int which = int(std::ranges::find(field_names, name) - field_names.begin());
        if (which < first_current) {
            domain_.assemble(*queue_, fields_.own[which].words());
            if (!ranks().leads()) return {};
            return cropped(*queue_, mesh_, which, fields_.own[which], mesh_.field_unit(which), window_offset(), share);
        }
        if (which < charge_field) {
            if (!maxwell_) throw input_error("an electrostatic plasma has no {}", name);
            const int axis = which - first_current;
            domain_.assemble(*queue_, sources_.current[axis]);
            if (!ranks().leads()) return {};
            return cropped(*queue_, mesh_, axis, sources_.current[axis],
                           sources_.per_current(axis) * mesh_.units.current(), window_offset(), share, window_moved_);
        }
        if (which > charge_field) {
            throw input_error("there is no field '{}'; there are {}", name, fmt::join(field_names, ", "));
        }
        if (maxwell_) deposit_charge();
        if (!ranks().leads()) return {};
        return cropped(*queue_, mesh_, on_nodes, sources_.charge, sources_.per_charge() * mesh_.units.charge_density(),
                       window_offset(), share);
    }

    PlasmaParticles sample(std::string_view species, double share) override {
        std::vector<std::string_view> names;
        for (std::size_t s = 0; s < populations_.size(); ++s) {
            if (names.emplace_back(deck_.species[s].name) == species) return populations_[s].read(travel_, share);
        }
        throw input_error("there is no species '{}'; the deck has {}", species,
                          names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
    }

    std::int64_t particle_count() override {
        std::int64_t count = 0;
        for (Population& population : populations_) count += population.count();
        ranks().sum({&count, 1});
        return count;
    }

    [[nodiscard]] std::uint64_t device_bytes() const override {
        std::uint64_t sum = fields_.bytes() + sources_.bytes() + (maxwell_ ? maxwell_->bytes() : poisson_->bytes());
        for (const Population& population : populations_) sum += population.bytes();
        return sum;
    }

private:
    static constexpr int moving = kernel::PUSH | kernel::DRIFT | kernel::STORE_PARTICLES | kernel::MEASURE_ENERGY;

    void electromagnetic_step() {
        const double reach = double(steps_ + 1) * mesh_.dt - deck_.window_start.value_or(HUGE_VAL) / mesh_.units.time;
        window_moved_ = int(reach >= double(travel_ + 1));
        travel_ += window_moved_;
        sources_.find_current(
            [&] { pass({.stages = moving | kernel::DEPOSIT_CURRENT, .window_moves = window_moved_ != 0}); });
        maxwell_->advance(fields_, sources_);
        if (window_moved_ == 0) return;
        fields_.slide(travel_);
        maxwell_->slide();
    }

    void electrostatic_step() {
        pass({.stages = moving});
        deposit_charge();
        for (int a = 0; a < mesh_.dimensions(); ++a) queue_->zero(fields_.own[a].words());
        poisson_->add_field(fields_, sources_);
    }

    void complete_history() {
        if (history_.has(steps_)) return;
        unless_broken([&] {
            pass({.stages = kernel::MEASURE_ENERGY});
            history_.fetch(steps_);
        });
    }

    void deposit_charge() {
        sources_.find_charge([&] { pass({.stages = kernel::DEPOSIT_CHARGE}); });
    }

    void pass(Pass work) {
        if (history_.has(steps_)) work.stages &= ~kernel::MEASURE_ENERGY;
        work.travel = travel_;
        work.time = double(steps_ + 1) * mesh_.dt;
        work.fields = &fields_;
        work.sources = &sources_;
        work.tallies = history_.tallies();
        for (int s = 0; s < std::ssize(populations_); ++s) {
            work.tally = history_.kinetic_tally(steps_, s);
            populations_[s].run(work);
        }
    }

    // Maxwell's equations only preserve Gauss's law, so it must hold at the start.
    void solve_for_start() {
        if (maxwell_ && (deck_.background == Background::matched || peak_charge() == 0)) return;
        deposit_charge();
        poisson_.emplace(*queue_, mesh_, background_charge(*queue_, mesh_, deck_, sources_));
        poisson_->add_field(fields_, sources_);
        if (maxwell_) poisson_.reset();
    }

    /// A step that fails part of the way cannot be taken again, so the error stays.
    void unless_broken(const std::function<void()>& work) {
        if (failure_) std::rethrow_exception(failure_);
        try {
            work();
        } catch (...) {
            failure_ = std::current_exception();
            throw;
        }
    }

    std::deque<Population> populate() {
        std::deque<Population> made;
        for (int s = 0; s < std::ssize(deck_.species); ++s) {
            made.emplace_back(*queue_, mesh_, domain_, deck_, s, expected_.peak_density[s], expected_.peak_count[s]);
        }
        return made;
    }

    [[nodiscard]] double peak_charge() const {
        double sum = 0;
        for (const Population& population : populations_) sum += population.peak_charge();
        return sum;
    }

    [[nodiscard]] std::vector<double> kinetic_units() const {
        std::vector<double> units;
        for (const Population& population : populations_) units.push_back(population.energy_unit());
        return units;
    }

    Deck deck_;
    std::unique_ptr<Queue> queue_;
    ResourceEstimate expected_;
    Mesh mesh_;
    Domain domain_;
    Fields fields_;
    std::deque<Population> populations_;
    Sources sources_;
    History history_;
    std::optional<Maxwell> maxwell_;
    std::optional<Poisson> poisson_;
    std::int64_t steps_ = 0, travel_ = 0;
    int window_moved_ = 0;  // the cells, in the latest step
    std::exception_ptr failure_;
};

}  // namespace

bool is_sampled(std::uint32_t id, double share) { return kernel::multiply_xorshift_hash(id) <= share * UINT32_MAX; }

std::unique_ptr<Simulation> make_simulation(Deck deck, std::unique_ptr<Queue> queue, Ranks& ranks) {
    return std::make_unique<Cartesian>(std::move(deck), std::move(queue), ranks);
}

std::string describe_decomposition(const Deck& deck, int ranks) {
    if (!Domain::suits_slabs(deck, ranks)) return "each takes a share of the particles, and advances the whole grid";
    const int axis = deck.dimensions - 1;
    return fmt::format("each takes a slab of about {} cells along {}", deck.axes[axis].cells / ranks, "xyz"[axis]);
}

}  // namespace trine::particles

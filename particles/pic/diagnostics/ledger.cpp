#include "particles/pic/diagnostics/ledger.h"

#include <numeric>

#include "particles/pic/history.h"
#include "particles/pic/kernels/accumulator.h"

TRINE_DECLARE_KERNEL(particle_tally32, ParticleTallyArgs)
TRINE_DECLARE_KERNEL(particle_tally64, ParticleTallyArgs)
TRINE_DECLARE_KERNEL(field_tally32, FieldTallyArgs)
TRINE_DECLARE_KERNEL(field_tally64, FieldTallyArgs)

namespace trine::particles {
namespace {

constexpr int ledger_rows = 256;

}  // namespace

Ledger::Ledger(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck,
               std::deque<ParticleSpecies>& species)
    : queue_(queue),
      mesh_(mesh),
      domain_(domain),
      deck_(deck),
      species_(species),
      layout_(deck),
      entries_(ledger_entries(deck)),
      flows_(entries_.size()) {
    if (entries_.empty()) return;
    accumulators_ = {queue.device(), std::size_t(ledger_rows) * layout_.size * kernel::ACCUMULATOR_WORDS};
    queue.zero(accumulators_);
    note_species();
}

void Ledger::note_species() {
    base_u_.clear();
    weight_units_.clear();
    for (const ParticleSpecies& one : species_) {
        base_u_.push_back(one.base_u());
        weight_units_.push_back(one.weight_unit());
    }
}

kernel::Ptr<kernel::int64> Ledger::accumulator(int index) const {
    return {accumulators_.ptr().at + std::size_t(on_device_ * layout_.size + index) * kernel::ACCUMULATOR_WORDS};
}

kernel::Ptr<kernel::int64> Ledger::in_balance(int index) const {
    return deck_.output.balance ? accumulator(index) : kernel::Ptr<kernel::int64>{};
}

kernel::Ptr<kernel::int64> Ledger::lost_to_gas(int species) const {
    return in_balance(LedgerLayout::of_species(species) + kernel::LOST_TO_GAS);
}

void Ledger::note_injection(const Injection& injection, std::span<const NewParticle> made) {
    const double charge = charge_of(deck_, deck_.species[injection.species]);
    for (const NewParticle& particle : made) open_.injected_charge[injection.wall.index()] += charge * particle.weight;
}

bool Ledger::follows(int species) const {
    return deck_.output.balance || std::ranges::count(deck_.output.tracks, species, &Track::species) > 0;
}

void Ledger::launch(int species, kernel::ParticleTallyArgs args) {
    if (args.range.capacity == 0) return;
    args.accumulators = accumulator(LedgerLayout::of_species(species));
    args.grid = mesh_.grid;
    queue_.run("tally particles", mesh_.float64 ? kernel::particle_tally64 : kernel::particle_tally32,
               teams_for(args.range), args);
}

// A species' tracks are consecutive among the deck's.
void Ledger::tally(int species, const kernel::ParticleRange& range, int stage) {
    kernel::ParticleTallyArgs args{.range = range, .stage = stage};
    const std::vector<Track>& tracks = deck_.output.tracks;
    for (int i = 0; i < std::ssize(tracks); ++i) {
        if (tracks[i].species != species) continue;
        if (args.track_count == 0) args.tracks = accumulator(layout_.tracks + i * kernel::TRACK_TALLIES);
        args.tracked_ids[args.track_count++] = tracks[i].id;
    }
    launch(species, args);
}

void Ledger::tally_filter(const Fields& fields, const Sources& sources) {
    if (sources.unfiltered_current[0].size() == 0) return;
    const Range segments = domain_.part_of(mesh_.grid.segments);
    kernel::FieldTallyArgs args{.fields = pointers_to(fields.evolved),
                                .accumulators = accumulator(layout_.filter),
                                .grid = mesh_.grid,
                                .stage = kernel::SUM_FILTER_WORK,
                                .first_segment = int(segments.first)};
    for (int a = 0; a < 3; ++a) {
        args.current[a] = sources.current[a].ptr();
        args.unfiltered_current[a] = sources.unfiltered_current[a].ptr();
        args.current_unit[a] = sources.current_unit(a);
    }
    queue_.run("tally filter", mesh_.float64 ? kernel::field_tally64 : kernel::field_tally32, {int(segments.count)},
               args);
}

void Ledger::measure_fields(const Fields& fields, const Sources& sources) {
    const auto measure = mesh_.float64 ? kernel::field_tally64 : kernel::field_tally32;
    kernel::FieldTallyArgs args{.fields = pointers_to(fields.evolved),
                                .charge = sources.charge.ptr(),
                                .grid = mesh_.grid,
                                .first_plane = int(domain_.planes().first),
                                .end_plane = int(domain_.planes().end())};
    const auto sum_over = [&](Wall wall, int stage) {
        args.accumulators = accumulator(layout_.walls + wall.index());
        args.charge_to_field = sources.charge_unit() * mesh_.spacing[wall.axis];
        args.stage = stage, args.axis = wall.axis, args.end = wall.end;
        const auto points = int(mesh_.points() / mesh_.grid.points[wall.axis]);
        queue_.run("tally wall", measure, {divide_up(points, kernel::WALL_POINTS_PER_TEAM)}, args);
    };
    if (deck_.output.balance) {
        for (const Electrode& electrode : deck_.electrodes) sum_over(electrode.wall, kernel::SUM_SURFACE_CHARGE);
        for (int index = 0; index < Wall::count; ++index) {
            const Wall wall = Wall::at(index);
            if (mesh_.axes[wall.axis].fields[wall.end] == FieldBoundary::absorbing)
                sum_over(wall, kernel::SUM_POYNTING_FLUX);
        }
    }
    args.stage = kernel::READ_PROBE;
    for (int i = 0; i < std::ssize(deck_.output.probes); ++i) {
        const Place place = mesh_.locate(deck_.output.probes[i].position).value();
        Index point{};
        for (int a = 0; a < 3; ++a) {
            point[a] = mesh_.grid.first[a] + (args.probe.cell[a] = place.cell[a]);
            args.probe.fraction[a] = float(place.fraction[a]);
        }
        args.accumulators = accumulator(layout_.probes + i * kernel::COMPONENTS);
        if (domain_.measures(point)) queue_.run("probe", measure, {1}, args);
    }
}

void Ledger::end_step(std::int64_t step, std::int64_t window_cells, const Fields& fields, const Sources& sources) {
    if (entries_.empty()) return;
    for (int s = 0; s < std::ssize(species_); ++s) {
        if (step == 0 && follows(s)) tally(s, species_[s].compact(), kernel::TALLY_PRESENT);
        const Species& species = deck_.species[s];
        if (!deck_.output.balance || !has_external_e(deck_) || charge_of(deck_, species) == 0) continue;
        launch(s, {.range = species_[s].compact(),
                   .evolved = pointers_to(fields.evolved),
                   .external_fields = pointers_to(fields.external),
                   .q_dt_over_2m = species.charge / species.mass * mesh_.dt / 2,
                   .stage = kernel::TALLY_EXTERNAL_POWER});
    }
    measure_fields(fields, sources);
    open_.step = step;
    open_.window_cells = window_cells;
    ended_.push_back(std::exchange(open_, {}));
    if (++on_device_ == ledger_rows) fetch();
}

void Ledger::fetch() {
    std::vector<kernel::int64> words(std::size_t(on_device_) * layout_.size * kernel::ACCUMULATOR_WORDS);
    queue_.download(words, accumulators_);
    queue_.zero(accumulators_);
    domain_.ranks().sum(words);
    for (std::size_t next = 0; on_device_ > 0; --on_device_) {
        LedgerRow& row = ended_[ended_.size() - on_device_];
        for (int i = 0; i < layout_.size; ++i) row.sums.push_back(decode_accumulator(words, next++, deck_, row.step));
    }
}

void Ledger::complete(PlasmaSample& sample) {
    if (entries_.empty()) return;
    if (std::ssize(ended_) == on_device_) fetch();
    LedgerRow row = std::move(ended_.front());
    ended_.pop_front();
    TRINE_ASSERT(row.step == sample.step);
    const LedgerReading reading{row, previous_, base_u_, weight_units_,
                                sample.electric_energy + sample.magnetic_energy};

    std::array<double, int(Account::none) + 1> totals{};
    const auto total = [&](Account account) -> double& { return totals[int(account)]; };
    for (std::size_t i = 0; i < entries_.size() && entries_[i].read; ++i) {
        const LedgerEntry& entry = entries_[i];
        if (entry.is_flow && row.step > 0) flows_[i] += entry.read(reading);
        total(entry.account) += sample.diagnostics.emplace_back(entry.is_flow ? flows_[i] : entry.read(reading));
    }
    const double energy =
        std::accumulate(sample.kinetic_energy.begin(), sample.kinetic_energy.end(), reading.field_energy);
    if (row.step == 0) first_energy_ = energy, first_charge_ = total(Account::total_charge);
    total(Account::energy_error) = energy - first_energy_ - total(Account::energy_in) + total(Account::energy_out);
    total(Account::charge_error) =
        total(Account::total_charge) - first_charge_ - total(Account::charge_in) + total(Account::charge_out);
    while (sample.diagnostics.size() < entries_.size())
        sample.diagnostics.push_back(total(entries_[sample.diagnostics.size()].account));
    previous_ = std::move(row);
}

void Ledger::serialise(Archive& archive) {
    if (entries_.empty()) return;
    previous_.sums.resize(layout_.size);
    archive.serialise_span<double>("flows", std::span(flows_));
    archive.serialise_span<double>("last_sums", std::span(previous_.sums));
    archive.serialise("last_travel", previous_.window_cells);
    archive.serialise("first_energy", first_energy_);
    archive.serialise("first_charge", first_charge_);
    note_species();  // a checkpoint has its own base_u
    ended_.clear();
    on_device_ = 0;
    queue_.zero(accumulators_);
}

}  // namespace trine::particles

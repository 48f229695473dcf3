#include "engine/plasma/plasma_writer.h"

#include "engine/output/provenance.h"
#include "engine/plasma/description.h"
#include "engine/plasma/openpmd.h"
#include "engine/plasma/plasma_reader.h"
#include "engine/run/rank_commands.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

// The history that a crash can lose: a moment, or a share of the run so far, lest a long one have countless files.
constexpr std::chrono::seconds usual_wait(2);
constexpr int waits_per_run = 100;

Json manifest_of(particles::Simulation& simulation, const std::vector<Column>& columns) {
    const particles::Deck& deck = simulation.deck();
    Json settings = settings_of(deck);
    settings.update(settings_of(simulation.queue().device().info()));
    settings["ranks"] = simulation.ranks().size();
    Json history = Json::array();
    for (const Column& column : columns)
        history.push_back({{"name", column.name}, {"unit", column.unit}, {"unit_si", column.unit_si}});
    return {{"settings", settings},
            {"warnings", simulation.estimate().warnings},
            {"peak_densities", simulation.estimate().peak_density},
            {"history", history},
            {"inputs", values_of(deck.text, deck.settings, {"time.steps", "time.end", "output.every"})}};
}

}  // namespace

PlasmaWriter::PlasmaWriter(const RunTarget& target, particles::Simulation& simulation)
    : simulation_(simulation),
      columns_(history_columns(simulation.deck())),
      claim_(target, plasma_files, manifest_of(simulation, columns_)) {
    if (!claim_.resumes()) claim_.save_text(deck_file, simulation.deck().text);
}

void PlasmaWriter::take_up(std::int64_t first_step) {
    const PlasmaReader earlier(claim_.folder());
    rows_ = std::int64_t(earlier.rows());
    claim_.require_uncut(
        std::max(rows_ - 1, earlier.snapshots().empty() ? -1 : std::int64_t(earlier.snapshots().back())));
    if (rows_ < first_step) {
        throw input_error("cannot resume {}: {} is missing", claim_.folder().string(),
                          history_files.name(rows_).string());
    }
    if (!claim_.repeats()) set_aside(first_step);
    claim_.save_text(deck_file, simulation_.deck().text);
}

// From the end backwards, so that a crash on the way leaves a shorter run.
void PlasmaWriter::set_aside(std::int64_t first_step) {
    std::vector<std::uint64_t> firsts = history_files.numbers_in(claim_.folder());
    for (; rows_ > first_step; firsts.pop_back()) {
        const auto first = std::int64_t(firsts.back());
        const fs::path name = history_files.name(first);
        if (first >= first_step) {
            claim_.set_aside(name);
        } else {
            History history = read_history(hdf5::Object::open_file(claim_.folder() / name), columns_);
            history.cut_to(first_step - first);
            claim_.set_aside(name, [&](const hdf5::Object& file) { write(file, history); });
        }
        rows_ = std::max(first, first_step);
    }
    for (const std::uint64_t step : snapshot_files.numbers_in(claim_.folder())) {
        if (std::int64_t(step) >= first_step) claim_.set_aside(snapshot_files.name(step));
    }
}

void PlasmaWriter::save_snapshot() {
    writes_.wait();
    const fs::path name = snapshot_files.name(simulation_.steps());
    if (claim_.resumes() && fs::exists(claim_.folder() / name)) return;
    give(simulation_.ranks(), {Order::snapshot});
    writes_.add([this, name, snapshot = take_snapshot(simulation_)] {
        claim_.save_foreign(name, [&](const fs::path& hidden) {
            hdf5::Object file = hdf5::Object::create_file(hidden, storage_of(claim_.manifest()));
            stamp_as_guest(file, claim_.manifest());
            write_openpmd(file, simulation_.deck(), snapshot, claim_.target().compression);
            file.close();
        });
    });
    ++snapshots_;
}

void PlasmaWriter::poll() {
    const Clock::time_point now = Clock::now();
    const bool is_due = now - saved_history_ >= std::max<Clock::duration>(usual_wait, (now - began_) / waits_per_run);
    const bool would_wait_anyway = simulation_.steps() % simulation_.deck().output.every == 0;
    if ((writes_.is_idle() || would_wait_anyway) && is_due) flush();
}

void PlasmaWriter::write(const hdf5::Object& file, const History& history) const {
    create_history(file, columns_, history.size());
    write_history(file, columns_, history);
}

Pending PlasmaWriter::flush() {
    if (rows_ <= simulation_.steps()) {
        give(simulation_.ranks(), {Order::history});
        writes_.add([this, name = history_files.name(rows_), history = tabulate(simulation_.history(rows_))] {
            claim_.save(name, [&](const hdf5::Object& file) { write(file, history); });
        });
        rows_ = simulation_.steps() + 1;
        saved_history_ = Clock::now();
    }
    return writes_.pending();
}

void PlasmaWriter::drain() {
    flush();
    writes_.wait();
}

void PlasmaWriter::finish(const Json& summary) {
    drain();
    claim_.finish(summary);
}

}  // namespace trine::engine

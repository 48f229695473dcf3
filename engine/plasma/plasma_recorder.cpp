#include "engine/plasma/plasma_recorder.h"

#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "engine/plasma/openpmd.h"
#include "engine/plasma/plasma_reader.h"

namespace trine::engine {

namespace fs = std::filesystem;

SavedOutput PlasmaRecorder::saved_output(std::int64_t next_step) const {
    const PlasmaReader run(output_.folder());
    SavedOutput saved;
    for (const std::uint64_t step : run.snapshots())
        saved.files.push_back({snapshot_files.name(step), std::int64_t(step), std::int64_t(step)});

    const std::vector<std::uint64_t> first_steps = history_files.numbers_in(output_.folder());
    for (std::size_t i = 0; i < first_steps.size(); ++i) {
        const auto first = std::int64_t(first_steps[i]);
        const auto end = std::int64_t(i + 1 < first_steps.size() ? first_steps[i + 1] : run.rows());
        const auto write_prefix = [this, first](const hdf5::Object& file, std::int64_t end_step) {
            History history = output_.stored().read_file(
                history_files.name(first), [this](const hdf5::Object& whole) { return read_history(whole, columns_); });
            history.cut_to(end_step - first);
            write(file, history);
        };
        saved.files.push_back({history_files.name(first), first, end - 1, write_prefix});
    }
    if (std::int64_t(run.rows()) < next_step) saved.missing = history_files.name(run.rows());
    return saved;
}

void PlasmaRecorder::begin() {
    if (output_.resumes()) rows_ = std::int64_t(PlasmaReader(output_.folder()).rows());
}

void PlasmaRecorder::record() {
    const std::int64_t step = simulation_.step();
    if (step > 0) flush_history_if_due();
    simulation_.release_history(rows_);
    const bool is_first = !output_.resumes() && snapshots_written_ == 0;
    if (step % deck_->output.every == 0 || step == deck_->steps || is_first) save_snapshot();
}

void PlasmaRecorder::save_snapshot() {
    writes_.wait();
    last_snapshot_step_ = simulation_.step();
    const fs::path name = snapshot_files.name(last_snapshot_step_);
    if (output_.resumes() && fs::exists(output_.folder() / name)) return;

    simulation_.command_workers(PlasmaSimulation::download_snapshot_command);
    writes_.add([this, name, snapshot = download_snapshot(simulation_.solver())] {
        const auto write = [&](const hdf5::Object& file) {
            write_openpmd(file, *deck_, snapshot, output_.target().compression);
        };
        output_.save(name, write, true);
    });
    ++snapshots_written_;
}

// A crash loses at most 2 s of history, or 1% of the run so far, which keeps the number of files of a long run small.
void PlasmaRecorder::flush_history_if_due() {
    constexpr std::chrono::seconds shortest_interval(2);
    constexpr int intervals_per_run = 100;
    const Clock::time_point now = Clock::now();
    const bool is_due =
        now - history_saved_at_ >= std::max<Clock::duration>(shortest_interval, (now - began_) / intervals_per_run);
    const bool would_wait_anyway = simulation_.step() % deck_->output.every == 0;
    if ((writes_.is_idle() || would_wait_anyway) && is_due) flush();
}

void PlasmaRecorder::write(const hdf5::Object& file, const History& history) const {
    create_history(file, columns_, history.size());
    write_history(file, columns_, history);
}

void PlasmaRecorder::note_energy_error(const History& history) {
    if (!deck_->output.balance) return;
    const auto latest = [&](const char* name) {
        return history.values.at(std::ranges::find(columns_, name, &Column::name) - columns_.begin()).back();
    };
    const double supplied = latest("total_energy") + latest("energy_out") - latest("energy_error");
    energy_error_ = std::abs(latest("energy_error")) / std::max(std::abs(supplied), latest("total_energy"));
}

Pending PlasmaRecorder::flush() {
    if (rows_ <= simulation_.step()) {
        simulation_.command_workers(PlasmaSimulation::download_history_command);
        History rows = tabulate(simulation_.solver().history(rows_));
        note_energy_error(rows);
        writes_.add([this, name = history_files.name(rows_), history = std::move(rows)] {
            output_.save(name, [&](const hdf5::Object& file) { write(file, history); });
        });
        rows_ = simulation_.step() + 1;
        history_saved_at_ = Clock::now();
    }
    return writes_.pending();
}

void PlasmaRecorder::finish(const std::optional<RunProgress>& progress) {
    // The viewer's recording cannot be resumed to reach its next snapshot, so it ends with one.
    if (!progress && last_snapshot_step_ != simulation_.step()) save_snapshot();
    flush();
    writes_.wait();
    if (simulation_.step() != deck_->steps) return;

    Json summary = Json::object();
    if (progress) {
        summary = {{"seconds", progress->seconds},
                   {"stepping_seconds", progress->stepping_seconds},
                   {"particle_steps", std::uint64_t(simulation_.particle_steps())}};
    }
    simulation_.command_workers(PlasmaSimulation::count_particles_command);
    summary["particles"] = simulation_.solver().particle_count();
    output_.finish(summary);
}

void PlasmaRecorder::report(const RunProgress& progress, Console& console) {
    const bool has_particles = simulation_.particle_steps() > 0;
    const double cells = double(deck_->axes[0].cells) * deck_->axes[1].cells * deck_->axes[2].cells;
    const double work = has_particles ? simulation_.particle_steps() : cells * double(progress.steps);
    if (work > 0) {
        console.say("Took {:.3g} s with recording, and {:.3g} s without: {:.4g} ns per {}-step", progress.seconds,
                    progress.stepping_seconds, 1e9 * progress.stepping_seconds / work,
                    has_particles ? "particle" : "cell");
    }
    constexpr double max_energy_error = 0.05;
    if (energy_error_ > max_energy_error) {
        console.say(
            "warning: the energy is out of balance by {:.0f}%; use a shorter step, finer cells or more particles",
            100 * energy_error_);
    }
    console.say("Wrote {}: {} and the history of {}, {}", output_.folder().string(),
                counted(snapshots_written_, "snapshot"), counted(progress.steps, "step"),
                rounded(double(output_.bytes()), "B"));
}

}  // namespace trine::engine

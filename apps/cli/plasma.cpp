#include "apps/cli/plasma.h"

#include <fmt/ranges.h>

#include "apps/cli/supervisor.h"
#include "engine/output/provenance.h"
#include "engine/plasma/description.h"
#include "engine/plasma/history_export.h"
#include "engine/plasma/plasma_run.h"

namespace trine::cli {
namespace {

namespace fs = std::filesystem;
using engine::disk_bytes, engine::Json, engine::most_particles;
using particles::Deck, particles::ResourceEstimate;

void announce(const Deck& deck, const ResourceEstimate& estimate, const DeviceInfo& device, int ranks) {
    std::vector<int> cells;
    for (int axis = 0; axis < deck.dimensions; ++axis) cells.push_back(deck.axes[axis].cells);
    const std::int64_t snapshots = engine::count_snapshots(deck);
    say("{}: {} cells, about {}, {} of {:.4g} {}, on {}", fs::path(deck.source).stem().string(),
        fmt::join(cells, " x "), counted(most_particles(estimate), "particle"), counted(deck.steps, "step"), deck.dt,
        deck.si ? "s" : "/ omega_p", described(device));
    if (ranks > 1) say("Of {} ranks, {}", ranks, particles::describe_decomposition(deck, ranks));
    say("Needs about {} of {} device's memory, and {} of disk for {}",
        rounded(double(estimate.bytes_per_rank(ranks)), "B"), ranks > 1 ? "each" : "the",
        rounded(disk_bytes(deck, estimate), "B"), counted(snapshots, "snapshot"));
    for (const std::string& warning : estimate.warnings) say("warning: {}", warning);
}

void report(const Deck& deck, const engine::PlasmaOutcome& outcome, const fs::path& folder) {
    const engine::RunProgress& progress = outcome.progress;
    const bool has_particles = outcome.particle_steps > 0;
    const double cells = double(deck.axes[0].cells) * deck.axes[1].cells * deck.axes[2].cells;
    const double work = has_particles ? outcome.particle_steps : cells * double(progress.steps);
    if (work > 0) {
        say("Took {:.3g} s with recording, and {:.3g} s without: {:.4g} ns per {}-step", progress.seconds,
            progress.stepping_seconds, 1e9 * progress.stepping_seconds / work, has_particles ? "particle" : "cell");
    }
    say("Wrote {}: {} and the history of {}, {}", folder.string(), counted(outcome.snapshots, "snapshot"),
        counted(progress.steps, "step"), rounded(double(outcome.bytes), "B"));
}

}  // namespace

void run_plasma(const fs::path& deck_file, const std::vector<std::string>& settings, const DeviceChoice& choice,
                const engine::RunTarget& target, Ranks& ranks) {
    Deck deck = particles::read_deck(deck_file, settings);
    const Json given = engine::values_of(deck.text, settings, {});
    engine::require_agreement(ranks, "another deck", [&] { return engine::to_text(given); });
    if (ranks.leads() && !given.contains(Json::json_pointer("/output/every")))
        deck.output.every = interval_to_resume(target, engine::plasma_files).value_or(deck.output.every);
    const ResourceEstimate estimate = particles::estimate_resources(deck);
    const auto device = open_device(choice);
    announce(deck, estimate, device->info(), ranks.size());
    const auto simulation = particles::make_simulation(deck, device->make_queue(), ranks);

    Supervisor supervisor;
    if (!ranks.leads()) return engine::serve(*simulation);
    const auto outcome = supervisor.follow(deck.steps, "", [&] { return record(*simulation, target, supervisor); });
    if (!outcome) return say_complete(target);
    supervisor.report(outcome->progress, deck.steps);
    report(deck, *outcome, target.folder);
}

void export_plasma(const fs::path& folder, const fs::path& file) {
    const engine::PlasmaReader run(folder);
    if (!run.summary()) say("note: {} is unfinished, so the export ends at its last saved step", folder.string());
    engine::export_history(run, file);
    say("Wrote {}: {}, {}", file.string(), counted(run.rows(), "row"), rounded(double(fs::file_size(file)), "B"));
}

Json describe_plasma_deck(const fs::path& file, const std::vector<std::string>& settings) {
    const Deck deck = particles::read_deck(file, settings);
    const ResourceEstimate estimate = particles::estimate_resources(deck);
    Json json = {{"kind", "plasma deck"}};
    json.update(engine::settings_of(deck));
    for (std::size_t i = 0; i < deck.species.size(); ++i)
        json["species"][i].update({{"peak_density", estimate.peak_density[i]}, {"particles", estimate.peak_count[i]}});
    json.update({{"particles", most_particles(estimate)},
                 {"device_bytes", estimate.device_bytes},
                 {"snapshots", engine::count_snapshots(deck)},
                 {"snapshot_bytes", std::uint64_t(engine::bytes_per_snapshot(deck, estimate))},
                 {"disk_bytes", std::uint64_t(disk_bytes(deck, estimate))},
                 {"warnings", estimate.warnings}});
    return json;
}

Json describe_plasma_run(const fs::path& folder) {
    const engine::PlasmaReader run(folder);
    Json json = {{"kind", "plasma run"},
                 {"format_version", run.manifest().at("format_version")},
                 {"complete", run.summary().has_value()},
                 {"snapshots", run.snapshots().size()},
                 {"history_rows", run.rows()}};
    json.update(run.manifest().at("settings"));
    json["warnings"] = run.manifest().value("warnings", Json::array());
    if (run.summary()) json.update(*run.summary());
    return json;
}

}  // namespace trine::cli

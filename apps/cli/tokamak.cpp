#include "apps/cli/tokamak.h"

#include <fmt/ranges.h>

#include "apps/cli/supervisor.h"
#include "engine/output/provenance.h"
#include "engine/tokamak/mode_scan.h"
#include "engine/tokamak/tokamak_reader.h"
#include "engine/tokamak/tokamak_run.h"

namespace trine::cli {
namespace {

namespace fs = std::filesystem;
using engine::about_mode, engine::disk_bytes, engine::estimate_all;
using engine::Json, engine::ModeRecord, engine::TokamakWriter;
using tokamak::Deck, tokamak::ResourceEstimate;

void announce(const Deck& deck, const ResourceEstimate& estimate, const DeviceInfo& device) {
    const std::string name = fs::path(deck.source).stem(), disk = rounded(disk_bytes(deck, estimate), "B");
    const std::string pace =
        fmt::format("{} of {:.4g} R0/v_th, on {}", counted(deck.steps, "step"), deck.dt, described(device));
    if (const auto& model = deck.gyrokinetic) {
        say("{}: n = {}; {}, about {}, {}, {}", name, fmt::join(model->toroidal_numbers, ", "),
            counted(model->markers.count, "marker"), counted(estimate.triangles, "triangle"),
            counted(estimate.columns, "column"), pace);
        say("Needs about {} of the device's memory, {} of the host's to set up, and {} of disk",
            rounded(double(estimate.device_bytes), "B"), rounded(double(estimate.host_bytes), "B"), disk);
    } else {
        say("{}: {}, {}", name, counted(deck.orbits.size(), "orbit"), pace);
        say("Needs up to {} of disk", disk);
    }
    for (const std::string& assumption : deck.equilibrium().assumed) say("assumed: {}", assumption);
    for (const std::string& warning : estimate.warnings) say("warning: {}", warning);
}

/// The table is the run's result, so it goes to standard output, and each row as soon as it is known.
void print_row(std::string_view n, std::string_view growth, std::string_view frequency, std::string_view remark) {
    fmt::print("{:>5}  {:>18}  {:>18}{}{}\n", n, growth, frequency, remark.empty() ? "" : "  ", remark);
    std::fflush(stdout);
}

void print_row(const ModeRecord& mode) {
    const auto measured = [](double value, double error) {
        if (std::isnan(value)) return std::string("-");
        return fmt::format("{:.4f} +- {:6}", value, std::isnan(error) ? "?" : fmt::format("{:.4f}", error));
    };
    const GyrokineticFit& fit = mode.fit;
    print_row(std::to_string(mode.n), mode.n == 0 ? "-" : measured(fit.growth_rate, fit.growth_rate_error),
              measured(fit.frequency, fit.frequency_error),
              fit.residual_flow ? fmt::format("residual flow {:.4f}", *fit.residual_flow) : "");
}

struct Job {
    std::shared_ptr<const Deck> deck;
    ResourceEstimate estimate;
    std::shared_ptr<Device> device;
    engine::RunTarget target;
    Ranks& ranks;
};

void run_modes(const Job& job) {
    const std::vector<int>& numbers = job.deck->gyrokinetic->toroidal_numbers;
    const std::int64_t steps = job.deck->steps;
    engine::ModeScan scan(job.deck, job.estimate.warnings, *job.device, job.target, job.ranks,
                          [](const std::string& warning) { say("warning: {}", warning); });
    Supervisor supervisor;
    if (!job.ranks.leads()) return scan.serve();
    if (!scan.claim()) return say_complete(job.target);

    print_row("n", "growth (v_th/R0)", "frequency", "");
    try {
        for (const int n : numbers) {
            const auto record = [&] { return scan.record(n, supervisor); };
            if (scan.begin(n)) supervisor.report(supervisor.follow(steps, about_mode(n, ""), record), steps);
            print_row(scan.modes().back());
            if (supervisor.is_stopping()) break;
        }
    } catch (const Error&) {
        scan.save_spectrum();
        throw;
    }
    scan.conclude();

    const std::size_t finished = scan.finished();
    if (finished < numbers.size() && finished == scan.modes().size())
        say("Interrupted before n = {}; the same command with --resume goes on from there", numbers[finished]);
    say("Took {:.3g} s with set-up and recording", scan.seconds());
    say("Wrote {}: {}, {}", job.target.folder.string(), counted(scan.modes().size(), "toroidal number"),
        rounded(double(scan.bytes()), "B"));
}

void run_orbits(const Job& job) {
    const Deck& deck = *job.deck;
    const std::unique_ptr<Queue> queue = job.device->make_queue();
    tokamak::OrbitFollower follower(deck, *queue);  // if there is no room for it, an earlier run is kept
    Supervisor supervisor;
    TokamakWriter writer(job.target, deck, job.device->info(), job.estimate.warnings);
    if (writer.claim().is_complete()) return say_complete(job.target);
    const engine::RunProgress progress =
        supervisor.follow(deck.steps, "", [&] { return engine::follow(follower, writer, supervisor); });

    Json summary = engine::describe(writer.save_orbits(follower.orbits()));
    summary["seconds"] = progress.seconds;
    if (progress.steps == deck.steps) writer.finish(summary);
    fmt::print(
        "{} of {} lost to the wall\nLargest drift: {:.2g} of the energy, and {:.2g} of the edge's flux in the "
        "toroidal momentum\n",
        summary["lost"].get<int>(), counted(deck.orbits.size(), "orbit"), summary["energy_drift"].get<double>(),
        summary["momentum_drift"].get<double>());
    std::fflush(stdout);
    supervisor.report(progress, deck.steps);
    say("Took {:.3g} s with recording", progress.seconds);
    say("Wrote {}: {}, {}", job.target.folder.string(), counted(deck.orbits.size(), "orbit"),
        rounded(double(writer.claim().bytes()), "B"));
}

}  // namespace

void run_tokamak(const fs::path& deck_file, const std::vector<std::string>& settings, const DeviceChoice& choice,
                 const engine::RunTarget& target, Ranks& ranks) {
    const auto deck = std::make_shared<const Deck>(tokamak::read_deck(deck_file, settings));
    engine::require_agreement(ranks, "another deck",
                              [&] { return engine::to_text(engine::values_of(deck->text, settings, {})); });
    if (!deck->gyrokinetic && target.compression.field_error > 0)
        throw InputError("--field-error does not apply to orbits");
    if (!deck->gyrokinetic && ranks.size() > 1)
        throw InputError("orbits are followed by one process, not by several ranks");
    const Job job{deck, estimate_all(*deck), open_device(choice), target, ranks};
    announce(*deck, job.estimate, job.device->info());
    if (ranks.size() > 1) say("Of {} ranks, each takes a share of the markers", ranks.size());
    deck->gyrokinetic ? run_modes(job) : run_orbits(job);
}

void export_tokamak(const fs::path& folder, const fs::path& file) {
    const engine::TokamakReader run(folder);
    if (!run.summary()) say("note: {} is unfinished, so the export has only what it has saved", folder.string());
    run.export_to(file);
    const std::string content = run.has_orbits() ? counted(run.orbits().orbits.size(), "orbit")
                                                 : counted(run.modes().size(), "toroidal number");
    say("Wrote {}: {}, {}", file.string(), content, rounded(double(fs::file_size(file)), "B"));
}

Json describe_tokamak_deck(const fs::path& file, const std::vector<std::string>& settings) {
    const Deck deck = tokamak::read_deck(file, settings);
    const ResourceEstimate estimate = estimate_all(deck);
    Json json = {{"kind", "tokamak deck"}};
    json.update(engine::settings_of(deck));
    if (deck.gyrokinetic) {
        json.update({{"triangles", estimate.triangles},
                     {"nodes", estimate.nodes},
                     {"columns", estimate.columns},
                     {"device_bytes", estimate.device_bytes},
                     {"host_bytes", estimate.host_bytes}});
    }
    json.update({{"disk_bytes", std::uint64_t(disk_bytes(deck, estimate))}, {"warnings", estimate.warnings}});
    return json;
}

Json describe_tokamak_run(const fs::path& folder) {
    const engine::TokamakReader run(folder);
    Json json = {{"kind", "tokamak run"},
                 {"format_version", run.manifest().at("format_version")},
                 {"complete", run.summary().has_value()}};
    json.update(run.manifest().at("settings"));
    json["warnings"] = run.manifest().value("warnings", Json::array());
    if (run.summary()) {
        json.update(*run.summary());
    } else if (run.has_orbits()) {
        json.update(engine::describe(run.orbits()));
    } else if (!run.modes().empty()) {
        json["spectrum"] = engine::describe(run.modes());
    }
    return json;
}

}  // namespace trine::cli

#include "engine/plasma/kind.h"

#include <fmt/ranges.h>

#include "engine/output/export.h"
#include "engine/output/json.h"
#include "engine/output/output_folder.h"
#include "engine/output/provenance.h"
#include "engine/plasma/deck_files.h"
#include "engine/plasma/description.h"
#include "engine/plasma/history_export.h"
#include "engine/plasma/plasma_pictures.h"
#include "engine/plasma/plasma_simulation.h"
#include "engine/run/rank_commands.h"
#include "engine/run/run_loop.h"
#include "particles/memory.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using particles::Deck, particles::ResourceEstimate;

const FileType plasma_deck_type{.format = "a .toml file",
                                .description = "a plasma deck (.toml)",
                                .advice = "is a deck; run it, and then render or export the run's folder",
                                .commands = {Command::info, Command::run, Command::view},
                                .has_keys = true};

void announce(const Deck& deck, const ResourceEstimate& estimate, const DeviceInfo& device, int ranks,
              Console& console) {
    std::vector<int> cells;
    for (int axis = 0; axis < deck.dimensions; ++axis) cells.push_back(deck.axes[axis].cells);
    const std::int64_t snapshots = count_snapshots(deck);
    console.say("{}: {} cells, about {}, {} of {:.4g} {}, on {}", fs::path(deck.source).stem().string(),
                fmt::join(cells, " x "), counted(max_particles(estimate), "particle"), counted(deck.steps, "step"),
                deck.dt, deck.si ? "s" : "/ omega_p", described(device));
    if (ranks > 1) console.say("Of {} ranks, {}", ranks, particles::describe_decomposition(deck, ranks));
    console.say("Needs about {} of {} device's memory, and {} of disk for {}",
                rounded(double(estimate.bytes_per_rank(ranks)), "B"), ranks > 1 ? "each" : "the",
                rounded(disk_bytes(deck, estimate), "B"), counted(snapshots, "snapshot"));
    for (const std::string& warning : estimate.warnings) console.say("warning: {}", warning);
}

std::int64_t interval_of(const StoredRun& run) {
    return run.read_manifest([](const Json& manifest) {
        const auto every = read_count<std::int64_t>(manifest.at("settings").at("every"));
        if (every < 1) throw make_error("its snapshots are {} steps apart", every);
        return every;
    });
}

class PlasmaKind final : public Kind {
public:
    [[nodiscard]] std::vector<const FileType*> file_types() const override { return {&plasma_deck_type}; }
    [[nodiscard]] const RunFormat* run_format() const override { return &plasma_format; }

    [[nodiscard]] const FileType* recognise(const InputPath& input) const override {
        // The other tables identify a deck whose [grid] is missing, so that the error can name that table.
        const bool is_deck =
            input.has_any_key({"plasma", "grid"}) ||
            (input.has_any_key({"species", "laser", "fields", "external", "window"}) && !input.has_any_key({"model"}));
        return is_deck ? &plasma_deck_type : nullptr;
    }

    [[nodiscard]] CommandOptions options(Command command) const override {
        if (command == Command::run) {
            return {.subject = "a plasma deck",
                    .note = "For a deck, --set takes any of its keys, such as grid.cells=[128]."};
        }
        if (command != Command::render) return {};
        return {
            .subject = "a plasma's run",
            .own = {{"--show", "PLOTS", "Of a plasma's run, in one picture: such as Ex,rho,electrons:x:ux,energy,modes",
                     Option::Type::list}},
            .refused = camera_options()};
    }

    [[nodiscard]] Json describe_file(const fs::path& file, const FileType& /*type*/,
                                     const std::vector<std::string>& assignments) const override {
        const Deck deck = load_plasma_deck(file, assignments);
        const ResourceEstimate estimate = particles::estimate_resources(deck);
        Json json = {{"kind", "plasma deck"}};
        json.update(settings_of(deck));
        for (std::size_t i = 0; i < deck.species.size(); ++i) {
            json["species"][i].update(
                {{"peak_density", estimate.peak_density[i]}, {"particles", estimate.peak_count[i]}});
        }
        json.update({{"particles", max_particles(estimate)},
                     {"device_bytes", estimate.device_bytes},
                     {"snapshots", count_snapshots(deck)},
                     {"snapshot_bytes", std::uint64_t(bytes_per_snapshot(deck, estimate))},
                     {"disk_bytes", std::uint64_t(disk_bytes(deck, estimate))},
                     {"warnings", estimate.warnings}});
        return json;
    }

    [[nodiscard]] Json describe_run(const fs::path& folder) const override {
        const PlasmaReader reader(folder);
        Json json = {{"kind", "plasma run"},
                     {"format_version", reader.manifest().at("format_version")},
                     {"complete", reader.summary().has_value()},
                     {"snapshots", reader.snapshots().size()},
                     {"history_rows", reader.rows()}};
        json.update(reader.stored().resolved_settings());
        json["warnings"] = reader.manifest().value("warnings", Json::array());
        if (reader.summary()) json.update(*reader.summary());
        return json;
    }

    void run(const RunRequest& request, Ranks& ranks, Console& console) const override {
        const std::vector<std::string> overrides = request.deck_overrides("plasma.seed");
        Deck deck = load_plasma_deck(request.deck(), overrides, request.original.get());
        const Json given = values_of(deck.text, overrides, {});
        require_agreement(ranks, "another deck", [&] { return to_text(given); });
        // The default interval depends on the length, and must not change when a run is made longer.
        if (request.earlier && !given.contains(Json::json_pointer("/output/every")))
            deck.output.every = interval_of(*request.earlier);

        const ResourceEstimate estimate = particles::estimate_resources(deck);
        const auto device = request.device_for(particles::job_of(deck));
        announce(deck, estimate, device->info(), ranks.size(), console);
        particles::require_memory(deck.source, estimate.bytes_per_rank(ranks.size()), device->info().name,
                                  device->info().memory_bytes);
        if (ranks.is_root()) require_disk(request.target, disk_forecast(deck, estimate), console);
        PlasmaSimulation simulation(std::move(deck), device, ranks);
        run_simulation(simulation, request.target, console);
    }

    bool check_finished(const fs::path& folder, Console& console) const override {
        const PlasmaReader reader(folder);
        const std::int64_t every = interval_of(reader.stored()), steps = std::int64_t(reader.rows()) - 1;
        std::vector<fs::path> snapshots{snapshot_files.name(steps)};
        for (std::int64_t step = 0; step < steps; step += every) snapshots.push_back(snapshot_files.name(step));
        return has_snapshots(folder, snapshots, console);
    }

    void export_run(const fs::path& folder, const fs::path& file, Console& console) const override {
        const PlasmaReader reader(folder);
        if (!reader.summary())
            console.say("note: {} is unfinished, so the export ends at its last saved step", folder.string());
        export_history(reader, file);
        report_export(file, counted(reader.rows(), "row"), console);
    }

    void render(const PictureSettings& settings, const Arguments& arguments, Console& console) const override {
        note_that_plots_use_the_cpu(settings.device, console);
        const PlasmaPictures pictures(settings, arguments.get<std::vector<std::string>>("--show"));
        if (!pictures.run().summary()) console.say("note: {} is unfinished", pictures.run().folder().string());
        pictures.figure_sets().write(settings.files, console);
    }
};

}  // namespace

const Kind& plasma_kind() {
    static const PlasmaKind kind;
    return kind;
}

}  // namespace trine::engine

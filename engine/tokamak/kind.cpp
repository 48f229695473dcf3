#include "engine/tokamak/kind.h"

#include <fmt/ranges.h>

#include "engine/output/export.h"
#include "engine/output/json.h"
#include "engine/run/rank_commands.h"
#include "engine/run/run_loop.h"
#include "engine/tokamak/equilibrium_facts.h"
#include "engine/tokamak/mode_scan.h"
#include "engine/tokamak/tokamak_pictures.h"
#include "particles/tokamak/geqdsk.h"

namespace trine::engine {

const FileType tokamak_deck_type{.format = "a .toml file",
                                 .description = "a tokamak deck (.toml)",
                                 .advice = "is a deck; run it, and then render or export the run's folder",
                                 .commands = {Command::info, Command::run, Command::view},
                                 .has_keys = true};

namespace {

namespace fs = std::filesystem;
using tokamak::Deck, tokamak::ResourceEstimate;

const FileType equilibrium_type{.format = "a G-EQDSK file",
                                .description = "a G-EQDSK file",
                                .advice = "is an equilibrium; view it, or name it in a tokamak's deck",
                                .commands = {Command::info, Command::view}};

void announce(const Deck& deck, const ResourceEstimate& estimate, const DeviceInfo& device, Console& console) {
    const std::string name = fs::path(deck.source).stem(), disk = rounded(disk_bytes(deck, estimate), "B");
    const std::string steps =
        fmt::format("{} of {:.4g} R0/v_th, on {}", counted(deck.steps, "step"), deck.dt, described(device));
    if (const auto& model = deck.gyrokinetic) {
        console.say("{}: n = {}; {}, about {}, {}, {}", name, fmt::join(model->toroidal_numbers, ", "),
                    counted(model->markers.count, "marker"), counted(estimate.triangles, "triangle"),
                    counted(estimate.columns, "column"), steps);
        console.say("Needs about {} of the device's memory, {} of the host's to set up, and {} of disk",
                    rounded(double(estimate.device_bytes), "B"), rounded(double(estimate.host_bytes), "B"), disk);
    } else {
        console.say("{}: {}, {}", name, counted(deck.orbits.size(), "orbit"), steps);
        console.say("Needs up to {} of disk", disk);
    }
    for (const std::string& assumption : deck.equilibrium().assumed) console.say("assumed: {}", assumption);
    for (const std::string& warning : estimate.warnings) console.say("warning: {}", warning);
}

class TokamakKind final : public Kind {
public:
    [[nodiscard]] std::vector<const FileType*> file_types() const override {
        return {&tokamak_deck_type, &equilibrium_type};
    }
    [[nodiscard]] const RunFormat* run_format() const override { return &tokamak_format; }

    [[nodiscard]] const FileType* recognise(const InputPath& input) const override {
        // [ions] identifies a deck whose [equilibrium] is missing, so that the error can name that table.
        if (input.toml) return input.has_any_key({"equilibrium", "ions"}) ? &tokamak_deck_type : nullptr;
        return !input.is_folder && tokamak::looks_like_geqdsk(input.path) ? &equilibrium_type : nullptr;
    }

    [[nodiscard]] CommandOptions options(Command command) const override {
        if (command == Command::run) return {.subject = "a tokamak deck"};
        if (command == Command::render) return {.subject = "a tokamak's run", .refused = camera_options()};
        return {};
    }

    [[nodiscard]] Json describe_file(const fs::path& file, const FileType& type,
                                     const std::vector<std::string>& assignments) const override {
        if (&type == &equilibrium_type) return describe_equilibrium(file);

        const Deck deck = tokamak::read_deck(file, assignments);
        const ResourceEstimate estimate = estimate_all(deck);
        Json json = {{"kind", "tokamak deck"}};
        json.update(settings_of(deck));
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

    [[nodiscard]] Json describe_run(const fs::path& folder) const override {
        const TokamakReader reader(folder);
        Json json = {{"kind", "tokamak run"},
                     {"format_version", reader.manifest().at("format_version")},
                     {"complete", reader.summary().has_value()}};
        json.update(reader.manifest().at("settings"));
        json["warnings"] = reader.manifest().value("warnings", Json::array());
        if (reader.summary()) {
            json.update(*reader.summary());
        } else if (reader.has_orbits()) {
            json.update(describe(reader.orbits()));
        } else if (!reader.modes().empty()) {
            json["spectrum"] = describe(reader.modes());
        }
        return json;
    }

    void run(const RunRequest& request, Ranks& ranks, Console& console) const override {
        const std::vector<std::string> overrides = request.deck_overrides("markers.seed");
        const auto deck = std::make_shared<const Deck>(tokamak::read_deck(request.file, overrides));
        require_agreement(ranks, "another deck", [&] { return to_text(values_of(deck->text, overrides, {})); });
        if (!deck->gyrokinetic && request.target.compression.field_error > 0)
            throw InputError("--field-error does not apply to orbits");
        if (!deck->gyrokinetic && ranks.size() > 1)
            throw InputError("orbits are followed by one process, not by several ranks");

        const ResourceEstimate estimate = estimate_all(*deck);
        const auto device = open_device(request.device);
        announce(*deck, estimate, device->info(), console);
        if (ranks.size() > 1) console.say("Of {} ranks, each takes a share of the markers", ranks.size());

        const TokamakInputs inputs(deck, estimate.warnings);
        if (deck->gyrokinetic) return run_mode_scan(inputs, device, request.target, ranks, console);
        OrbitSimulation simulation(inputs, *device);
        run_simulation(simulation, request.target, console);
    }

    void export_run(const fs::path& folder, const fs::path& file, Console& console) const override {
        const TokamakReader reader(folder);
        if (!reader.summary())
            console.say("note: {} is unfinished, so the export has only what it has saved", folder.string());
        reader.export_to(file);
        report_export(file,
                      reader.has_orbits() ? counted(reader.orbits().orbits.size(), "orbit")
                                          : counted(reader.modes().size(), "toroidal number"),
                      console);
    }

    void render(const PictureSettings& settings, const Arguments& /*arguments*/, Console& console) const override {
        note_that_plots_use_the_cpu(settings.device, console);
        const TokamakReader reader(settings.subjects.front());
        const FigureSets figures = plan_pictures(reader, settings);
        if (!reader.summary()) console.say("note: {} is unfinished", reader.folder().string());
        figures.write(settings.files, console);
    }
};

}  // namespace

const Kind& tokamak_kind() {
    static const TokamakKind kind;
    return kind;
}

}  // namespace trine::engine

#include "engine/tokamak/kind.h"

#include <fmt/ranges.h>

#include "engine/output/export.h"
#include "engine/output/json.h"
#include "engine/run/rank_commands.h"
#include "engine/run/run_loop.h"
#include "engine/tokamak/equilibrium_facts.h"
#include "engine/tokamak/mode_scan.h"
#include "engine/tokamak/tokamak_pictures.h"
#include "foundation/text/table_reader.h"
#include "foundation/text/text_file.h"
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

/// For the text files. The HDF5 files have their own checksums.
bool is_whole(const fs::path& file) {
    if (file.extension() == ".xdmf") return read_text_file(file, {"an XDMF file", 1024}).ends_with("</Xdmf>\n");
    if (file.extension() != ".csv") return true;
    const std::string checksum = Checksum().add_file(file).text();
    return read_own_json(provenance_file_of(file)).value_or(Json::object()).value("checksum", checksum) == checksum;
}

class TokamakKind final : public Kind {
public:
    [[nodiscard]] std::vector<const FileType*> file_types() const override {
        return {&tokamak_deck_type, &equilibrium_type};
    }
    [[nodiscard]] const RunFormat* run_format() const override { return &tokamak_format; }

    [[nodiscard]] const FileType* recognise(const InputPath& input) const override {
        // The other tables identify a deck whose [equilibrium] is missing, so that the error can name that table.
        const bool is_deck = input.has_any_key({"equilibrium", "ions"}) ||
                             (input.has_any_key({"modes", "markers", "orbits"}) && !input.has_any_key({"model"}));
        if (input.toml) return is_deck ? &tokamak_deck_type : nullptr;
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
        json.update(reader.stored().resolved_settings());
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
        std::vector<std::string> overrides = request.deck_overrides("markers.seed");
        // In version 1, the copy of the deck still names the original equilibrium.
        if (const auto& run = request.original; run && run->first_version() == 1 && run->has_copy(equilibrium_copy))
            overrides.push_back(string_override("equilibrium.file", fs::path(equilibrium_copy).filename().string()));
        if (request.original && request.original->has_copy(equilibrium_copy))
            std::ignore = request.original->checked_copy(equilibrium_copy);
        const auto deck = std::make_shared<const Deck>(tokamak::read_deck(request.deck(), overrides));
        require_agreement(ranks, "another deck", [&] { return to_text(values_of(deck->text, overrides, {})); });
        if (!deck->gyrokinetic && request.target.compression.field_error > 0)
            throw InputError("--field-error does not apply to orbits");
        if (!deck->gyrokinetic && ranks.size() > 1)
            throw InputError("orbits are followed by one process, not by several ranks");

        const ResourceEstimate estimate = estimate_all(*deck);
        const auto device = request.device_for(Job::tokamaks);
        announce(*deck, estimate, device->info(), console);
        if (ranks.size() > 1) console.say("Of {} ranks, each takes a share of the markers", ranks.size());
        if (ranks.is_root()) require_disk(request.target, disk_forecast(*deck, estimate), console);

        const TokamakInputs inputs(deck, estimate.warnings);
        if (deck->gyrokinetic) return run_mode_scan(inputs, device, request.target, ranks, console);
        OrbitSimulation simulation(inputs, *device);
        run_simulation(simulation, request.target, console);
    }

    bool check_finished(const fs::path& folder, Console& console) const override {
        const TokamakReader reader(folder);
        const auto every = reader.stored().read_manifest(
            [](const Json& manifest) { return read_count<std::int64_t>(manifest.at("settings").at("every")); });
        std::vector<fs::path> needed{reader.has_orbits() ? orbits_file : mesh_file}, snapshots;
        for (const ModeRecord& mode : reader.modes()) {
            needed.insert(needed.end(), {spectrum_file, xdmf_file(mode.n)});
            for (std::int64_t step = 0; every > 0 && step < mode.history.back().step; step += every)
                snapshots.emplace_back(snapshot_file(mode.n, step));
            if (!mode.fit.warning.empty()) console.say("warning: {}", about_mode(mode.n, mode.fit.warning));
        }
        for (const fs::path& name : needed) {
            if (!fs::exists(folder / name)) throw input_error("{} is missing", (folder / name).string());
            if (!is_whole(folder / name)) throw input_error("{} is damaged", (folder / name).string());
        }
        return has_snapshots(folder, snapshots, console);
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

#include "engine/kind/commands.h"

#include "engine/kind/registry.h"
#include "engine/output/export.h"
#include "engine/output/output_folder.h"
#include "engine/run/rank_commands.h"

namespace trine::engine {

namespace fs = std::filesystem;

namespace {

/// The viewer's recordings of robots have no length, and cannot be taken again.
bool has_length(const StoredRun& run) { return !run.settings().value("steps", Json()).is_null(); }

void find_earlier_run(RunRequest& request, const RunFormat& format, bool file_is_run) {
    if (file_is_run) request.earlier = request.original = std::make_shared<StoredRun>(request.file, format);
    if (file_is_run && !has_length(*request.original))
        throw input_error("{} was recorded in the viewer, so it cannot be run again", request.file.string());
    if (request.target.existing != ExistingRun::resume || !is_run(request.target.folder, format)) return;
    if (auto resumed = std::make_shared<StoredRun>(request.target.folder, format); has_length(*resumed))
        request.earlier = std::move(resumed);
}

void inherit_shared_options(RunRequest& request) {
    RunTarget& target = request.target;
    request.earlier->read_manifest([&](const Json& manifest) {
        const Compression compression = Compression::from_json(manifest.value("compression", Json()));
        if (compression.on && target.compression.field_error == 0) target.compression = compression;
        if (target.checkpoint_every == 0) target.checkpoint_every = manifest.value("checkpoint_every", std::int64_t{0});

        const Json backend = manifest.value("named_backend", Json());
        if (backend.is_null() || request.arguments.has("--backend")) return;
        target.named_backend = parse_backend(backend.get<std::string>());
    });
    const std::optional<Backend> named = target.named_backend;
    if (named && !survey(*named).devices.empty()) request.device.backend = named;
}

}  // namespace

Json describe_path(const fs::path& path, const std::vector<std::string>& assignments) {
    const auto [kind, type] = select_kind(path, Command::info);
    if (!type->has_keys && !assignments.empty())
        throw input_error("--set applies to a deck, a model or a task, and {} is none of them", path.string());
    return type == &run_type ? kind->describe_run(path) : kind->describe_file(path, *type, assignments);
}

void run_file(RunRequest request, Ranks& ranks, Console& console) {
    if (ranks.is_root()) check_run_target(request.target);
    const auto [kind, type] = select_kind(request.file, Command::run, request.arguments, request.subcommand);
    find_earlier_run(request, *kind->run_format(), type == &run_type);
    if (request.earlier) inherit_shared_options(request);
    std::vector<int> barrier{0};  // every rank has read the folder before the first one writes it
    ranks.gather(barrier);
    kind->run(request, ranks, console);
    if (ranks.is_root()) broadcast_command(ranks, {RankCommand::exit});
}

void export_folder(const fs::path& folder, const fs::path& file, bool overwrite, Console& console) {
    const Kind& kind = *select_kind(folder, Command::export_run).kind;
    check_export_target(StoredRun(folder, *kind.run_format()), file, overwrite);
    kind.export_run(folder, file, console);
}

}  // namespace trine::engine

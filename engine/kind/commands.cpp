#include "engine/kind/commands.h"

#include "engine/kind/registry.h"
#include "engine/output/json.h"
#include "engine/output/output_folder.h"
#include "engine/run/rank_commands.h"

namespace trine::engine {

namespace fs = std::filesystem;

Json describe_path(const fs::path& path, const std::vector<std::string>& assignments) {
    const auto [kind, type] = select_kind(path, Command::info);
    if (!type->has_keys && !assignments.empty())
        throw input_error("--set applies to a deck or a task, and {} is neither", path.string());
    return type == &run_type ? kind->describe_run(path) : kind->describe_file(path, *type, assignments);
}

void run_file(const RunRequest& request, Ranks& ranks, Console& console) {
    if (ranks.is_root()) check_run_target(request.target);
    select_kind(request.file, Command::run, request.arguments, request.subcommand).kind->run(request, ranks, console);
    if (ranks.is_root()) broadcast_command(ranks, {RankCommand::exit});
}

void export_folder(const fs::path& folder, const fs::path& file, Console& console) {
    select_kind(folder, Command::export_run).kind->export_run(folder, file, console);
}

}  // namespace trine::engine

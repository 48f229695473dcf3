// trine run, and any other subcommand that starts a run.
#include <set>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/terminal.h"
#include "compute/mpi/launch.h"
#include "engine/kind/commands.h"
#include "engine/kind/registry.h"
#include "engine/output/provenance.h"
#include "engine/run/rank_commands.h"

namespace trine::cli {
namespace {

using engine::RunRequest;

/// Returns whether this process is the first rank, or the only one.
bool run_on_this_rank(RunRequest request) {
    listen_for_checkpoint_requests();
    const std::unique_ptr<Launch> launch = join_launch();
    Ranks& ranks = launch ? launch->ranks() : Ranks::alone();
    Terminal terminal(!ranks.is_root());
    request.target.named_backend = request.device.backend;
    if (const std::string warning = warning_on_binding(launch ? launch->local_size() : 1);
        !warning.empty() && request.device.threads != 1) {
        terminal.say("warning: {}", warning);
    }
    if (!launch) {
        engine::run_file(request, ranks, terminal);
        return true;
    }
    engine::abort_job_on_error(ranks, [&] {
        engine::require_agreement(ranks, "another folder to write, or is another build",
                                  [&] { return request.target.folder.string() + engine::build_name(); });
        request.assign_device = std::bind_front(device_for_rank, std::cref(*launch));
        engine::run_file(request, ranks, terminal);
    });
    return ranks.is_root();
}

void add_target_options(CLI::App& command, engine::RunTarget& target) {
    command.add_option("--out", target.folder, "The folder to write")->type_name("RUN")->required();
    const auto add_choice = [&](const char* name, engine::ExistingRun chosen, const char* help) {
        return command.add_flag_callback(
            name, [&target, chosen] { target.existing = chosen; }, help);
    };
    CLI::Option* overwrite =
        add_choice("--overwrite", engine::ExistingRun::overwrite, "Replace an earlier run in that folder");
    add_choice("--resume", engine::ExistingRun::resume,
               "Go on from the latest checkpoint of the run there, with its length and settings; or else begin it")
        ->excludes(overwrite);
    command
        .add_option("--checkpoint-every", target.checkpoint_every,
                    "Save the state every K steps and at the end. Ctrl-C, SIGTERM and SIGUSR1 save it too")
        ->type_name("K")
        ->transform(whole_number<std::int64_t>(1));
    command.add_flag("--compress", target.compression.on, "Compress the output, and lose nothing");
    command
        .add_option_function<std::string>(
            "--field-error", [&target](const std::string& text) { target.compression.set_field_error(text); },
            "Compress it, and store the fields to within E, or to within E% of their largest "
            "values")
        ->type_name("E");
}

void add_run_subcommand(CLI::App& app, const engine::RunSubcommand& subcommand) {
    const auto request = std::make_shared<RunRequest>();
    request->subcommand = subcommand.name;
    CLI::App* command = app.add_subcommand(subcommand.name, subcommand.help);
    const auto option = [&](const char* name, const char* placeholder, auto& value, const std::string& help) {
        return command->add_option(name, value, help)->type_name(placeholder);
    };
    option("FILE", "", request->file, help_on_inputs(engine::Command::run, subcommand.name))->required();
    add_target_options(*command, request->target);
    CLI::Option* steps = option("--steps", "N", request->steps, "Steps to take (default: the file's, or else 1000)")
                             ->transform(whole_number(0));
    option("--time", "T", request->time, "Time to simulate, in seconds or the file's unit")->excludes(steps);
    option("--every", "K", request->every,
           "Record every Kth step (default: the file's; else 1, or more if the run would pass 256 MB)")
        ->transform(whole_number(1));
    option("--seed", "S", request->seed, "Seed of the random numbers (default: the file's, or else 0)")
        ->transform(whole_number<std::uint64_t>(0));
    option("--set", "KEY=VALUE", request->assignments, "Replace a setting, or a key of the file")
        ->allow_extra_args(false);
    for (const auto& [name, help] : subcommand.option_help) {
        CLI::Option* shared = command->get_option(name)->description(help);
        if (help.empty()) steps->remove_excludes(shared->group(""));
    }
    add_kind_options(*command, engine::Command::run, request->arguments);
    add_device_options(*command, request->device);
    command->callback([request, command] {
        note_given_options(*command, request->arguments);
        if (run_on_this_rank(*request)) Interruption::reraise();
    });
}

}  // namespace

void add_run(CLI::App& app) {
    std::set<std::string> added;
    for (const engine::Kind* kind : engine::kinds()) {
        const engine::RunSubcommand subcommand = kind->run_subcommand();
        if (added.insert(subcommand.name).second) add_run_subcommand(app, subcommand);
    }
}

}  // namespace trine::cli

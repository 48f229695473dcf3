// trine run
#include <fmt/ranges.h>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/plasma.h"
#include "apps/cli/supervisor.h"
#include "apps/cli/tokamak.h"
#include "compute/mpi/launch.h"
#include "engine/output/provenance.h"
#include "engine/robots/robot_simulation.h"

namespace trine::cli {
namespace {

using engine::FileKind;

struct Request {
    engine::RobotSettings settings;
    std::vector<std::string> assignments;
    std::string contact = "anchored";
    DeviceChoice device;
    engine::RunTarget target;
};

std::string list_worlds(const engine::FailedWorlds& trouble) {
    constexpr std::size_t shown = 5;
    const auto first = std::span(trouble.worlds).first(std::min(shown, trouble.worlds.size()));
    return fmt::format("{} ({}{}), from step {}", counted(trouble.worlds.size(), "world"), fmt::join(first, ", "),
                       trouble.worlds.size() > shown ? ", ..." : "", trouble.first_step);
}

void report_planning(const engine::PlanningRecord& planning) {
    say("Made {}: {:.1f} ms each in the median, and {:.1f} ms at most", counted(planning.plans, "plan"),
        1e3 * planning.median_seconds, 1e3 * planning.longest_seconds);
    if (planning.troubled == 0) return;
    say("warning: in {} the best sample diverged or overflowed its contacts; lower planner.timestep, or raise "
        "planner.max_contacts",
        counted(planning.troubled, "plan"));
}

void report(const engine::RobotRun& run, const engine::RobotOutcome& outcome, const std::filesystem::path& folder) {
    const int worlds = run.world_count();
    const engine::RunProgress& progress = outcome.progress;
    std::uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder))
        bytes += entry.is_regular_file() ? entry.file_size() : 0;
    say("Took {:.3g} s with recording: {}", progress.seconds,
        rounded(worlds * double(progress.steps) / progress.seconds, "world-steps/s"));
    if (outcome.planning) report_planning(*outcome.planning);
    say("Wrote {}: {}, {}", folder.string(), counted(outcome.frames, "frame"), rounded(double(bytes), "B"));

    if (!outcome.overflowed.worlds.empty()) {
        say("warning: contacts overflowed in {}. There was room for {} and up to {} were found; raise --set "
            "max_contacts",
            list_worlds(outcome.overflowed), run.options().max_contacts, outcome.most_contacts);
    }
    if (!outcome.diverged.worlds.empty()) {
        say("warning: the state stopped being finite in {}. Each stays at its last finite state; try a smaller --set "
            "timestep",
            list_worlds(outcome.diverged));
    }
    if (std::ssize(outcome.diverged.worlds) == worlds) throw make_error("every world diverged");
}

void run_robots(Request request, const CLI::App& command, Ranks& ranks) {
    refuse(command, {"--field-error"}, "robots");
    if (request.contact == "comfree") request.settings.options.solver.mode = int(ContactMode::comfree);
    for (const std::string& assignment : request.assignments) request.settings.set(assignment);
    const engine::RunTarget& target = request.target;
    if (ranks.leads() && !request.settings.every)
        request.settings.every = interval_to_resume(target, engine::robot_files);

    const auto device = open_device(request.device);
    engine::RobotRun run(request.settings, *device, ranks);
    for (const std::string& note : run.notes()) say("note: {}", note);
    say("{}: {}, {} of {:g} ms, on {}", run.model().name, counted(run.world_count(), "world"),
        counted(run.length(), "step"), 1e3 * run.model().timestep, described(device->info()));
    if (ranks.size() > 1) say("Of {} ranks, each takes a share of the worlds", ranks.size());

    Supervisor supervisor;
    if (!ranks.leads()) return run.serve();
    const auto outcome = supervisor.follow(run.length(), "", [&] { return run.run(target, supervisor); });
    if (!outcome) return say_complete(target);
    supervisor.report(outcome->progress, run.length());
    report(run, *outcome, target.folder);
}

/// The options that a deck has keys for become settings, so that the run's own deck and settings repeat it.
void run_deck(const Request& request, const CLI::App& command, bool tokamak, Ranks& ranks) {
    refuse(command, {"--worlds", "--keyframe", "--controls", "--inputs", "--record", "--noise", "--contact"},
           tokamak ? "a tokamak deck" : "a plasma deck");
    const engine::RobotSettings& given = request.settings;
    std::vector<std::string> settings = request.assignments;
    if (given.steps) settings.push_back(fmt::format("time.steps={}", *given.steps));
    if (given.time) settings.push_back(fmt::format("time.end={}", *given.time));
    if (given.every) settings.push_back(fmt::format("output.every={}", *given.every));
    if (given.seed) settings.push_back(fmt::format("{}.seed={}", tokamak ? "markers" : "plasma", *given.seed));
    (tokamak ? run_tokamak : run_plasma)(given.file, settings, request.device, request.target, ranks);
}

void run_file(const Request& request, const CLI::App& command, Ranks& ranks) {
    if (ranks.leads()) engine::check_run_target(request.target);
    switch (const FileKind kind = engine::kind_of(request.settings.file)) {
        case FileKind::plasma_deck: return run_deck(request, command, false, ranks);
        case FileKind::tokamak_deck: return run_deck(request, command, true, ranks);
        case FileKind::model:
        case FileKind::scene:
        case FileKind::task:
        case FileKind::unknown: return run_robots(request, command, ranks);
        default: throw wrong_kind(request.settings.file, kind);
    }
}

void run_as_rank(Request request, const CLI::App& command, Launch& launch) {
    Ranks& ranks = launch.ranks();
    is_quiet = !ranks.leads();
    engine::or_end_job(ranks, [&] {
        engine::require_agreement(ranks, "another folder to write, or is another build",
                                  [&] { return request.target.folder.string() + engine::build_name(); });
        request.device = own_device(launch, request.device);
        run_file(request, command, ranks);
        if (ranks.leads()) engine::give(ranks, {engine::Order::dismiss});
    });
}

void add_target_options(CLI::App& command, engine::RunTarget& target) {
    command.add_option("--out", target.folder, "The folder to write")->type_name("RUN")->required();
    const auto opening = [&](const char* name, engine::Opening chosen, const char* help) {
        return command.add_flag_callback(
            name, [&target, chosen] { target.opening = chosen; }, help);
    };
    CLI::Option* overwrite =
        opening("--overwrite", engine::Opening::overwrite, "Replace an earlier run in that folder");
    opening("--resume", engine::Opening::resume, "Go on from the latest checkpoint of the run there, or else begin it")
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
            "Compress it, and store a plasma's or a tokamak's fields to within E, or to within E% of their largest "
            "values")
        ->type_name("E");
}

}  // namespace

void add_run(CLI::App& app) {
    const auto request = std::make_shared<Request>();
    engine::RobotSettings& settings = request->settings;
    CLI::App* command =
        app.add_subcommand("run", "Simulate a model, a scene, a control task or a deck, and record it in a folder");
    const auto option = [&](const char* name, const char* placeholder, auto& value, const char* help) {
        return command->add_option(name, value, help)->type_name(placeholder);
    };

    option("FILE", "", settings.file,
           "A model (.xml, .urdf or .mjb), or a scene, a control task, or a plasma or tokamak deck (.toml)")
        ->required();
    add_target_options(*command, request->target);
    CLI::Option* steps =
        option("--steps", "N", settings.steps, "Steps to take (default 1000, or the task's or the deck's)")
            ->transform(whole_number(0));
    option("--time", "T", settings.time, "Time to simulate, in seconds or the deck's unit")->excludes(steps);
    option("--every", "K", settings.every,
           "Record every Kth step (default 1, or more if the run would pass 256 MB, or the deck's)")
        ->transform(whole_number(1));
    option("--worlds", "W", settings.worlds, "Worlds to step at once (default 1, or as many as the inputs have)")
        ->transform(whole_number(1));
    option("--keyframe", "NAME", settings.keyframe, "Start from this keyframe, and hold its controls");
    option("--controls", "CSV", settings.controls,
           "A time column and one for each actuator; a row holds until the next");
    option("--inputs", "H5", settings.inputs, "Each world's own starting state, controls and parameters");
    option("--record", "FIELDS", settings.record,
           "Some of qpos,qvel,act,ctrl,sensordata (the default), poses,contacts, and rgb,depth,segmentation (a scene's "
           "default too)")
        ->delimiter(',')
        ->allow_extra_args(false);
    option("--noise", "A", settings.noise,
           "Add uniform noise of +-A to the controls, drawn for each world every 25 steps");
    option("--seed", "S", settings.seed, "Seed of the noise (default 0), or of a task or a deck")
        ->transform(whole_number<std::uint64_t>(0));
    option("--contact", "MODE", request->contact, "anchored (the default) or comfree")
        ->check(CLI::IsMember({"anchored", "comfree"}).description(""));
    option(
        "--set", "KEY=VALUE", request->assignments,
        "timestep, integrator, max_contacts, sweeps, comfree_stiffness or comfree_damping; for a task, also any key of "
        "its file; for a deck, any of its keys, such as grid.cells=[128]")
        ->allow_extra_args(false);
    add_device_options(*command, request->device);
    command->callback([request, command] {
        listen_for_checkpoint_requests();
        if (const std::unique_ptr<Launch> launch = join_launch()) {
            run_as_rank(*request, *command, *launch);
        } else {
            run_file(*request, *command, Ranks::alone());
        }
        if (!is_quiet) Interruption::pass_on();
    });
}

}  // namespace trine::cli

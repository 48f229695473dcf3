#include "engine/robots/robot_recorder.h"

#include <fmt/ranges.h>

#include "engine/output/json.h"

namespace trine::engine {
namespace {

std::string list_worlds(const FailedWorlds& failed) {
    constexpr std::size_t shown = 5;
    const auto first = std::span(failed.worlds).first(std::min(shown, failed.worlds.size()));
    return fmt::format("{} ({}{}), from step {}", counted(failed.worlds.size(), "world"), fmt::join(first, ", "),
                       failed.worlds.size() > shown ? ", ..." : "", failed.first_step);
}

void report_planning(const PlanningRecord& planning, Console& console) {
    console.say("Made {}: {:.1f} ms each in the median, and {:.1f} ms at most", counted(planning.plans, "plan"),
                1e3 * planning.median_seconds, 1e3 * planning.longest_seconds);
    if (planning.troubled == 0) return;
    console.say(
        "warning: in {} the best sample diverged or overflowed its contacts; lower planner.timestep, or raise "
        "planner.max_contacts",
        counted(planning.troubled, "plan"));
}

void report_diagnosis(const Diagnosis& diagnosis, Console& console) {
    constexpr std::size_t shown = 5;
    if (diagnosis.terms.empty()) return;
    const auto list = [&](float TermShare::*share) {
        std::vector<TermShare> terms = diagnosis.terms;
        std::ranges::stable_sort(terms, std::greater(), share);
        std::vector<std::string> parts;
        for (const TermShare& term : std::span(terms).first(std::min(shown, terms.size())))
            parts.push_back(fmt::format("{} {:.0f}%", term.name, 100 * term.*share));
        return fmt::format("{}", fmt::join(parts, ", "));
    };
    console.say("The cost at the end: {}", list(&TermShare::of_cost));
    if (diagnosis.has_samples) {
        console.say("The samples differ in: {}", list(&TermShare::of_spread));
        console.say("Effective samples: {:.3g}. Failed: {:.0f}%. Factor on the noise: {:.2g}", diagnosis.effective,
                    100 * diagnosis.failed_share, diagnosis.noise_factor);
    }
    for (const std::string& warning : diagnosis.warnings) console.say("warning: {}", warning);
}

}  // namespace

SavedOutput RobotRecorder::saved_output(std::int64_t next_step) const {
    const int interval = simulation_.frame_interval_;
    return writer_.saved_output(next_step > 0 ? (next_step - 1) / interval * interval : -1);
}

void RobotRecorder::begin() {
    if (output_.resumes()) writer_.continue_run();
}

void RobotRecorder::record() {
    // The planner goes first, because a frame and a checkpoint both hold the controls of the step that follows.
    if (simulation_.loop_) simulation_.loop_->drive(*simulation_.worlds_);

    const std::int64_t step = simulation_.step();
    if (step % simulation_.frame_interval_ == 0 || step == simulation_.last_step_ || writer_.frame_count() == 0) {
        simulation_.command_workers(RobotSimulation::capture_frame_command);
        if (writer_.has(step)) {
            // The frame is captured and dropped, because a world that diverges later keeps these sensor readings.
            simulation_.handle_command(RobotSimulation::capture_frame_command);
        } else {
            writer_.add_frame([this](Frames& frames) { simulation_.capture_frame(frames); });
        }
    }
    writer_.poll();
}

void RobotRecorder::finish(const std::optional<RunProgress>& progress) {
    simulation_.command_workers(RobotSimulation::gather_statuses_command);
    final_statuses_ = simulation_.gather_statuses();
    if (simulation_.last_step_ && simulation_.step() != simulation_.last_step_) return;

    Json summary = Json::object();
    if (progress) summary["seconds"] = progress->seconds;
    summary.update(summary_of(final_statuses_));
    writer_.finish(summary);
}

void RobotRecorder::report(const RunProgress& progress, Console& console) {
    using Status = kernel::WorldStatus;
    const int worlds = simulation_.world_count();
    std::uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(output_.folder()))
        bytes += entry.is_regular_file() ? entry.file_size() : 0;
    console.say("Took {:.3g} s with recording: {}", progress.seconds,
                rounded(worlds * double(progress.steps) / progress.seconds, "world-steps/s"));
    if (simulation_.loop_) {
        report_planning(simulation_.loop_->record(), console);
        report_diagnosis(simulation_.loop_->diagnose(), console);
    }
    console.say("Wrote {}: {}, {}", output_.folder().string(), counted(writer_.frame_count(), "frame"),
                rounded(double(bytes), "B"));

    const FailedWorlds overflowed = failed_worlds(final_statuses_, &Status::overflowed_at);
    const FailedWorlds diverged = failed_worlds(final_statuses_, &Status::diverged_at);
    if (!overflowed.worlds.empty()) {
        console.say(
            "warning: contacts overflowed in {}. There was room for {} and up to {} were found; raise --set "
            "max_contacts",
            list_worlds(overflowed), simulation_.options().max_contacts,
            summary_of(final_statuses_)["most_contacts"].get<int>());
    }
    if (const FailedWorlds unconverged = failed_worlds(final_statuses_, &Status::unconverged_at);
        !unconverged.worlds.empty()) {
        console.say(
            "warning: the solver gave up before it converged in {}. Contacts that are very stiff, or masses that "
            "differ very much, can cause that",
            list_worlds(unconverged));
    }
    if (!diverged.worlds.empty()) {
        console.say(
            "warning: the state stopped being finite in {}. Each stays at its last finite state; try a smaller --set "
            "timestep",
            list_worlds(diverged));
    }
    if (std::ssize(diverged.worlds) == worlds) throw make_error("every world diverged");
}

}  // namespace trine::engine

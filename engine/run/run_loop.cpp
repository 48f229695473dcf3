#include "engine/run/run_loop.h"

#include "engine/kind/registry.h"
#include "engine/output/json.h"
#include "engine/run/checkpoints.h"
#include "engine/run/rank_commands.h"
#include "engine/run/resume.h"
#include "foundation/assert.h"
#include "foundation/batch_sizer.h"

namespace trine::engine {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_in(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

class RunLoop {
public:
    RunLoop(Simulation& simulation, Recorder& recorder, OutputFolder& output, Console& console, std::string label)
        : simulation_(simulation),
          recorder_(recorder),
          output_(output),
          console_(console),
          label_(std::move(label)),
          schedule_(simulation.schedule()),
          last_step_(schedule_.last_step.value()),
          checkpoint_interval_(output.target().checkpoint_every),
          progress_bar_(console.progress_bar(last_step_, label_ + "step")),
          checkpoints_(output, schedule_.checkpoint_name, simulation.queue(), simulation.ranks(),
                       [this](Archive& archive) { serialise(archive); }) {}

    RunProgress run() {
        begin();
        while (simulation_.step() < last_step_) {
            if (console_.stop_requested()) return end(true);
            progress_bar_->show(simulation_.step());
            checkpoint_requested_ = console_.take_checkpoint_request() || checkpoint_requested_;
            checkpoint_if_due();
            advance();
        }
        return end(checkpoint_requested_);
    }

private:
    void serialise(Archive& archive) {
        count_time();
        archive.serialise("seconds", progress_.seconds);
        archive.serialise("stepping_seconds", progress_.stepping_seconds);
        simulation_.serialise(archive);
    }

    void count_time() {
        const Clock::time_point now = Clock::now();
        progress_.seconds += seconds_in(now - std::exchange(counted_until_, now));
    }

    // A checkpoint is saved after its step has been recorded, so a restored run records from the next step on.
    void begin() {
        checkpoints_.restore();
        const bool restored = checkpoints_.latest().has_value();
        const std::int64_t step = simulation_.step();
        if (restored && checkpoints_.latest() != step) {
            throw input_error("cannot resume from {}: it holds step {}",
                              checkpoints_.path_of(*checkpoints_.latest()).string(), step);
        }
        if (output_.resumes()) {
            resume_output(output_, recorder_, step + int(restored));
            report_resumed(step);
        } else {
            recorder_.begin();
        }
        if (!restored || step == last_step_) recorder_.record();
    }

    void advance() {
        const std::int64_t step = simulation_.step();
        std::int64_t count = std::min<std::int64_t>(batch_sizer_.steps(), last_step_ - step);
        count = clip_to_interval(count, step, schedule_.record_interval);
        count = clip_to_interval(count, step, checkpoint_interval_);

        recorder_.before_advance();
        const Clock::time_point launched = Clock::now();
        broadcast_command(simulation_.ranks(), {RankCommand::advance, count});
        simulation_.advance(int(count));
        simulation_.queue().finish();
        TRINE_ASSERT(count > 0 && simulation_.step() == step + count);

        const Clock::duration took = Clock::now() - launched;
        batch_sizer_.update(int(count), took);
        progress_.stepping_seconds += seconds_in(took);
        recorder_.record();
    }

    // Stepping never waits for the disk. While a checkpoint is being written, a periodic one is skipped, and a
    // requested one is postponed.
    void checkpoint_if_due() {
        const std::int64_t step = simulation_.step();
        const bool due =
            checkpoint_interval_ > 0 && step > 0 && step % checkpoint_interval_ == 0 && checkpoints_.latest() != step;
        if (!checkpoints_.is_idle()) {
            skipped_checkpoints_ += int(due);
            return;
        }
        report_requested_checkpoint();
        if (!due && !checkpoint_requested_) return;
        writing_requested_checkpoint_ = std::exchange(checkpoint_requested_, false);
        save_checkpoint();
    }

    void save_checkpoint() {
        if (checkpoints_.latest() != simulation_.step()) checkpoints_.save(simulation_.step(), recorder_.flush());
    }

    // A run that has checkpoints gets one at its end too, from which it can be made longer.
    RunProgress end(bool checkpoint_requested) {
        checkpoints_.wait();
        report_requested_checkpoint();
        if (checkpoint_requested || checkpoint_interval_ > 0 || checkpoints_.latest()) save_checkpoint();
        if (const Pending written = recorder_.flush(); written.valid()) written.get();
        checkpoints_.wait();
        writing_requested_checkpoint_ = checkpoint_requested;
        report_requested_checkpoint();

        count_time();
        progress_.steps = simulation_.step();
        recorder_.finish(progress_);
        report_end();
        return progress_;
    }

    void report_resumed(std::int64_t step) {
        progress_bar_->start_from(step);
        console_.say("{}Resuming from step {}", label_, step);
        if (output_.aside_folder().empty()) return;
        console_.say("note: the steps after that may come out otherwise this time, so their files are now in {}",
                     output_.aside_folder().string());
    }

    /// Call it only while no checkpoint is being written.
    void report_requested_checkpoint() {
        if (std::exchange(writing_requested_checkpoint_, false))
            console_.say("Saved {}", checkpoints_.path_of(checkpoints_.latest().value_or(0)).string());
    }

    void report_end() {
        if (skipped_checkpoints_ > 0) {
            console_.say("note: {}skipped {} that came while the one before was being written", label_,
                         counted(skipped_checkpoints_, "checkpoint"));
        }
        if (progress_.steps == last_step_) return;
        console_.say("{}Interrupted after step {} of {}; the same command with --resume goes on from there", label_,
                     progress_.steps, last_step_);
    }

    Simulation& simulation_;
    Recorder& recorder_;
    OutputFolder& output_;
    Console& console_;
    std::string label_;
    Schedule schedule_;
    std::int64_t last_step_, checkpoint_interval_;

    std::unique_ptr<ProgressBar> progress_bar_;
    BatchSizer batch_sizer_;
    RunProgress progress_;
    Clock::time_point counted_until_ = Clock::now();
    std::size_t skipped_checkpoints_ = 0;
    bool checkpoint_requested_ = false, writing_requested_checkpoint_ = false;
    Checkpoints checkpoints_;
};

}  // namespace

void run_simulation(Simulation& simulation, const RunTarget& target, Console& console) {
    console.defer_interruptions();
    if (!simulation.ranks().is_root()) return run_worker(simulation);

    OutputFolder output(target, simulation.format(), simulation.manifest(), simulation.take_kept_inputs());
    if (report_if_complete(output, console)) return;
    const std::unique_ptr<Recorder> recorder = simulation.make_recorder(output);
    const RunProgress progress = run_loop(simulation, *recorder, output, console);
    recorder->report(progress, console);
}

bool report_if_complete(const OutputFolder& output, Console& console) {
    if (output.resumes()) output.stored().verify_output();
    if (!output.is_complete()) return false;
    const std::filesystem::path& folder = output.folder();
    const Kind& kind = *kind_of_run(folder);
    StoredRun(folder, *kind.run_format()).verify_copies();
    const bool is_whole = kind.check_finished(folder, console);
    console.say("{} {} already, at step {}", folder.string(), is_whole ? "is complete" : "has ended",
                output.manifest()["settings"]["steps"].get<std::int64_t>());
    return true;
}

bool has_snapshots(const std::filesystem::path& run, std::vector<std::filesystem::path> names, Console& console) {
    std::erase_if(names, [&](const std::filesystem::path& name) { return std::filesystem::exists(run / name); });
    if (names.empty()) return true;
    console.say("warning: {} lacks {}, such as {}", run.string(), counted(names.size(), "snapshot"),
                std::ranges::min(names).string());
    return false;
}

RunProgress run_loop(Simulation& simulation, Recorder& recorder, OutputFolder& output, Console& console,
                     const std::string& label) {
    return RunLoop(simulation, recorder, output, console, label).run();
}

void run_worker(Simulation& simulation) {
    Ranks& ranks = simulation.ranks();
    RankState state(simulation.queue(), ranks, [&](Archive& archive) { simulation.serialise(archive); });
    const auto carry_out = [&](const RankCommand& command) {
        switch (command.type) {
            case RankCommand::advance: simulation.advance(int(command.number)); return simulation.queue().finish();
            case RankCommand::save: return send_checkpoint_part(state);
            case RankCommand::restore: return restore_checkpoint_part(state, command.text);
            case RankCommand::custom: return simulation.handle_command(int(command.number));
            case RankCommand::exit: return;
        }
    };
    // An error aborts the job from here, because unwinding would wait for a checkpoint that may never be received.
    abort_job_on_error(ranks, [&] {
        for (RankCommand next = receive_command(ranks); next.type != RankCommand::exit; next = receive_command(ranks))
            carry_out(next);
    });
}

}  // namespace trine::engine

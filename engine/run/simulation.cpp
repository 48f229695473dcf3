#include "engine/run/simulation.h"

#include "engine/output/json.h"
#include "engine/output/output_folder.h"
#include "engine/run/rank_commands.h"

namespace trine::engine {

struct Simulation::Recording {
    Recording(Simulation& simulation, const std::filesystem::path& folder)
        : output({folder}, simulation.format(), simulation.manifest(), simulation.take_kept_inputs()),
          recorder(simulation.make_recorder(output)) {}

    OutputFolder output;
    std::unique_ptr<Recorder> recorder;
};

Simulation::Simulation() = default;
Simulation::~Simulation() = default;

void Simulation::command_workers(int command) { broadcast_command(ranks(), {RankCommand::custom, command}); }

TimelineInfo Simulation::info() const {
    const std::optional<std::int64_t> last_step = schedule().last_step;
    return {.steps_per_second = default_step_rate(last_step.value_or(0)),
            .time_unit = "",
            .last_step = last_step,
            .can_record = true};
}

std::shared_ptr<const Snapshot> Simulation::take_snapshot() {
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->step = step();
    snapshot->time = double(step());
    return snapshot;
}

void Simulation::go_to(std::int64_t target) {
    const Schedule plan = schedule();
    while (step() < target) {
        const std::int64_t remaining = std::min<std::int64_t>(target - step(), INT_MAX);
        const std::int64_t count = clip_to_interval(remaining, step(), recording_ ? plan.record_interval : 0);
        with_recorder(&Recorder::before_advance);
        advance(int(count));
        with_recorder(&Recorder::record);
    }
    queue().finish();
    if (step() == plan.last_step) stop_recording();
}

void Simulation::reset() {
    stop_recording();
    restart();
}

void Simulation::restart() { throw Error("this simulation cannot be reset"); }

void Simulation::start_recording(const std::filesystem::path& folder) {
    recording_ = std::make_unique<Recording>(*this, folder);
    with_recorder(&Recorder::begin);
    with_recorder(&Recorder::record);
}

void Simulation::stop_recording() {
    with_recorder([](Recorder& recorder) { recorder.finish(std::nullopt); });
    recording_.reset();
}

void Simulation::with_recorder(const std::function<void(Recorder&)>& work) {
    try {
        if (recording_) work(*recording_->recorder);
    } catch (...) {
        recording_.reset();
        throw;
    }
}

}  // namespace trine::engine

// Stepping worlds, and reading and writing their fields.
#include "physics/worlds.h"

#include <climits>

TRINE_DECLARE_KERNEL(step_basic, StepArgs)
TRINE_DECLARE_KERNEL(step_fused, StepArgs)
TRINE_DECLARE_KERNEL(step_spread, StepArgs)

namespace trine::physics {

using namespace kernel;

void Worlds::follow(const ControlSchedule& schedule) {
    const std::vector<int>& starts = schedule.starts;
    const int nu = args_.model.nu;
    if (starts.empty() || starts[0] != 0 || !std::ranges::is_sorted(starts)) {
        throw input_error("a control schedule's starts must ascend from step 0");
    }
    const bool shared = schedule.values.size() == starts.size() * nu;
    if (!shared && schedule.values.size() != starts.size() * count() * nu) {
        throw input_error(
            "a control schedule of {} rows needs {} values for each, or for each world in each, and has {} in all",
            starts.size(), nu, schedule.values.size());
    }
    if (schedule.values.size() > INT_MAX) throw input_error("a control schedule may have at most {} values", INT_MAX);
    schedule_starts_ = starts;
    scheduled_starts_ = queue_.upload(starts);
    scheduled_values_ = queue_.upload(schedule.values);
    args_.controls = {.starts = scheduled_starts_.ptr(),
                      .values = scheduled_values_.ptr(),
                      .row_count = size_of(starts),
                      .row_stride = shared ? nu : count() * nu,
                      .world_stride = shared ? 0 : nu,
                      .noise = schedule.noise,
                      .seed_low = std::uint32_t(schedule.seed),
                      .seed_high = std::uint32_t(schedule.seed >> 32),
                      .first_world = schedule.first_world};
    launch("set controls", stepping(0, Report::nothing), count());
}

void Worlds::step(int steps, Report report) {
    const auto overflows = [&] { return steps >= INT_MAX - steps_taken(); };
    if (schedule_starts_.empty() && overflows()) args_.first_step = 0;  // nothing else depends on the count
    if (steps < 0 || overflows()) {
        throw input_error("cannot take {} steps after {}: the count must stay from 0 to {}", steps, steps_taken(),
                          INT_MAX - 1);
    }
    const int at_once = args_.spread.teams_per_world > 1 ? 1 : steps;
    for (int left = steps; left > 0; left -= at_once) {
        launch("step worlds", stepping(at_once, left == at_once ? report : Report::nothing), count());
        args_.first_step += at_once;
    }
}

void Worlds::sense() {
    StepArgs args = stepping(0, Report::everything);
    args.watch.end = args.read_only = 1;
    args.controls = {};
    launch("sense worlds", args, count());
}

void Worlds::find_poses(Buffer<float>& xpos, Buffer<float>& xquat) {
    StepArgs args = stepping(0, Report::poses);
    args.watch.end = args.read_only = 1;
    args.controls = {};
    args.worlds.xpos = xpos.ptr();
    args.worlds.xquat = xquat.ptr();
    launch("find poses", args, count());
}

StepArgs Worlds::stepping(int steps, Report report) const {
    StepArgs args = args_;
    args.steps = steps;
    args.controls.first_row =
        int(std::ranges::upper_bound(schedule_starts_, steps_taken()) - schedule_starts_.begin()) - 1;
    args.watch.steps = args.watch.poses = int(report != Report::nothing);
    if (report == Report::everything) use_sensors(args.watch);
    return args;
}

void Worlds::use_sensors(Watch& watch) const {
    if (args_.model.sensor_count == 0 && args_.worlds.max_reports == 0) return;
    watch.sensors = watch.forces = 1;
    watch.accelerations = int(senses_accelerations_);
}

void Worlds::launch(const char* name, StepArgs args, int worlds) {
    args.end_world = args.first_world + worlds;
    if (options_.spread == false) {
        const bool basic = basic_ && args.watch.sensors == 0;
        return queue_.run(name, basic ? step_basic : step_fused, {worlds, args.arena.size}, args);
    }
    Spread& spread = args.spread;
    for (spread.stage = 0; spread.stage < (args.watch.steps > 0 ? watching_stages_ : stepping_stages_);
         ++spread.stage) {
        queue_.run(name, step_spread, {worlds * spread.teams_per_world}, args);
    }
}

int Worlds::count_stages(Report report) {
    StepArgs walk = stepping(1, report);
    walk.end_world = 1;
    walk.spread.stage = NONE;
    queue_.run("count stages", step_spread, {1}, walk);
    int stages = 0;
    queue_.download({&stages, 1}, tallies_);
    return stages;
}

std::vector<float> Worlds::read(Field field) { return queue_.download(buffer(field)); }

void Worlds::read(Field field, std::span<float> values) { queue_.download(values, buffer(field)); }

void Worlds::write(Field field, std::span<const float> values) {
    Buffer<float>& target = expose(field);
    if (values.size() != target.size()) {
        throw input_error("{} worlds take {} values, and {} were given", count(), target.size(), values.size());
    }
    queue_.upload(target, values);
}

Buffer<float>& Worlds::expose(Field field) {
    if (field == Field::qfrc_applied || field == Field::xfrc_applied) args_.pushed = 1;
    return fields_.at(std::size_t(field));
}

std::vector<WorldStatus> Worlds::status() { return queue_.download(status_); }

void Worlds::trouble(std::span<Trouble> each) {
    statuses_.resize(each.size());
    queue_.download(statuses_, status_);
    std::ranges::transform(statuses_, each.begin(), [](const WorldStatus& status) {
        return Trouble{status.diverged_at != 0, status.overflowed_at != 0};
    });
}

}  // namespace trine::physics

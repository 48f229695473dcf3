// Stepping worlds: the control schedule, the arguments of a launch, and the choice of a kernel.
#include "physics/worlds.h"

#include <climits>

#include "foundation/assert.h"

TRINE_DECLARE_KERNEL(derive_outputs, StepArgs)
TRINE_DECLARE_KERNEL(step_basic, StepArgs)
TRINE_DECLARE_KERNEL(step_fused, StepArgs)
TRINE_DECLARE_KERNEL(step_spread, StepArgs)
TRINE_DECLARE_KERNEL(step_newton, StepArgs)
TRINE_DECLARE_KERNEL(step_newton_spread, StepArgs)

namespace trine::physics {

using namespace kernel;

namespace {

/// Whether the request has any stage but body_poses, which is the only one that the basic kernel has.
bool has_extra_outputs(const OutputRequest& outputs) { return (outputs.snapshot | outputs.sensors) != 0; }

bool writes_any_field(const OutputRequest& outputs) { return outputs.body_poses != 0 || has_extra_outputs(outputs); }

}  // namespace

void Worlds::set_control_schedule(const ControlSchedule& schedule) {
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
    host_schedule_starts_ = starts;
    schedule_starts_ = queue_.upload(starts);
    schedule_values_ = queue_.upload(schedule.values);
    args_.controls = {.starts = schedule_starts_.ptr(),
                      .values = schedule_values_.ptr(),
                      .row_count = size_of(starts),
                      .row_stride = shared ? nu : count() * nu,
                      .world_stride = shared ? 0 : nu,
                      .noise = schedule.noise,
                      .seed_low = std::uint32_t(schedule.seed),
                      .seed_high = std::uint32_t(schedule.seed >> 32),
                      .first_world = schedule.first_world};
    launch("set controls", with_outputs(Outputs::none), count());
}

void Worlds::step(int steps, Outputs outputs) {
    const auto overflows = [&] { return steps >= INT_MAX - steps_taken(); };
    if (host_schedule_starts_.empty() && overflows()) args_.first_step = 0;  // only a schedule depends on the count
    if (steps < 0 || overflows()) {
        throw input_error("cannot take {} steps after {}: the count must stay from 0 to {}", steps, steps_taken(),
                          INT_MAX - 1);
    }
    update_tables();
    if (steps > 0 && options_.solver.mode == MODE_MUJOCO && args_.model.integrator_stages > 1) {
        // RK4's later stages would replace the contacts that the outputs need, so those get a pass of their own.
        if (const OutputRequest request = with_outputs(outputs).outputs;
            request.snapshot != 0 && request.needs_dynamics != 0) {
            step(steps - 1);
            forward();
            return step(1);
        }
    }
    for (int left = steps, per_launch = 0; left > 0; left -= per_launch) {
        per_launch = std::min(left, steps_per_launch(count()));
        StepArgs args = with_outputs(left == per_launch ? outputs : Outputs::none);
        // Kernels round differently, so an earlier launch must select the last one's, though it writes no output.
        if (left > per_launch) args.outputs.sensors = int(has_extra_outputs(with_outputs(outputs).outputs));
        args.steps = per_launch;
        launch("step worlds", args, count());
        args_.first_step += per_launch;
    }
}

StepArgs Worlds::with_outputs(Outputs outputs) {
    StepArgs args = args_;
    args.controls.first_row =
        int(std::ranges::upper_bound(host_schedule_starts_, steps_taken()) - host_schedule_starts_.begin()) - 1;
    if (outputs == Outputs::none) return args;
    for (const Field field : allocated_) {
        const FieldInfo& info = field_info(field);
        if (info.role == Role::output && (outputs == Outputs::all || !needs_dynamics(info.stage)))
            add_output(field, args);
    }
    args.outputs.last_steps = int(writes_any_field(args.outputs));
    return args;
}

void Worlds::evaluate(const char* name, StepArgs args) {
    TRINE_ASSERT(args.steps == 0);
    if (!writes_any_field(args.outputs)) return;
    args.outputs.last_steps = args.outputs.final_state = args.read_only = 1;
    args.controls = {};
    update_tables();
    launch(name, args, count());
}

void Worlds::launch(const char* name, StepArgs args, int worlds) {
    args.end_world = args.first_world + worlds;
    TRINE_ASSERT(0 <= args.first_world && args.end_world <= count());
    launch_step(name, args, worlds);
    if (args.outputs.snapshot != 0)
        queue_.run("derive outputs", derive_outputs, {worlds}, beside_step(args, args.arena));
}

StepArgs Worlds::beside_step(StepArgs args, const std::optional<ArenaLayout>& layout) {
    args.end_world = count();
    args.spread = {.teams_per_world = 1};
    if (!layout) return args;
    if (const int size = std::max(args_.arena.size, constants_layout_.size); size > side_arena_size_) {
        side_arenas_ = workspace<float>(size);
        side_arena_size_ = size;
    }
    args.arena = *layout;
    args.arena.size = side_arena_size_;
    args.spread.arenas = side_arenas_;
    args.spread.arena_quads = {reinterpret_cast<vec4*>(side_arenas_.at)};
    return args;
}

Kernel<StepArgs> Worlds::step_kernel(bool basic) const {
    if (options_.solver.mode == MODE_MUJOCO) return options_.spread == true ? step_newton_spread : step_newton;
    if (options_.spread == false) return basic ? step_basic : step_fused;
    return step_spread;
}

int Worlds::steps_per_launch(int worlds) const {
    if (args_.spread.teams_per_world > 1) return 1;
    return std::max(queue_.repeats_that_fit(step_kernel(basic_), worlds),
                    queue_.repeats_that_fit(step_kernel(false), worlds));
}

void Worlds::launch_step(const char* name, StepArgs args, int worlds) {
    const Kernel<StepArgs> kernel = step_kernel(basic_ && !has_extra_outputs(args.outputs));
    if (options_.spread == false)
        return queue_.run(name, kernel, {worlds, args.arena.size, args.steps, half_warps_}, args);
    if (options_.solver.mode == MODE_MUJOCO) return queue_.run(name, kernel, {worlds, 0, args.steps}, args);
    Spread& spread = args.spread;
    const int phases = args.outputs.last_steps > 0 ? phases_with_outputs_ : phases_without_outputs_;
    for (spread.phase = 0; spread.phase < phases; ++spread.phase) {
        queue_.run(name, kernel, {worlds * spread.teams_per_world, 0, args.steps}, args);
    }
}

int Worlds::count_phases(bool with_every_output) {
    StepArgs walk = with_outputs(Outputs::none);
    walk.steps = 1;
    OutputRequest& outputs = walk.outputs;
    outputs.last_steps = outputs.body_poses = outputs.snapshot = outputs.sensors = int(with_every_output);
    walk.end_world = 1;
    walk.spread.phase = NONE;
    queue_.run("count phases", step_spread, {1}, walk);
    int phases = 0;
    queue_.download({&phases, 1}, tallies_);
    return phases;
}

}  // namespace trine::physics

#include "physics/control/rollouts.h"

#include <climits>
#include <numeric>

namespace trine::physics {
namespace {

WorldOptions options_of(const RolloutOptions& options) {
    if (options.batch < 1 || options.steps < 1 || options.steps == INT_MAX) {
        throw input_error("batch and steps must be at least 1, and are {} and {}", options.batch, options.steps);
    }
    WorldOptions own = detail::options_of(options.simulation, options.batch);
    own.teams_per_world = 1;  // more would take a launch for each phase
    return own;
}

}  // namespace

Rollouts::Rollouts(const detail::CompiledModel& model, const RolloutOptions& options)
    : steps(options.steps),
      queue(open_queue(options.simulation.device)),
      device(choice_of(queue->device(), options.simulation.device)),
      worlds(model.tables, *queue, options_of(options), options.simulation.parameters),
      cost(model, options.cost, *queue),
      controls(per_step(model.tables.ctrl.size())),
      states(per_step(0)),
      sensors(per_step(0)),
      costs(queue->device(), batch()),
      term_costs(queue->device(), std::size_t(batch()) * cost.size()) {
    std::vector<int> every_step(steps);
    std::iota(every_step.begin(), every_step.end(), 0);
    row_starts_ = queue->upload(every_step);
    queue->zero(costs);
}

Buffer<float> Rollouts::per_step(int size) const {
    if (double(batch()) * steps * std::max(size, 1) > INT_MAX) {
        throw make_error("out of memory: {} rollouts of {} steps are more than kernels can index", batch(), steps);
    }
    return {queue->device(), std::size_t(batch()) * steps * size};
}

void Rollouts::prepare(std::span<const State> starts, Uses uses) {
    if (starts.size() != 1 && std::ssize(starts) != batch()) {
        throw input_error("starts must be 1 or {} states, and is {}", batch(), starts.size());
    }
    args_ = worlds.arguments();
    args_.steps = steps;
    worlds.add_reset(starts, args_);

    const kernel::ModelTables& model = args_.model;
    if (uses.states && states.size() == 0) states = per_step(model.nq + model.nv + model.na);
    if (uses.sensors && sensors.size() == 0) sensors = per_step(model.nsensordata);
    args_.controls = {.starts = row_starts_.ptr(),
                      .values = controls.ptr(),
                      .row_count = uses.controls ? steps : 0,
                      .row_stride = model.nu,
                      .world_stride = steps * model.nu};

    kernel::OutputRequest& outputs = args_.outputs;
    const bool costed = uses.costs && cost.size() > 0;
    outputs = {.state_history = states.ptr(),
               .sensor_history = sensors.ptr(),
               .term_costs = term_costs.ptr(),
               .costs = costs.ptr(),
               .cost = cost.tables(*queue),
               .records_states = int(uses.states),
               .records_sensors = int(uses.sensors),
               .rollout_steps = steps,
               .last_steps = costed || uses.sensors ? steps : 0,
               .final_state = int(costed),
               .needs_dynamics = int(cost.reads(Quantity::force))};
    if (!costed) outputs.cost.term_count = 0;
    if (uses.sensors || (costed && cost.reads(Quantity::sensor))) worlds.add_output(Field::sensordata, args_);
}

void Rollouts::launch(int first, int count, const std::function<void()>& poll) {
    args_.first_world = first;
    if (!poll) return launch_steps(0, steps, count);
    if (count > sized_for_) std::tie(batch_sizer_, sized_for_) = std::pair(BatchSizer(), count);
    for (int done = 0; done < steps;) {
        if (done > 0) poll();
        const int batch = std::min(batch_sizer_.steps(), steps - done);
        const auto launched = std::chrono::steady_clock::now();
        launch_steps(done, batch, count);
        queue->finish();
        batch_sizer_.update(batch, std::chrono::steady_clock::now() - launched);
        done += batch;
    }
}

void Rollouts::launch_steps(int first_step, int step_count, int count) {
    kernel::StepArgs args = args_;
    args.first_step = args.controls.first_row = first_step;
    args.steps = step_count;
    if (first_step > 0) args.reset.count = 0;
    if (first_step + step_count < steps) args.outputs.final_state = 0;
    worlds.launch("roll out", args, count);
}

}  // namespace trine::physics

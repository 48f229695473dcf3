#include "physics/control/rollouts.h"

#include "compute/jobs.h"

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
    : sensor_count(model.tables.sensordata.size()),
      queue(open_queue(choice_for(Job::physics, options.simulation.device))),
      device(choice_of(queue->device(), options.simulation.device)),
      cost(CostRows(options.cost, model), *queue),
      worlds(cost.rows().sensing_model(model).value_or(model.tables), *queue, options_of(options),
             options.simulation.parameters),
      costs(cost.rows(), worlds),
      controls(queue->device(), 0),
      states(queue->device(), 0),
      sensors(queue->device(), 0) {
    set_steps(options.steps);
}

void Rollouts::set_steps(int steps) {
    steps_ = steps;
    reserve(controls, model().ctrl.size());
    if (std::size_t(steps) <= row_starts_.size()) return;
    std::vector<int> every_step(steps);
    std::iota(every_step.begin(), every_step.end(), 0);
    row_starts_ = queue->upload(every_step);
}

void Rollouts::reserve(Buffer<float>& buffer, int size) const {
    if (double(batch()) * steps_ * std::max(size, 1) > INT_MAX) {
        throw make_error("out of memory: {} rollouts of {} steps are more than kernels can index", batch(), steps_);
    }
    buffer.reserve(queue->device(), std::size_t(batch()) * steps_ * size);
}

void Rollouts::prepare(std::span<const State> starts, const Uses& uses) {
    if (starts.size() != 1 && std::ssize(starts) != batch()) {
        throw input_error("starts must be 1 or {} states, and is {}", batch(), starts.size());
    }
    args_ = worlds.arguments();
    args_.steps = steps_;
    worlds.add_reset(starts, args_);

    if (uses.states) reserve(states, state_size());
    if (uses.sensors) reserve(sensors, sensor_count);
    args_.controls = {.starts = row_starts_.ptr(),
                      .values = controls.ptr(),
                      .row_count = uses.controls ? steps_ : 0,
                      .row_stride = args_.model.nu,
                      .world_stride = steps_ * args_.model.nu};
    args_.feedback = uses.feedback;

    const bool costed = uses.costs && cost.size() > 0;
    args_.outputs = {.state_history = states.ptr(),
                     .sensor_history = sensors.ptr(),
                     .records_states = int(uses.states),
                     .recorded_sensors = uses.sensors ? sensor_count : 0,
                     .rollout_steps = steps_,
                     .last_steps = steps_,
                     .final_state = int(costed)};
    if (uses.sensors) worlds.add_output(Field::sensordata, args_);
    if (!costed) return;
    cost.add_to(worlds, args_);
    costs.add_to(args_.outputs);
}

void Rollouts::launch(int first, int count, const std::function<void()>& poll) {
    args_.first_world = first;
    if (poll && count > sized_for_) std::tie(batch_sizer_, sized_for_) = std::pair(BatchSizer(), count);
    for (int done = 0, batch = 0; done < steps_; done += batch) {
        if (poll && done > 0) poll();
        batch = std::min({steps_ - done, worlds.steps_per_launch(count), poll ? batch_sizer_.steps() : INT_MAX});
        const auto launched = std::chrono::steady_clock::now();
        launch_steps(done, batch, count);
        if (!poll) continue;
        queue->finish();
        batch_sizer_.update(batch, std::chrono::steady_clock::now() - launched);
    }
}

void Rollouts::launch_steps(int first_step, int step_count, int count) {
    kernel::StepArgs args = args_;
    args.first_step = args.controls.first_row = first_step;
    args.steps = step_count;
    if (first_step > 0) args.reset.count = 0;
    if (first_step + step_count < steps_) args.outputs.final_state = 0;
    worlds.launch("roll out", args, count);
}

}  // namespace trine::physics

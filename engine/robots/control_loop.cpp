#include "engine/robots/control_loop.h"

#include "compute/archive.h"
#include "engine/output/json.h"
#include "physics/control/plan.h"
#include "physics/control/planner_access.h"
#include "physics/control/planner_options.h"
#include "physics/timing.h"

#include "foundation/assert.h"

namespace trine::engine {

Json settings_of(const Task& task) {
    const PlannerOptions& planner = task.planner;
    Json settings = {
        {"seed", planner.seed},       {"method", physics::method_names.at(std::size_t(planner.method))},
        {"samples", planner.samples}, {"iterations", planner.iterations},
        {"horizon", planner.horizon}, {"period", task.period},
        {"delay", planner.delay},     {"deadline", std::isfinite(task.deadline) ? Json(task.deadline) : Json()}};
    if (planner.noise.empty() || planner.temperature == 0 || planner.iteration_annealing != 1)
        settings["adapts"] = true;
    if (planner.simulation.contact == ContactMode::mujoco) settings["planner_contact"] = "mujoco";
    return settings;
}

ControlLoop::ControlLoop(const Task& task) : task_(task), planner_(task.model, task.cost, task.planner) {}

void ControlLoop::drive(physics::Worlds& world) {
    const double timestep = world.timestep();
    const int step = world.steps_taken();
    const auto has_come = [&](double time) { return physics::step_at(time, timestep) <= step; };

    if (has_come(double(seconds_.size()) * task_.period)) {
        world.save(0, state_);
        const Plan& plan = plans_.emplace_back(planner_.plan(state_, task_.deadline));
        seconds_.push_back(plan.seconds);
        averages_.add(plan);
        troubled_ += int(plan.trouble.diverged || plan.trouble.overflowed);
    }
    while (plans_.size() > 1 && has_come(plans_[1].start)) plans_.pop_front();
    if (!has_come(plans_[0].start)) return;
    Vector ctrl = plans_[0].control(step * timestep);
    if (plans_[0].feedback.gains.size() > 0) {
        world.save(0, state_);
        plans_[0].control(state_, physics::span_of(ctrl));
    }
    world.write(Field::ctrl, {ctrl.data(), std::size_t(ctrl.size())});
}

void ControlLoop::restart() {
    planner_.reset();
    plans_.clear();
    seconds_.clear();
    averages_ = PlanAverages(task_);
    troubled_ = 0;
}

void ControlLoop::serialise(Archive& archive) {
    auto plans = std::int64_t(plans_.size());
    archive.serialise("plan_count", plans);
    plans_.resize(plans);
    for (std::size_t i = 0; i < plans_.size(); ++i)
        archive.within(fmt::format("plans/{}", i), [&] { physics::serialise(plans_[i], archive); });
    archive.within("planner", [&] { detail::PlannerAccess::serialise(planner_, archive); });
    archive.serialise("seconds", seconds_);
    archive.serialise("troubled", troubled_);
}

Series ControlLoop::cost_series() const {
    Series series{"cost", {"total"}};
    for (const Term& term : task_.cost) series.names.push_back(term.name);
    series.units.assign(series.names.size(), "1");
    return series;
}

void ControlLoop::append_costs(std::vector<float>& values) const {
    TRINE_ASSERT(!plans_.empty());
    const Plan& plan = plans_.back();
    values.push_back(plan.cost);
    values.insert(values.end(), plan.term_costs.begin(), plan.term_costs.end());
}

PlanningRecord ControlLoop::record() const {
    std::vector<double> sorted = seconds_;
    std::ranges::sort(sorted);
    return {int(sorted.size()), sorted.at(sorted.size() / 2), sorted.back(), troubled_};
}

}  // namespace trine::engine

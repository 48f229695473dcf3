// Rollouts, planners and tasks.
#include "apps/python/core/keywords.h"
#include "foundation/stopwatch.h"

namespace trine::python {
namespace {

Cost cost_of(const std::vector<nb::dict>& terms) {
    Cost cost;
    for (const nb::dict& term : terms) cost.push_back(from_keywords<Term>(term));
    return cost;
}

template <class T>
nb::class_<Guarded<T>> bind_with_cost(nb::module_& module, const char* name) {
    nb::class_<Guarded<T>> bound(module, name);
    bound.def("set_goal", [](Guarded<T>& self, const std::string& term, const HostArray<const float>& goal) {
        self.use([&](T& value) { value.set_goal(term, span_of(goal)); });
    });
    bound.def("set_weight", locked<Guarded<T>>(&T::set_weight), nb::arg(), nb::arg(), nb::arg().none());
    bound.def("device", [](Guarded<T>& self) { return to_python(self.use([](T& value) { return value.device(); })); });
    return bound;
}

void construct_rollout(Guarded<Rollout>* self, const Model& model, int batch, int steps,
                       const std::vector<nb::dict>& cost, const nb::dict& simulation) {
    const RolloutOptions options{batch, steps, cost_of(cost), from_keywords<SimulationOptions>(simulation)};
    without_gil([&] { new (self) Guarded<Rollout>(model, options); });
}

/// Fills the result arrays that are not empty, and returns each rollout's failure flags.
NumpyArray<bool> roll_out(Guarded<Rollout>& self, const std::vector<nb::dict>& starts,
                          const HostArray<const float>& controls, const HostArray<float>& states,
                          const HostArray<float>& sensors, const HostArray<float>& costs,
                          const HostArray<float>& term_costs) {
    std::vector<State> from;
    for (const nb::dict& start : starts) from.push_back(from_keywords<State>(start));
    std::vector<Trouble> trouble(states.shape(0));
    const RolloutResults results{span_of(states), span_of(sensors), span_of(costs), span_of(term_costs), trouble};
    self.use([&](Rollout& rollout) { rollout(from, span_of(controls), results, check_signals); });
    return to_numpy(trouble);
}

void construct_planner(Guarded<Planner>* self, const Model& model, const std::vector<nb::dict>& terms,
                       const nb::dict& keywords) {
    const Cost cost = cost_of(terms);
    const auto options = from_keywords<PlannerOptions>(keywords);
    without_gil([&] { new (self) Guarded<Planner>(model, cost, options); });
}

nb::dict plan(Guarded<Planner>& self, const nb::dict& keywords, double deadline) {
    const auto state = from_keywords<State>(keywords);
    // Another thread may hold the GIL for milliseconds, which a short plan cannot spare.
    constexpr double short_plan = 0.1;  // s
    std::function<void()> poll;
    if (deadline > short_plan) {
        poll = [stopwatch = Stopwatch()] {
            if (stopwatch.seconds() > short_plan) check_signals();
        };
    }
    return keywords_of(self.use([&](Planner& planner) { return Plan(planner.plan(state, deadline, poll)); }));
}

NumpyArray<float> control(const nb::dict& keywords, double time) {
    const Vector ctrl = from_keywords<Plan>(keywords).control(time);
    return to_numpy(ctrl.data(), {std::size_t(ctrl.size())});
}

/// The model, start, cost, planner's options, period, deadline and duration.
using TaskTuple = Tuple<Model, nb::dict, List<nb::dict>, nb::dict, double, double, double>;

TaskTuple read_task(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
    const Task task = without_gil([&] { return load_task(file, overrides); });
    nb::list cost;
    for (const Term& term : task.cost) cost.append(keywords_of(term));
    return nb::make_tuple(Model(task.model), keywords_of(task.start), cost, keywords_of(task.planner), task.period,
                          task.deadline, task.duration);
}

}  // namespace

void bind_control(nb::module_& module) {
    bind_with_cost<Rollout>(module, "Rollout").def("__init__", construct_rollout).def("run", roll_out);
    bind_with_cost<Planner>(module, "Planner")
        .def("__init__", construct_planner)
        .def("plan", plan)
        .def("reset", locked<Guarded<Planner>>(&Planner::reset));
    module.def("control", control);
    module.def("load_task", read_task);
}

}  // namespace trine::python

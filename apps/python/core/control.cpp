// Rollouts, planners, controllers and tasks.
#include "apps/python/core/dlpack.h"
#include "apps/python/core/keywords.h"
#include "foundation/stopwatch.h"

namespace trine::python {
namespace {

Cost cost_of(const std::vector<nb::dict>& terms) {
    Cost cost;
    for (const nb::dict& term : terms) cost.push_back(from_keywords<Term>(term));
    return cost;
}

/// `use(self, work)` calls `work` with the Rollout or the Planner.
template <class Holder>
nb::class_<Holder> bind_with_cost(nb::module_& module, const char* name, const auto& use) {
    nb::class_<Holder> bound(module, name);
    bound.def("set_goal", [use](Holder& self, const std::string& term, const HostArray<const float>& goal) {
        use(self, [&](auto& value) { value.set_goal(term, span_of(goal)); });
    });
    bound.def("set_reference", [use](Holder& self, const std::string& term, const HostArray<const float>& rows,
                                     double interval, double start) {
        use(self, [&](auto& value) { value.set_reference(term, span_of(rows), interval, start); });
    });
    bound.def(
        "set_weight",
        [use](Holder& self, const std::string& term, float weight, std::optional<float> final_weight) {
            use(self, [&](auto& value) { value.set_weight(term, weight, final_weight); });
        },
        nb::arg(), nb::arg(), nb::arg().none());
    bound.def("device", [use](Holder& self) {
        DeviceChoice device;
        use(self, [&](auto& value) { device = value.device(); });
        return to_python(device);
    });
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

/// `evaluate(trajectories)` returns an array of costs. The caller keeps it alive, so that Python can collect a cycle.
Planner make_planner(const Model& model, const std::vector<nb::dict>& terms, nb::handle evaluate,
                     const nb::dict& keywords) {
    const Cost cost = cost_of(terms);
    const auto options = from_keywords<PlannerOptions>(keywords);
    const auto function = [evaluate](const Trajectories& rollouts, std::span<float> costs) {
        const nb::gil_scoped_acquire held;
        const auto given = nb::cast<HostArray<const float>>(evaluate(Trajectories(rollouts)));
        TRINE_ASSERT(given.size() == costs.size());
        std::ranges::copy(span_of(given), costs.begin());
    };
    const bool has_function = !evaluate.is_none();
    return without_gil(
        [&] { return has_function ? Planner(model, cost, function, options) : Planner(model, cost, options); });
}

/// Some columns of "states", "ctrl" or "sensors": on the host, or on the CUDA device with that index.
View view_of(const Trajectories& rollouts, const std::string& name, std::size_t first, std::size_t columns,
             std::optional<int> gpu) {
    const Location location = gpu ? Location::device : Location::host;
    const auto read = name == "states" ? &Trajectories::states
                      : name == "ctrl" ? &Trajectories::ctrl
                                       : &Trajectories::sensors;
    const std::span<const float> values = (rollouts.*read)(location);
    const auto width = std::int64_t(values.size() / rollouts.count / rollouts.steps);
    return {const_cast<float*>(values.data()) + first,
            {std::size_t(rollouts.count), std::size_t(rollouts.steps), columns},
            nb::find(rollouts),
            {rollouts.steps * width, width, 1},
            nb::dtype<float>(),
            gpu ? nb::device::cuda::value : nb::device::cpu::value,
            gpu.value_or(0)};
}

NumpyArray<float> predict(Guarded<Planner>& self, const nb::dict& keywords) {
    const auto state = from_keywords<State>(keywords);
    const Matrix states = self.use([&](Planner& planner) { return planner.predict(state); });
    return to_numpy(states.data(), {std::size_t(states.rows()), std::size_t(states.cols())});
}

void warm_start(Guarded<Planner>& self, const nb::dict& keywords) {
    const auto plan = from_keywords<Plan>(keywords);
    self.use([&](Planner& planner) { planner.warm_start(plan); });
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

NumpyArray<float> control_state(const nb::dict& keywords, const nb::dict& state) {
    const auto plan = from_keywords<Plan>(keywords);
    std::vector<float> ctrl(plan.knots.cols());
    plan.control(from_keywords<State>(state), ctrl);
    return to_numpy(ctrl.data(), {ctrl.size()});
}

/// The GIL keeps the calls of `observe` apart, and those of `control`. None of the others holds the controller while it
/// waits.
class ClosableController {
public:
    ClosableController(const Model& model, const std::vector<nb::dict>& terms, nb::handle evaluate,
                       const nb::dict& keywords, const nb::dict& first_state, double period, double timeout,
                       const HostArray<const float>& safe_control)
        : nu_(model.size(Field::ctrl)) {
        Planner planner = make_planner(model, terms, evaluate, keywords);
        const auto state = from_keywords<State>(first_state);
        const ControllerOptions options{
            period, timeout, {safe_control.data(), safe_control.data() + safe_control.size()}};
        controller_ = without_gil([&] { return std::make_unique<Controller>(std::move(planner), state, options); });
    }

    void observe(const nb::dict& state) { open()->observe(from_keywords<State>(state)); }

    Tuple<NumpyArray<float>, int> control(double time) {
        std::vector<float> ctrl(nu_);
        const ControlStatus status = open()->control(time, ctrl);
        return nb::make_tuple(to_numpy(ctrl.data(), {ctrl.size()}), int(status));
    }

    void use(const std::function<void(Planner&)>& work) {
        std::future<void> done = open()->update(work);
        without_gil([&] {
            try {
                done.get();
            } catch (const std::future_error&) {
                throw InputError("the controller was closed");
            }
        });
    }

    Tuple<std::int64_t, std::int64_t, double, float, nb::str> report() {
        const ControllerReport report = open()->report();
        return nb::make_tuple(report.plans, report.late_plans, report.delay, report.cost, to_text(report.error));
    }

    /// The planner's thread may need the GIL to finish its plan.
    void close() {
        std::unique_ptr<Controller> closed = std::move(controller_);
        without_gil([&] { closed.reset(); });
    }

private:
    [[nodiscard]] Controller* open() const {
        if (!controller_) throw InputError("the controller is closed");
        return controller_.get();
    }

    std::size_t nu_;
    std::unique_ptr<Controller> controller_;
};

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
    const auto use = [](auto& self, const auto& work) { self.use(work); };
    const auto plain = nb::arg();
    const auto optional = nb::arg().none();
    bind_with_cost<Guarded<Rollout>>(module, "Rollout", use).def("__init__", construct_rollout).def("run", roll_out);
    nb::class_<Trajectories>(module, "Trajectories")
        .def_ro("count", &Trajectories::count)
        .def_ro("steps", &Trajectories::steps)
        .def_ro("time", &Trajectories::time)
        .def_ro("timestep", &Trajectories::timestep)
        .def("device", [](const Trajectories& self) { return to_python(self.device); })
        .def("view", view_of, plain, plain, plain, optional);
    bind_with_cost<Guarded<Planner>>(module, "Planner", use)
        .def(
            "__init__",
            [](Guarded<Planner>* self, const Model& model, const std::vector<nb::dict>& terms, nb::handle evaluate,
               const nb::dict& keywords) {
                new (self) Guarded<Planner>(std::make_unique<Planner>(make_planner(model, terms, evaluate, keywords)));
            },
            plain, plain, optional, plain)
        .def("plan", plan)
        .def("predict", predict)
        .def("warm_start", warm_start)
        .def("set_delay", locked<Guarded<Planner>>(&Planner::set_delay))
        .def("reset", locked<Guarded<Planner>>(&Planner::reset));
    bind_with_cost<ClosableController>(module, "Controller", use)
        .def(nb::init<const Model&, const std::vector<nb::dict>&, nb::handle, const nb::dict&, const nb::dict&, double,
                      double, const HostArray<const float>&>(),
             plain, plain, optional, plain, plain, plain, plain, plain)
        .def("observe", &ClosableController::observe)
        .def("control", &ClosableController::control)
        .def("report", &ClosableController::report)
        .def("close", &ClosableController::close);
    module.def("control", control);
    module.def("control_state", control_state);
    module.def("load_task", read_task);
}

}  // namespace trine::python

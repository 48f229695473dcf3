#include "trine/controller.h"

#include <mutex>
#include <thread>

#include "foundation/triple_buffer.h"
#include "physics/control/plan.h"
#include "physics/control/planner_access.h"
#include "physics/control/planner_options.h"
#include "physics/control/policy.h"

namespace trine {
namespace {

struct TimedPlan {
    Plan plan;
    double state_time = 0;  ///< of the state that it was made from
};

State without_warm_start(State state) {
    state.force_cache = {};
    return state;
}

ControllerOptions resolved(ControllerOptions options, const Planner& planner) {
    for (const auto& [name, seconds] : {std::pair("period", options.period), {"timeout", options.timeout}}) {
        if (!(seconds >= 0 && std::isfinite(seconds)))
            throw input_error("{} must be 0 or more, and is {}", name, seconds);
    }
    if (options.timeout == 0) options.timeout = planner.options().horizon / 2;
    if (options.period >= options.timeout)
        throw input_error("period must be under the timeout, {:g} s, and is {:g}", options.timeout, options.period);
    const std::vector<float>& safe = options.safe_control;
    const int nu = detail::PlannerAccess::model_of(planner).ctrl.size();
    if (!safe.empty() && (std::ssize(safe) != nu || !Vector::Map(safe.data(), nu).allFinite()))
        throw input_error("safe_control must have {} finite numbers", nu);
    return options;
}

}  // namespace

void DelayEstimator::add(double measured) {
    constexpr double fall = 0.1;  // of the way to each shorter measurement
    delay_ = std::max(measured, std::lerp(delay_, measured, fall));
}

/// Three threads meet here: that of `observe`, that of `control`, and the planner's.
struct Controller::Parts {
    Parts(Planner given, const State& state, const ControllerOptions& given_options)
        : planner(std::move(given)),
          options(resolved(given_options, planner)),
          device(planner.device()),
          first_state(without_warm_start(physics::completed(state, detail::PlannerAccess::model_of(planner)))),
          reaches(physics::servo_reaches(detail::PlannerAccess::model_of(planner))),
          ranges(detail::PlannerAccess::model_of(planner).control_ranges),
          for_planning(first_state),
          for_feedback(first_state),
          plans({}),
          safe_controls(first_state.ctrl),
          expected_delay(planner.options().delay),
          estimator(planner.options().delay),
          last_control(first_state.ctrl),
          previous_time(state.time),
          published_at(state.time) {
        planner.plan(state);
        find_safe_control(physics::span_of(safe_controls.front()));
        thread = std::jthread([this](const std::stop_token& stop) { keep_planning(stop); });
    }

    void wake() {
        ++events;
        events.notify_one();
    }

    // The planner's thread:

    void keep_planning(const std::stop_token& stop) {
        const std::stop_callback on_stop(stop, [this] { wake(); });
        while (true) {
            const std::uint32_t seen = events;
            if (stop.stop_requested()) return;
            apply_changes();
            if (for_planning.take() && is_due(for_planning.front().time)) {
                plan_from(for_planning.front());
            } else {
                events.wait(seen);
            }
        }
    }

    [[nodiscard]] bool is_due(double time) const {
        constexpr double rounding = 1e-9;  // s
        return !planned_at || !(time >= *planned_at && time + rounding < *planned_at + options.period);
    }

    void apply_changes() {
        std::unique_lock lock(mutex);
        std::vector<std::packaged_task<void(Planner&)>> due = std::exchange(changes, {});
        lock.unlock();
        for (auto& change : due) change(planner);
    }

    void plan_from(const State& state) {
        std::string error;
        try {
            // After a gap the robot is not where the last plan left it, and has the safe controls.
            if (std::abs(state.time - published_at) > 2 * options.timeout) restart_from_safe_control(state.time);
            planned_at = state.time;
            planner.set_delay(expected_delay);
            plans.back() = {planner.plan(state), state.time};
            if (std::isfinite(plans.back().plan.cost)) {
                followed = plans.back().plan;
            } else {
                error = "every sample diverged, or had no finite cost";
                followed ? planner.warm_start(*followed) : restart_from_safe_control(state.time);
            }
        } catch (const std::exception& thrown) {
            error = thrown.what();
        }
        const float cost = plans.back().plan.cost;
        if (error.empty()) {
            plans.publish();
            published_at = state.time;
        }
        const std::scoped_lock lock(mutex);
        if (error.empty()) {
            ++report.plans;
            report.cost = cost;
        }
        report.error = std::move(error);
    }

    void restart_from_safe_control(double time) {
        safe_controls.take();
        followed = Plan{.start = time, .spacing = 1, .knots = safe_controls.front().transpose()};
        planner.warm_start(*followed);
    }

    // The thread of `control`:

    /// A plan that has arrived waits in `plans.front()` for its start, and the next one waits behind it.
    void receive_plans(double time) {
        if (!is_waiting && plans.take()) {
            is_waiting = true;
            const bool was_paused = std::abs(time - previous_time) > options.timeout;  // so the plan may have lain here
            if (!was_paused) estimator.add(std::min(time - plans.front().state_time, options.timeout));
            expected_delay = estimator.delay();
            if (previous_time >= plans.front().plan.start) ++late_plans;
        }
        previous_time = time;
        if (!is_waiting || (time < plans.front().plan.start && time >= plans.front().state_time)) return;
        std::swap(current, plans.front());
        is_waiting = false;
        has_plan = true;
    }

    [[nodiscard]] ControlStatus status_at(double time, const State& state) const {
        if (!(std::abs(time - state.time) <= options.timeout)) return ControlStatus::no_states;
        if (!has_plan)
            return time - first_state.time <= 2 * options.timeout ? ControlStatus::starting : ControlStatus::no_plans;
        const bool serves = time >= current.state_time && time <= current.plan.start + options.timeout;
        return serves ? ControlStatus::following : ControlStatus::no_plans;
    }

    void find_safe_control(std::span<float> ctrl) const {
        for (std::size_t u = 0; u < ctrl.size(); ++u) {
            const float usual =
                std::clamp(reaches[u] > 0 ? last_control[Eigen::Index(u)] : 0.0f, ranges[u].x, ranges[u].y);
            ctrl[u] = options.safe_control.empty() ? usual : options.safe_control[u];
        }
    }

    Planner planner;
    const ControllerOptions options;
    const DeviceChoice device;
    const State first_state;
    const std::vector<float> reaches;
    const std::vector<kernel::vec2> ranges;

    // Between the threads:
    TripleBuffer<State> for_planning, for_feedback;
    TripleBuffer<TimedPlan> plans;
    TripleBuffer<Vector> safe_controls;
    std::atomic<double> expected_delay;
    std::atomic<std::int64_t> late_plans = 0;
    std::atomic<std::uint32_t> events = 0;  ///< counts what may give the planner's thread work
    std::mutex mutex;                       ///< guards the next two
    std::vector<std::packaged_task<void(Planner&)>> changes;
    ControllerReport report;

    // Of the thread of `control`:
    DelayEstimator estimator;
    TimedPlan current;
    Vector last_control;  ///< that followed a plan
    double previous_time;
    bool has_plan = false, is_waiting = false;

    // Of the planner's thread: the times of the states of its latest attempt, and of its latest plan.
    std::optional<double> planned_at;
    double published_at;
    std::optional<Plan> followed;  ///< by the robot, which a plan that fails does not replace
    std::jthread thread;           ///< last, so that it ends first
};

Controller::Controller(Planner planner, const State& state, const ControllerOptions& options)
    : parts_(std::make_unique<Parts>(std::move(planner), state, options)) {}
Controller::Controller(Controller&& other) noexcept = default;
Controller& Controller::operator=(Controller&& other) noexcept = default;
Controller::~Controller() = default;

void Controller::observe(const State& state) {
    if (!std::isfinite(state.time)) throw InputError("the state's time must be finite");
    for (const auto& [field, member] : physics::state_vectors) {
        const Eigen::Index size = (state.*member).size();
        if (size > 0) detail::require_size(field_info(field).name, size, {int((parts_->first_state.*member).size())});
        if (!(state.*member).allFinite()) throw input_error("the state's {} must be finite", field_info(field).name);
    }
    for (TripleBuffer<State>* buffer : {&parts_->for_feedback, &parts_->for_planning}) {
        buffer->back().time = state.time;
        for (const auto& [field, member] : physics::state_vectors)
            buffer->back().*member = (state.*member).size() > 0 ? state.*member : parts_->first_state.*member;
        buffer->publish();
    }
    parts_->wake();
}

ControlStatus Controller::control(double time, std::span<float> ctrl) {
    Parts& own = *parts_;
    if (!std::isfinite(time)) throw InputError("time must be finite");
    detail::require_size("ctrl", ctrl.size(), {int(own.last_control.size())});
    own.for_feedback.take();
    own.receive_plans(time);
    const ControlStatus status = own.status_at(time, own.for_feedback.front());
    if (status == ControlStatus::following) {
        physics::control_with_feedback(own.current.plan, time, own.for_feedback.front(), ctrl);
        own.last_control = Vector::Map(ctrl.data(), std::ssize(ctrl));
    }
    own.find_safe_control(physics::span_of(own.safe_controls.back()));
    if (status != ControlStatus::following) std::ranges::copy(own.safe_controls.back(), ctrl.begin());
    own.safe_controls.publish();
    return status;
}

std::future<void> Controller::update(std::function<void(Planner&)> change) {
    if (std::this_thread::get_id() == parts_->thread.get_id())
        throw InputError("a controller cannot be updated from its own thread, which would wait for itself");
    const std::scoped_lock lock(parts_->mutex);
    std::future<void> done = parts_->changes.emplace_back(std::move(change)).get_future();
    parts_->wake();
    return done;
}

ControllerReport Controller::report() const {
    const std::scoped_lock lock(parts_->mutex);
    ControllerReport report = parts_->report;
    report.late_plans = parts_->late_plans;
    report.delay = parts_->expected_delay;
    return report;
}

DeviceChoice Controller::device() const { return parts_->device; }

}  // namespace trine

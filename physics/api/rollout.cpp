#include <cmath>
#include <limits>

#include "physics/control/rollouts.h"

namespace trine {

struct Rollout::Parts : physics::Rollouts {
    using Rollouts::Rollouts;

    void check(std::span<const float> given, const RolloutResults& results) const {
        const auto require = [](std::string_view name, auto values, std::initializer_list<int> shape) {
            if (!values.empty()) detail::require_size(name, values.size(), shape);
        };
        require("controls", given, {batch(), steps(), model().ctrl.size()});
        require("states", results.states, {batch(), steps(), state_size()});
        require("sensors", results.sensors, {batch(), steps(), sensor_count});
        require("costs", results.costs, {batch()});
        require("term_costs", results.term_costs, {batch(), cost.size()});
        require("trouble", results.trouble, {batch()});
        if (!results.costs.empty() && cost.size() == 0) throw InputError("costs were asked for, and no term was given");
        // 0 x is NaN only if x is infinite or NaN. Unlike a test of each element, this sum vectorises.
        if (std::isnan((0 * Vector::Map(given.data(), std::ssize(given))).sum())) {
            throw InputError("controls must be finite");
        }
    }
};

Rollout::Rollout(const Model& model, const RolloutOptions& options)
    : parts_(std::make_unique<Parts>(detail::CompiledModel::of(model), options)) {}
Rollout::Rollout(Rollout&& other) noexcept = default;
Rollout& Rollout::operator=(Rollout&& other) noexcept = default;
Rollout::~Rollout() = default;

void Rollout::operator()(std::span<const State> starts, std::span<const float> controls,
                         const RolloutResults& results) {
    (*this)(starts, controls, results, {});
}

void Rollout::operator()(std::span<const State> starts, std::span<const float> controls, const RolloutResults& results,
                         const std::function<void()>& poll) {
    Parts& own = *parts_;
    Queue& queue = *own.queue;
    own.check(controls, results);
    own.prepare(starts, {.controls = !controls.empty(),
                         .costs = !results.costs.empty() || !results.term_costs.empty(),
                         .states = !results.states.empty(),
                         .sensors = !results.sensors.empty()});
    queue.upload(own.controls, controls);
    own.launch(0, own.batch(), poll);

    queue.download(results.states, own.states);
    queue.download(results.sensors, own.sensors);
    queue.download(results.costs, own.costs.totals);
    queue.download(results.term_costs, own.costs.terms);
    for (const std::span<float> costs : {results.costs, results.term_costs}) {
        std::ranges::replace(costs, kernel::UNBOUNDED, std::numeric_limits<float>::infinity());
    }
    own.worlds.trouble(results.trouble);
}

void Rollout::set_goal(std::string_view term, std::span<const float> goal) { parts_->cost.set_goal(term, goal); }

void Rollout::set_reference(std::string_view term, std::span<const float> rows, double interval, double start) {
    parts_->cost.set_reference(term, rows, interval, start);
}

void Rollout::set_weight(std::string_view term, float weight, std::optional<float> final_weight) {
    parts_->cost.set_weight(term, weight, final_weight);
}

DeviceChoice Rollout::device() const { return parts_->device; }

}  // namespace trine

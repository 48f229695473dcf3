#include "physics/control/terms.h"

#include <fmt/ranges.h>

#include <cmath>

#include "physics/control/formula.h"

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(int(Side::below) == SIDE_BELOW && int(Loss::linear) == LOSS_LINEAR);

std::size_t goal_width(const CostTerm& term) { return term.is_orientation != 0 ? 4 : term.element_count; }

void require_finite(std::string_view what, std::span<const float> values) {
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
        throw input_error("{} must be finite", what);
    }
}

/// Checks a goal's numbers, and then copies or broadcasts them. Quaternions are normalised.
void store_goal(const CostTerm& term, std::span<const float> goal, std::vector<float>& stored, std::size_t size) {
    const bool turns = term.is_orientation != 0;
    if (goal.size() != size && (goal.size() != 1 || turns))
        throw input_error("its goal must have {} numbers, and has {}", size, goal.size());
    require_finite("its goal", goal);
    const auto length_at = [&](std::size_t i) { return Eigen::Vector4f::Map(&goal[i / 4 * 4]).norm(); };
    for (std::size_t i = 0; turns && i < goal.size(); i += 4) {
        if (!std::isnormal(length_at(i))) throw InputError("its goal must be a quaternion, and has no length");
    }
    stored.resize(size);
    for (std::size_t i = 0; i < size; ++i) stored[i] = turns ? goal[i] / length_at(i) : goal[i % goal.size()];
}

}  // namespace

CostRows::CostRows(const Cost& cost, const detail::CompiledModel& model) {
    for (std::size_t t = 0; t < cost.size(); ++t) {
        try {
            add(cost[t], model);
        } catch (const InputError& error) {
            const std::string which = cost[t].name.empty() ? std::to_string(t + 1) : "'" + cost[t].name + "'";
            throw input_error("cost term {}: {}", which, error.what());
        }
    }
}

void CostRows::add(const Term& term, const detail::CompiledModel& model) {
    require_finite("its weights", std::array{term.weight, term.final_weight});
    if (!(term.tolerance >= 0)) throw input_error("its tolerance must be 0 or more, and is {}", term.tolerance);
    const Programs value = value_of(term, model);
    const CostTerm own{.side = int(term.side),
                       .loss = int(term.loss),
                       .first_element = size_of(elements),
                       .element_count = size_of(value),
                       .is_orientation = int(is_of_frame(term) && term.quantity == Quantity::orientation),
                       .goal_rows = 1,
                       .repeats = int(term.repeats),
                       .tolerance = term.tolerance,
                       .weight = term.weight,
                       .final_weight = term.final_weight};
    add_elements(value, term.scale);
    names.push_back(term.name);
    terms.push_back(own);
    goals.emplace_back(goal_width(own)).front() = float(own.is_orientation);
    if (term.interval != 0) {
        set_reference(size_of(terms) - 1, term.goal, term.interval, 0);
    } else if (!term.goal.empty()) {
        set_goal(size_of(terms) - 1, term.goal);
    }
}

Programs CostRows::value_of(const Term& term, const detail::CompiledModel& model) {
    if (term.formula.empty()) return measurements.read(term, model, size_of(terms));
    if (term.quantity != Term().quantity || !term.of.empty() || !term.relative_to.empty())
        throw InputError("a formula takes the place of quantity, of and relative_to");
    return compile_formula(term.formula, {.read = [&](const Term& read) { return measurements.read(read, model); },
                                          .goal_of = [this](const std::string& name) { return goal_named(name); }});
}

Programs CostRows::goal_named(const std::string& name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw input_error("no term before this one is named '{}'", name);
    const CostTerm& term = terms[found - names.begin()];
    if (term.is_orientation != 0) throw input_error("the goal of '{}' is a rotation, which formulas do not read", name);
    return pushing_range(PUSH_GOAL, term.first_element, term.element_count);
}

void CostRows::add_elements(const Programs& value, std::span<const float> scale) {
    require_finite("its scale", scale);
    if (scale.size() > 1 && scale.size() != value.size())
        throw input_error("its scale must have 1 or {} numbers, and has {}", value.size(), scale.size());
    for (std::size_t i = 0; i < value.size(); ++i) {
        const int first = size_of(instructions);
        instructions.insert(instructions.end(), value[i].begin(), value[i].end());
        elements.push_back({first, size_of(instructions), size_of(terms), scale.empty() ? 1 : scale[i % scale.size()]});
    }
}

void CostRows::set_goal(int term, std::span<const float> goal) {
    store_goal(terms[term], goal, goals[term], goals[term].size());
}

void CostRows::set_reference(int term, std::span<const float> rows, double interval, double start) {
    CostTerm& own = terms[term];
    const std::size_t width = goal_width(own);
    if (!(interval > 0 && std::isnormal(float(interval))))
        throw input_error("its interval must be positive, and is {}", interval);
    if (!(std::abs(start) <= latest_time))
        throw input_error("its start is read in float32, so count time from the task's start; it is {:g} s", start);
    if (rows.empty() || rows.size() % width != 0)
        throw input_error("its goal must be rows of {} numbers, and has {}", width, rows.size());
    store_goal(own, rows, goals[term], rows.size());
    own.goal_rows = int(rows.size() / width);
    own.goal_start = float(start);
    own.rows_per_second = float(1 / interval);
}

bool CostRows::uses(int operation) const {
    return std::ranges::count(instructions, operation, &CostInstruction::operation) > 0;
}

std::optional<Model> CostRows::sensing_model(const detail::CompiledModel& model) const {
    if (measurements.sensors.empty()) return std::nullopt;
    return import_model(with_sensors(model.arrays, measurements.sensors));
}

DeviceCost::DeviceCost(CostRows rows, Queue& queue)
    : rows_(std::move(rows)),
      queue_(queue),
      frames_(queue.upload(rows_.measurements.frames)),
      instructions_(queue.upload(rows_.instructions)),
      elements_(queue.upload(rows_.elements)),
      terms_(queue.device(), rows_.terms.size()),
      goals_(queue.device(), 0) {}

void DeviceCost::upload_terms() {
    packed_goals_.clear();
    for (int t = 0; t < size(); ++t) {
        rows_.terms[t].first_goal = size_of(packed_goals_);
        packed_goals_.insert(packed_goals_.end(), rows_.goals[t].begin(), rows_.goals[t].end());
    }
    goals_.reserve(queue_.device(), packed_goals_.size());
    queue_.upload(terms_, rows_.terms);
    queue_.upload(goals_, packed_goals_);
}

void DeviceCost::add_to(Worlds& worlds, StepArgs& args) {
    if (std::exchange(changed_, false)) upload_terms();
    args.outputs.cost = {.frames = frames_.ptr(),
                         .instructions = instructions_.ptr(),
                         .elements = elements_.ptr(),
                         .terms = terms_.ptr(),
                         .goals = goals_.ptr(),
                         .frame_count = int(frames_.size()),
                         .element_count = int(elements_.size()),
                         .term_count = size()};
    args.outputs.needs_dynamics |= int(rows_.uses(PUSH_FORCE) || rows_.uses(PUSH_POWER));
    if (rows_.uses(PUSH_SENSOR)) worlds.add_output(Field::sensordata, args);
}

void DeviceCost::change(std::string_view name, const auto& apply) {
    if (name.empty() || std::ranges::count(rows_.names, name) == 0)
        throw input_error("the cost has no term '{}'; it has '{}'", name, fmt::join(rows_.names, "', '"));
    changed_ = true;
    try {
        for (int t = 0; t < size(); ++t) {
            if (rows_.names[t] == name) apply(t);
        }
    } catch (const InputError& error) {
        throw input_error("cost term '{}': {}", name, error.what());
    }
}

void DeviceCost::set_goal(std::string_view name, std::span<const float> goal) {
    change(name, [&](int t) { rows_.set_goal(t, goal); });
}

void DeviceCost::set_reference(std::string_view name, std::span<const float> rows, double interval, double start) {
    change(name, [&](int t) { rows_.set_reference(t, rows, interval, start); });
}

void DeviceCost::set_weight(std::string_view name, float weight, std::optional<float> final_weight) {
    change(name, [&](int t) {
        require_finite("its weights", std::array{weight, final_weight.value_or(0)});
        rows_.terms[t].weight = weight;
        rows_.terms[t].final_weight = final_weight.value_or(rows_.terms[t].final_weight);
    });
}

CostBuffers::CostBuffers(const CostRows& rows, const Worlds& worlds)
    : measurements(worlds.per_world<float>(3 * rows.measurements.frames.size())),
      errors(worlds.per_world<float>(rows.elements.size())),
      terms(worlds.per_world<float>(rows.terms.size())),
      totals(worlds.per_world<float>(1)) {
    worlds.queue().zero(totals);
}

void CostBuffers::add_to(OutputRequest& outputs) const {
    outputs.cost.measurements = measurements.ptr();
    outputs.cost.errors = errors.ptr();
    outputs.term_costs = terms.ptr();
    outputs.costs = totals.ptr();
}

}  // namespace trine::physics

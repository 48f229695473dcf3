#include "physics/control/terms.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <cmath>

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(int(Quantity::distance) == OF_DISTANCE && int(Quantity::sensor) == OF_SENSOR &&
              int(Side::below) == SIDE_BELOW && int(Loss::linear) == LOSS_LINEAR);

int goal_width(const CostTerm& term) { return term.quantity == OF_ORIENTATION ? 4 : term.element_count; }

void require_finite(std::string_view what, std::span<const float> values) {
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
        throw input_error("{} must be finite", what);
    }
}

const Labels& labels_of(Quantity quantity, const Model& model) {
    switch (quantity) {
        case Quantity::qpos: return model.qpos;
        case Quantity::qvel: return model.qvel;
        case Quantity::sensor: return model.sensordata;
        case Quantity::force: return model.actuator_lengths;
        default: return model.ctrl;
    }
}

bool matches(const std::string& pattern, const std::string& label) {
    return label == pattern || label.starts_with(pattern + '.') || fnmatch(pattern.c_str(), label.c_str(), 0) == 0;
}

}  // namespace

std::vector<int> elements_of(const Term& term, const Model& model) {
    const std::vector<std::string>& labels = labels_of(term.quantity, model).names;
    std::vector<int> elements;
    for (const std::string& pattern : term.of.empty() ? std::vector<std::string>{"*"} : term.of) {
        bool matched = false;
        for (int i = 0; i < size_of(labels); ++i) {
            if (!matches(pattern, labels[i])) continue;
            matched = true;
            if (std::ranges::count(elements, i) == 0) elements.push_back(i);
        }
        if (!matched) {
            throw input_error("nothing matches '{}' among [{}]", pattern, fmt::join(labels, ", "));
        }
    }
    return elements;
}

std::pair<std::string, std::string> frames_of(const Term& term) {
    if (term.of.size() != 1) throw input_error("it must be of one body, site or geom, and has {}", term.of.size());
    return {term.of[0], term.relative_to.empty() ? "world" : term.relative_to};
}

void CostRows::add(const Term& term, const detail::CompiledModel& model) {
    require_finite("its weights", std::array{term.weight, term.final_weight});
    if (!(term.tolerance >= 0)) throw input_error("its tolerance must be 0 or more, and is {}", term.tolerance);
    CostTerm own{.quantity = int(term.quantity),
                 .side = int(term.side),
                 .loss = int(term.loss),
                 .tolerance = term.tolerance,
                 .weight = term.weight,
                 .final_weight = term.final_weight};
    if (term.quantity < Quantity::qpos) {
        const auto [frame, reference] = frames_of(term);
        own.frame = find_frame(model.arrays, frame);
        own.reference = find_frame(model.arrays, reference);
    } else if (!term.relative_to.empty()) {
        throw InputError("only a term of a body, site or geom can be relative to another");
    }
    add_elements(term, model.tables, own);
    add_goal(term, own);
    terms.push_back(own);
}

void CostRows::add_elements(const Term& term, const Model& model, CostTerm& own) {
    const std::vector<int> sources = term.quantity >= Quantity::qpos
                                         ? elements_of(term, model)
                                         : std::vector<int>(term.quantity == Quantity::distance ? 1 : 3);
    require_finite("its scale", term.scale);
    if (term.scale.size() > 1 && term.scale.size() != sources.size()) {
        throw input_error("its scale must have 1 or {} numbers, and has {}", sources.size(), term.scale.size());
    }
    own.first_element = size_of(elements);
    own.element_count = size_of(sources);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        elements.push_back({sources[i], term.scale.empty() ? 1 : term.scale[i % term.scale.size()]});
    }
}

void CostRows::add_goal(const Term& term, CostTerm& own) {
    const int width = goal_width(own);
    if (term.interval != 0 && !(term.interval > 0 && std::isnormal(float(term.interval)))) {
        throw input_error("its interval must be positive, and is {}", term.interval);
    }
    if (term.interval > 0 && (term.goal.empty() || term.goal.size() % width != 0)) {
        throw input_error("its goal must be rows of {} numbers, and has {}", width, term.goal.size());
    }
    own.first_goal = size_of(goals);
    own.goal_rows = term.interval > 0 ? size_of(term.goal) / width : 1;
    own.rows_per_second = term.interval > 0 ? float(1 / term.interval) : 0;
    own.repeats = int(term.repeats);
    goals.resize(goals.size() + std::size_t(own.goal_rows) * width);
    if (own.quantity == OF_ORIENTATION) goals[own.first_goal] = 1;
    if (!term.goal.empty()) store_goal(own, term.goal);
}

void CostRows::store_goal(const CostTerm& term, std::span<const float> goal) {
    const std::span<float> stored = std::span(goals).subspan(term.first_goal, term.goal_rows * goal_width(term));
    const bool turns = term.quantity == OF_ORIENTATION;
    if (goal.size() != stored.size() && (goal.size() != 1 || turns)) {
        throw input_error("its goal must have {} numbers, and has {}", stored.size(), goal.size());
    }
    require_finite("its goal", goal);
    const auto length_at = [&](std::size_t i) { return Eigen::Vector4f::Map(&goal[i / 4 * 4]).norm(); };
    for (std::size_t i = 0; turns && i < goal.size(); i += 4) {
        if (!std::isnormal(length_at(i))) throw InputError("its goal must be a quaternion, and has no length");
    }
    for (std::size_t i = 0; i < stored.size(); ++i) stored[i] = turns ? goal[i] / length_at(i) : goal[i % goal.size()];
}

DeviceCost::DeviceCost(const detail::CompiledModel& model, const Cost& cost, Queue& queue) {
    for (const Term& term : cost) {
        try {
            rows_.add(term, model);
            names_.push_back(term.name);
        } catch (const InputError& error) {
            const std::string which = term.name.empty() ? std::to_string(size() + 1) : "'" + term.name + "'";
            throw input_error("cost term {}: {}", which, error.what());
        }
    }
    terms_ = queue.upload(rows_.terms);
    elements_ = queue.upload(rows_.elements);
    goals_ = queue.upload(rows_.goals);
}

bool DeviceCost::reads(Quantity quantity) const {
    return std::ranges::count(rows_.terms, int(quantity), &CostTerm::quantity) > 0;
}

CostTables DeviceCost::tables(Queue& queue) {
    if (std::exchange(changed_, false)) {
        queue.upload(terms_, rows_.terms);
        queue.upload(goals_, rows_.goals);
    }
    return {terms_.ptr(), elements_.ptr(), goals_.ptr(), size()};
}

template <class Change>
void DeviceCost::change(std::string_view name, Change apply) {
    if (name.empty() || std::ranges::count(names_, name) == 0) {
        throw input_error("the cost has no term '{}'; it has '{}'", name, fmt::join(names_, "', '"));
    }
    changed_ = true;
    try {
        for (std::size_t t = 0; t < rows_.terms.size(); ++t) {
            if (names_[t] == name) apply(rows_.terms[t]);
        }
    } catch (const InputError& error) {
        throw input_error("cost term '{}': {}", name, error.what());
    }
}

void DeviceCost::set_goal(std::string_view name, std::span<const float> goal) {
    change(name, [&](const CostTerm& term) { rows_.store_goal(term, goal); });
}

void DeviceCost::set_weight(std::string_view name, float weight, std::optional<float> final_weight) {
    change(name, [&](CostTerm& term) {
        require_finite("its weights", std::array{weight, final_weight.value_or(0)});
        term.weight = weight;
        term.final_weight = final_weight.value_or(term.final_weight);
    });
}

}  // namespace trine::physics

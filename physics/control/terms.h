// From a cost as users give it to the tables that kernels read.
#pragma once

#include "physics/api/compiled_model.h"
#include "trine/cost.h"

namespace trine::physics {

/// The indices that a term of qpos, qvel, ctrl, force or sensor reads, in the order that it names them.
std::vector<int> elements_of(const Term& term, const Model& model);

/// For a term of a frame: the name of that frame, and of the frame that it is relative to.
std::pair<std::string, std::string> frames_of(const Term& term);

/// A cost's tables on the host.
class CostRows {
public:
    /// Both throw InputError if what they are given makes no sense.
    void add(const Term& term, const detail::CompiledModel& model);
    void store_goal(const kernel::CostTerm& term, std::span<const float> goal);

    std::vector<kernel::CostTerm> terms;
    std::vector<kernel::CostElement> elements;
    std::vector<float> goals;

private:
    void add_elements(const Term& term, const Model& model, kernel::CostTerm& own);
    void add_goal(const Term& term, kernel::CostTerm& own);
};

/// A cost on the device. Errors name the term.
class DeviceCost {
public:
    DeviceCost(const detail::CompiledModel& model, const Cost& cost, Queue& queue);

    [[nodiscard]] int size() const { return size_of(names_); }
    [[nodiscard]] bool reads(Quantity quantity) const;
    /// Uploads the goals and weights, if they have changed.
    kernel::CostTables tables(Queue& queue);

    void set_goal(std::string_view name, std::span<const float> goal);
    void set_weight(std::string_view name, float weight, std::optional<float> final_weight);

private:
    template <class Change>
    void change(std::string_view name, Change apply);

    std::vector<std::string> names_;
    CostRows rows_;
    Buffer<kernel::CostTerm> terms_;
    Buffer<kernel::CostElement> elements_;
    Buffer<float> goals_;
    bool changed_ = false;
};

}  // namespace trine::physics

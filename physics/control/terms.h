// From a cost as users give it to the tables that kernels read.
#pragma once

#include "physics/control/quantities.h"

namespace trine::physics {

/// s. Kernels have the time in float32, whose spacing here reaches an eighth.
inline constexpr double latest_time = 1 << 20;

/// A cost's tables on the host. Its functions throw InputError if what they are given makes no sense.
class CostRows {
public:
    CostRows() = default;
    /// Errors name the term.
    CostRows(const Cost& cost, const detail::CompiledModel& model);

    void add(const Term& term, const detail::CompiledModel& model);
    void set_goal(int term, std::span<const float> goal);
    /// Makes the goal a sequence of rows, of any length.
    void set_reference(int term, std::span<const float> rows, double interval, double start);

    /// Whether any program has the operation.
    [[nodiscard]] bool uses(int operation) const;
    /// The model that rollouts need, if the cost adds sensors to the given one.
    [[nodiscard]] std::optional<Model> sensing_model(const detail::CompiledModel& model) const;

    std::vector<std::string> names;
    std::vector<kernel::CostTerm> terms;
    std::vector<std::vector<float>> goals;  ///< [term]
    std::vector<kernel::CostElement> elements;
    Program instructions;
    Measurements measurements;

private:
    Programs value_of(const Term& term, const detail::CompiledModel& model);
    [[nodiscard]] Programs goal_named(const std::string& name) const;
    void add_elements(const Programs& value, std::span<const float> scale);
};

/// A cost on the device. Errors name the term.
class DeviceCost {
public:
    /// The queue must outlive it.
    DeviceCost(CostRows rows, Queue& queue);

    [[nodiscard]] const CostRows& rows() const { return rows_; }
    [[nodiscard]] int size() const { return size_of(rows_.terms); }
    /// Makes a launch of these worlds compute the errors and costs, at the steps that `args.outputs` selects.
    /// It uploads the goals and weights, if they have changed.
    void add_to(Worlds& worlds, kernel::StepArgs& args);

    void set_goal(std::string_view name, std::span<const float> goal);
    void set_reference(std::string_view name, std::span<const float> rows, double interval, double start);
    void set_weight(std::string_view name, float weight, std::optional<float> final_weight);

private:
    void change(std::string_view name, const auto& apply);
    void upload_terms();

    CostRows rows_;
    Queue& queue_;
    std::vector<float> packed_goals_;
    Buffer<kernel::CostFrame> frames_;
    Buffer<kernel::CostInstruction> instructions_;
    Buffer<kernel::CostElement> elements_;
    Buffer<kernel::CostTerm> terms_;
    Buffer<float> goals_;
    bool changed_ = true;
};

/// What a launch writes of a cost, for each world.
struct CostBuffers {
    CostBuffers(const CostRows& rows, const Worlds& worlds);
    void add_to(kernel::OutputRequest& outputs) const;

    Buffer<float> measurements, errors, terms, totals;
};

}  // namespace trine::physics

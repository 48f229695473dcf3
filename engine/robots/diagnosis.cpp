#include "engine/robots/diagnosis.h"

#include <fmt/format.h>

namespace trine::engine {
namespace {

constexpr double memory = 1;  // s

Eigen::ArrayXf shares_of(const Eigen::ArrayXf& parts) {
    return parts / std::max(parts.sum(), std::numeric_limits<float>::min());
}

}  // namespace

PlanAverages::PlanAverages(const Task& task)
    : task_(&task), costs_(Eigen::ArrayXf::Zero(std::ssize(task.cost))), spreads_(costs_), unbounded_(costs_) {}

void PlanAverages::add(const Plan& plan) {
    const auto rate = float(std::max(1.0 / ++count_, std::min(task_->period / memory, 1.0)));
    const auto follow = [rate](auto& mean, const auto& value) { mean += rate * (value - mean); };
    const SampleStatistics& statistics = plan.statistics;
    const Eigen::ArrayXf costs = plan.term_costs.array().abs();
    follow(costs_, costs.isFinite().select(costs, costs_));
    follow(unbounded_, (!costs.isFinite()).cast<float>() * float(!plan.trouble.diverged));
    if (statistics.term_spreads.size() == 0) return;
    follow(spreads_, statistics.term_spreads.array().isFinite().select(statistics.term_spreads.array(), spreads_));
    follow(effective_, statistics.effective);
    follow(failed_share_, statistics.failed_share);
    follow(noise_factor_, statistics.noise_factor);
}

Diagnosis PlanAverages::diagnose() const {
    if (count_ == 0) return {};
    Diagnosis found{.has_samples = task_->planner.method != Method::ilqg,
                    .effective = effective_,
                    .failed_share = failed_share_,
                    .noise_factor = noise_factor_,
                    .warnings = warnings()};
    const Eigen::ArrayXf of_cost = shares_of(costs_), of_spread = shares_of(spreads_);
    for (int t = 0; t < costs_.size(); ++t) found.terms.push_back({task_->cost[t].name, of_cost[t], of_spread[t]});
    std::ranges::stable_sort(found.terms, std::greater(), &TermShare::of_cost);
    return found;
}

std::vector<std::string> PlanAverages::warnings() const {
    constexpr float many_failed = 0.2f, few_effective = 1.5f, most_samples = 0.5f;
    constexpr float large_share = 0.25f, small_spread = 0.01f;
    const PlannerOptions& planner = task_->planner;
    std::vector<std::string> found;
    for (int t = 0; t < costs_.size(); ++t) {
        if (unbounded_[t] > many_failed) {
            found.push_back(
                fmt::format("the term '{}' has no finite value; look for a division by zero, or a root or a logarithm "
                            "of a negative number",
                            task_->cost[t].name));
        }
    }
    if (planner.method == Method::ilqg || !found.empty()) return found;
    if (failed_share_ > many_failed) {
        return {fmt::format(
            "{:.0f}% of the samples diverge, or have no finite cost; lower planner.timestep or planner.noise",
            100 * failed_share_)};
    }

    const bool has_fixed_temperature = planner.method == Method::mppi && planner.temperature > 0;
    if (has_fixed_temperature && effective_ < few_effective && planner.samples > 1) {
        found.emplace_back(
            "the samples have collapsed, for one takes nearly all the weight; raise planner.temperature, or leave it "
            "out");
    }
    if (has_fixed_temperature && effective_ > most_samples * float(planner.samples) && planner.samples > 2) {
        found.emplace_back(
            "the samples weigh nearly the same, so the plan hardly improves; lower planner.temperature, or leave it "
            "out");
    }
    for (int t = 0; t < costs_.size(); ++t) {
        if (costs_[t] <= large_share * costs_.sum() || spreads_[t] >= small_spread * costs_[t]) continue;
        found.push_back(
            fmt::format("the samples hardly change the term '{}', which is {:.0f}% of the cost; lengthen "
                        "planner.horizon, or add a term that leads towards it",
                        task_->cost[t].name, 100 * costs_[t] / costs_.sum()));
    }
    return found;
}

}  // namespace trine::engine

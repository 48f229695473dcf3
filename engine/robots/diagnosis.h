// Why a task may be failing, from its plans' costs and the statistics of their samples.
#pragma once

#include "trine/task.h"

namespace trine::engine {

struct TermShare {
    std::string name;
    float of_cost = 0;    ///< of the best rollout's terms, by magnitude
    float of_spread = 0;  ///< of the differences between samples, which decide the update
};

struct Diagnosis {
    std::vector<TermShare> terms;  ///< the costliest first
    bool has_samples = false;      ///< the rest is of sampling alone
    float effective = 0, failed_share = 0, noise_factor = 0;
    std::vector<std::string> warnings;  ///< each with its cure
};

/// Running means over the plans of about the last second.
class PlanAverages {
public:
    /// The task must outlive it.
    explicit PlanAverages(const Task& task);

    void add(const Plan& plan);
    [[nodiscard]] Diagnosis diagnose() const;

private:
    [[nodiscard]] std::vector<std::string> warnings() const;

    const Task* task_;
    int count_ = 0;
    Eigen::ArrayXf costs_, spreads_;  // [term], where they were finite
    Eigen::ArrayXf unbounded_;        // [term]: the share of plans in which it was not
    float effective_ = 0, failed_share_ = 0, noise_factor_ = 0;
};

}  // namespace trine::engine

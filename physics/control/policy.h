// Rollouts under linear feedback.
#pragma once

#include "physics/control/plan.h"
#include "physics/control/rollouts.h"

namespace trine::physics {

/// At step k,  ctrl = controls[k] + gains[k] (state - states[k]).
struct Policy {
    Matrix controls;  ///< [step, nu]
    Matrix states;    ///< [step + 1, nq + nv + na]
    Matrix gains;     ///< [step * nu, 2 nv + na]
};

/// The policy of a rollout from `time`.
Policy policy_of(PlanSequence plans, double time, const Rollouts& rollouts);

class PolicyRollouts {
public:
    explicit PolicyRollouts(Rollouts& rollouts) : rollouts_(rollouts) {}

    /// Rolls out the policy in the first worlds, with each of `changes` added to its controls. Returns their costs.
    std::vector<float> run(const State& start, const Policy& policy, std::span<const Matrix> changes,
                           const std::function<void()>& poll = {});
    /// Replaces the policy's controls and states by those of one of the last run's rollouts.
    void read(int world, Policy& policy);

private:
    Rollouts& rollouts_;
    Vector start_;  // qpos, qvel and act
    Buffer<float> states_, gains_, applied_;
};

/// Fills the vectors of a state that are empty with the model's initial values.
State completed(State state, const Model& model);

}  // namespace trine::physics

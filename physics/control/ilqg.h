// Iterative LQG (Todorov and Li 2005). The device finds every step's derivatives in one launch, and tries every step
// length in another. The host solves the linear-quadratic problem between them.
#pragma once

#include "physics/control/linearisation.h"
#include "physics/control/policy.h"
#include "physics/control/riccati.h"
#include "trine/planner.h"

namespace trine::physics {

class Ilqg {
public:
    static constexpr int step_lengths = 8;  ///< the rollouts of a line search: 1, 1/2, 1/4 and so on
    static constexpr float first_damping = 0.01f;

    /// The rollouts need `step_lengths` worlds. The arguments must outlive it.
    /// Throws InputError if the cost has a quantity that it cannot differentiate.
    Ilqg(Rollouts& rollouts, const PlannerOptions& options);

    /// Rolls out the plans that the robot follows during the delay, and then the last of them, which is the first
    /// guess.
    void begin(const State& start, PlanSequence plans, const std::function<void()>& poll);
    /// Returns false if further iterations can gain nothing.
    bool iterate(const std::function<void()>& poll);
    /// Gives the plan its controls, feedback and costs, and adds to its samples.
    void end(Plan& plan);

    /// Levenberg and Marquardt's, for the next plan: the share of the cost that changing a control by its noise, at
    /// every step, is taken to add.
    float damping = first_damping;

private:
    void accept(int world, float cost);
    void linearise();
    [[nodiscard]] LinearQuadraticStep step_model(int step, const Matrix& a, const Matrix& b,
                                                 const Matrix& errors) const;
    bool search_line(const std::vector<ControlLaw>& laws, const std::function<void()>& poll);

    Rollouts& rollouts_;
    const PlannerOptions& options_;
    PolicyRollouts policy_rollouts_;
    Eigen::VectorXd noise_;

    std::optional<Worlds> trajectory_;  // a world at each of its states; any others repeat the last
    std::optional<Linearisation> linearisation_;
    Buffer<float> a_, b_, errors_;

    // Of the plan that is being made:
    State start_;
    Policy policy_;
    std::vector<LinearQuadraticStep> steps_;  // empty until the policy's trajectory is linearised
    Plan result_;
    int delay_steps_ = 0;
    float damping_ = first_damping;
};

}  // namespace trine::physics

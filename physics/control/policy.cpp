#include "physics/control/policy.h"

#include "physics/control/linearisation.h"

namespace trine::physics {

Policy policy_of(PlanSequence plans, double time, const Rollouts& rollouts) {
    const Model& model = rollouts.model();
    const Eigen::Index steps = rollouts.steps(), nu = model.ctrl.size();
    Policy policy{Matrix(steps, nu), Matrix(steps + 1, rollouts.state_size()),
                  Matrix::Zero(steps * nu, tangent_size(model))};
    policy.states.setOnes();  // whose quaternions have a length, though no gain acts on them
    for (int step = 0; step < steps; ++step) {
        const double now = time + step * model.timestep;
        const Plan& followed = plan_in_effect(plans, now);
        followed.control(now, span_of(policy.controls.row(step)));
        const std::optional<FeedbackPlace> place = feedback_place(followed, now);
        if (!place || place->knot < 0) continue;
        const Matrix& states = followed.feedback.states;
        policy.states.row(step) =
            (1 - place->blend) * states.row(place->knot) + place->blend * states.row(place->knot + 1);
        policy.gains.middleRows(step * nu, nu) = followed.feedback.gains.middleRows(place->knot * nu, nu);
    }
    return policy;
}

std::vector<float> PolicyRollouts::run(const State& start, const Policy& policy, std::span<const Matrix> changes,
                                       const std::function<void()>& poll) {
    Queue& queue = *rollouts_.queue;
    const auto reserve = [&](Buffer<float>& buffer, std::size_t size) {
        buffer.reserve(queue.device(), size);
        return buffer.ptr();
    };
    const std::size_t size = policy.controls.size();
    rollouts_.prepare({&start, 1}, {.states = true,
                                    .feedback = {.states = reserve(states_, policy.states.size()),
                                                 .gains = reserve(gains_, policy.gains.size()),
                                                 .controls = reserve(applied_, changes.size() * size),
                                                 .state_size = int(policy.gains.cols())}});
    Matrix controls(changes.size() * policy.controls.rows(), policy.controls.cols());
    for (Eigen::Index i = 0; i < std::ssize(changes); ++i)
        controls.middleRows(i * policy.controls.rows(), policy.controls.rows()) = policy.controls + changes[i];
    queue.upload(rollouts_.controls, span_of(controls));
    queue.upload(states_, span_of(policy.states));
    queue.upload(gains_, span_of(policy.gains));
    rollouts_.launch(0, int(changes.size()), poll);

    const State whole = completed(start, rollouts_.model());
    start_.resize(rollouts_.state_size());
    start_ << whole.qpos, whole.qvel, whole.act;
    std::vector<float> costs(changes.size());
    queue.download(costs, rollouts_.costs.totals);
    return costs;
}

void PolicyRollouts::read(int world, Policy& policy) {
    const std::span<float> later = span_of(policy.states).subspan(start_.size());
    policy.states.row(0) = start_;
    rollouts_.queue->download(later, rollouts_.states, world * later.size());
    rollouts_.queue->download(span_of(policy.controls), applied_, world * policy.controls.size());
}

State completed(State state, const Model& model) {
    const State initial = full_state_of(model.initial, model);
    for (const auto& [field, member] : state_vectors) {
        if ((state.*member).size() == 0) state.*member = initial.*member;
    }
    return state;
}

}  // namespace trine::physics

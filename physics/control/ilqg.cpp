#include "physics/control/ilqg.h"

#include "physics/control/plan.h"
#include "physics/control/planner_options.h"
#include "physics/timing.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr float least_damping = 1e-6f, most_damping = 1e4f, damping_factor = 4;
constexpr float converged_progress = 1e-3f;  // the share of the cost that a last step gains

/// A term's gradient in its error e is `slope` e. Gauss and Newton's Hessian is `curvature` times the identity, which
/// for a linear loss is that of the parabola that touches it from above, as in iteratively reweighted least squares.
struct LossShape {
    double slope = 0, curvature = 0;
};

LossShape shape_of(const CostTerm& term, double weight, double norm) {
    constexpr double least_norm = 1e-3;  // rounds off the linear loss's corner
    const double excess = norm - term.tolerance;
    if (excess < 0 || term.loss > LOSS_LINEAR) return {};
    if (term.loss == LOSS_SQUARE)
        return {2 * weight * (term.tolerance > 0 ? excess / norm : 1), 2 * std::max(weight, 0.0)};
    const double slope = weight / std::max(norm, least_norm);
    return {slope, std::max(slope, 0.0)};
}

std::vector<int> quaternions_of(const Model& model) {
    std::vector<int> firsts;
    for (const Joint& joint : model.joints) {
        if (joint.kind <= JOINT_BALL) firsts.push_back(joint.qpos + (joint.kind == JOINT_FREE ? 3 : 0));
    }
    return firsts;
}

}  // namespace

Ilqg::Ilqg(Rollouts& rollouts, const PlannerOptions& options)
    : rollouts_(rollouts),
      options_(options),
      policy_rollouts_(rollouts),
      noise_(noise_of(options, rollouts.model()).cast<double>()) {
    if (rollouts.cost.rows().uses(PUSH_CTRL_RATE)) {
        throw InputError(
            "iLQG cannot differentiate ctrl_rate, which is not of one state; use sampling, or a term of qvel");
    }
    const Model& model = rollouts.model();
    result_.feedback.quaternions = quaternions_of(model);
    result_.feedback.limits = Matrix::Map(&model.control_ranges.front().x, model.ctrl.size(), 2);
}

void Ilqg::begin(const State& start, PlanSequence plans, const std::function<void()>& poll) {
    start_ = completed(start, rollouts_.model());
    delay_steps_ = std::min(step_at(options_.delay, options_.timestep), rollouts_.steps() - 1);
    damping_ = damping;
    policy_ = policy_of(plans, start.time, rollouts_);
    const Matrix unchanged = Matrix::Zero(policy_.controls.rows(), policy_.controls.cols());
    const float cost = policy_rollouts_.run(start_, policy_, {&unchanged, 1}, poll).front();
    result_.samples = 1;
    accept(0, cost);
}

void Ilqg::accept(int world, float cost) {
    // A rollout that diverged stopped writing its controls.
    if (cost < UNBOUNDED) policy_rollouts_.read(world, policy_);
    steps_.clear();
    result_.cost = cost;
    result_.term_costs.resize(rollouts_.cost.size());
    rollouts_.queue->download(span_of(result_.term_costs), rollouts_.costs.terms,
                              std::size_t(world) * rollouts_.cost.size());
    std::vector<Trouble> trouble(world + 1);
    rollouts_.worlds.trouble(trouble);
    result_.trouble = trouble.back();
}

void Ilqg::linearise() {
    const Model& model = rollouts_.model();
    Queue& queue = *rollouts_.queue;
    const int count = rollouts_.steps() + 1, nq = model.qpos.size(), nv = model.qvel.size(), nu = model.ctrl.size();
    const int n = tangent_size(model), elements = size_of(rollouts_.cost.rows().elements);
    if (!trajectory_ || trajectory_->count() < count) {
        WorldOptions options = rollouts_.worlds.options();
        options.count = count;
        linearisation_.reset();
        trajectory_.emplace(model, queue, options, repeated(options_.simulation.parameters, count));
        linearisation_.emplace(*trajectory_, model, &rollouts_.cost);
        a_ = trajectory_->per_world<float>(std::size_t(n) * n);
        b_ = trajectory_->per_world<float>(std::size_t(n) * nu);
        errors_ = trajectory_->per_world<float>(std::size_t(elements) * (n + nu + 1));
    }

    std::vector<State> states(count, start_);
    for (int step = 0; step < count; ++step) {
        State& state = states[step];
        const auto row = policy_.states.row(step);
        state.time += step * options_.timestep;
        state.qpos = row.head(nq);
        state.qvel = row.segment(nq, nv);
        state.act = row.tail(model.act.size());
        state.ctrl = policy_.controls.row(std::min(step, count - 2));
        if (step > 0) state.force_cache.clear();
    }
    states.resize(trajectory_->count(), State(states.back()));
    trajectory_->restore_each(states);
    linearisation_->differentiate({a_.ptr(), b_.ptr(), errors_.ptr()}, default_eps);
    result_.samples += linearisation_->copies_of_each();

    const std::vector<float> a = queue.download(a_), b = queue.download(b_), errors = queue.download(errors_);
    for (int step = 0; step < count; ++step) {
        const auto part = [step](const std::vector<float>& all, Eigen::Index rows, Eigen::Index columns) {
            return Matrix::Map(all.data() + step * rows * columns, rows, columns);
        };
        steps_.push_back(step_model(step, part(a, n, n), part(b, n, nu), part(errors, elements, n + nu + 1)));
    }
}

/// `errors` has the Jacobian of the cost's errors, and then a column of their values.
LinearQuadraticStep Ilqg::step_model(int step, const Matrix& a, const Matrix& b, const Matrix& errors) const {
    const int steps = rollouts_.steps();
    const Eigen::Index size = errors.cols() - 1;
    LinearQuadraticStep model{.dynamics = Eigen::MatrixXd(a.rows(), size),
                              .hessian = Eigen::MatrixXd::Zero(size, size),
                              .gradient = Eigen::VectorXd::Zero(size)};
    model.dynamics << a.cast<double>(), b.cast<double>();
    for (const CostTerm& term : rollouts_.cost.rows().terms) {
        const double weight = step < steps ? term.weight / float(steps) : term.final_weight;
        if (weight == 0) continue;
        const Eigen::MatrixXd rows = errors.middleRows(term.first_element, term.element_count).cast<double>();
        const auto jacobian = rows.leftCols(size);
        const LossShape shape = shape_of(term, weight, rows.col(size).norm());
        model.gradient += shape.slope * jacobian.transpose() * rows.col(size);
        model.hessian += shape.curvature * jacobian.transpose() * jacobian;
    }

    // The controls of the delay are the robot's already, and those with no noise are not to change.
    const Vector ctrl = policy_.controls.row(std::min(step, steps - 1));
    const Eigen::ArrayXd is_free = (noise_.array() > 0).cast<double>() * double(step >= delay_steps_);
    model.low = is_free * (result_.feedback.limits.col(0) - ctrl).cast<double>().array();
    model.high = is_free * (result_.feedback.limits.col(1) - ctrl).cast<double>().array();
    return model;
}

bool Ilqg::search_line(const std::vector<ControlLaw>& laws, const std::function<void()>& poll) {
    const Eigen::Index nu = policy_.controls.cols();
    Policy tried = policy_;
    Matrix feedforward(laws.size(), nu);
    for (Eigen::Index k = 0; k < std::ssize(laws); ++k) {
        feedforward.row(k) = laws[k].feedforward.cast<float>();
        if (k >= delay_steps_) tried.gains.middleRows(k * nu, nu) = laws[k].gain.cast<float>();
    }
    std::vector<Matrix> changes;
    for (int i = 0; i < step_lengths; ++i) changes.emplace_back(std::ldexp(1.0f, -i) * feedforward);
    const std::vector<float> costs = policy_rollouts_.run(start_, tried, changes, poll);
    result_.samples += step_lengths;

    const auto best = int(std::ranges::min_element(costs) - costs.begin());
    policy_.gains = tried.gains;
    if (!(costs[best] < result_.cost)) return false;
    accept(best, costs[best]);
    return best <= 1;
}

bool Ilqg::iterate(const std::function<void()>& poll) {
    if (result_.cost == UNBOUNDED) return false;
    if (steps_.empty()) linearise();
    const double scale =
        std::max(result_.term_costs.cwiseAbs().sum(), std::numeric_limits<float>::min()) / float(rollouts_.steps());
    const Eigen::VectorXd per_control = (noise_.array() > 0).select(noise_.array().square().inverse(), 1);
    const auto laws = solve_riccati(steps_, 2 * damping_ * scale * per_control);
    const float cost_before = result_.cost;
    const bool took_long_step = laws && search_line(*laws, poll);
    const bool is_stuck = !took_long_step && damping_ == most_damping;
    const bool has_converged = took_long_step && damping_ <= first_damping &&
                               cost_before - result_.cost < converged_progress * std::abs(cost_before);
    damping_ =
        std::clamp(took_long_step ? damping_ / damping_factor : damping_ * damping_factor, least_damping, most_damping);
    return !is_stuck && !has_converged;
}

void Ilqg::end(Plan& plan) {
    const Eigen::Index knots = rollouts_.steps() - delay_steps_;
    const auto unbounded_to_infinite = [](float cost) { return cost == UNBOUNDED ? INFINITY : cost; };
    plan.lead = 0;
    plan.start = start_.time + delay_steps_ * options_.timestep;
    plan.spacing = options_.timestep;
    plan.spline = Spline::hold;
    plan.knots = policy_.controls.bottomRows(knots);
    plan.feedback = result_.feedback;
    plan.feedback.states = policy_.states.bottomRows(knots + 1);
    plan.feedback.gains = policy_.gains.bottomRows(plan.knots.size());
    plan.feedback.earlier_states = policy_.states.topRows(delay_steps_);
    if (result_.cost == UNBOUNDED) plan.feedback = {};
    plan.cost = unbounded_to_infinite(result_.cost);
    plan.term_costs = result_.term_costs.unaryExpr(unbounded_to_infinite);
    plan.trouble = result_.trouble;
    plan.samples += result_.samples;
    // A plan at its optimum fails every search, and the next one may be far from it.
    damping = std::min(damping_, 1.0f);
}

}  // namespace trine::physics

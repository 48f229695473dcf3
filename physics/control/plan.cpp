#include "physics/control/plan.h"

#include <Eigen/Geometry>

#include "compute/archive.h"
#include "physics/api/compiled_model.h"
#include "physics/control/spline.h"

namespace trine {
namespace {

Eigen::Quaternionf quaternion_of(const auto& numbers) { return {numbers[0], numbers[1], numbers[2], numbers[3]}; }

/// Calls `visit(j, x)` for each element of the difference between a state and a planned one.
void each_deviation(const State& state, const Feedback& feedback, physics::FeedbackPlace place, const auto& visit) {
    const auto row = [&](Eigen::Index knot) {
        return knot < 0 ? feedback.earlier_states.row(feedback.earlier_states.rows() + knot)
                        : feedback.states.row(knot);
    };
    const auto planned = (1 - place.blend) * row(place.knot) + place.blend * row(place.knot + 1);
    Eigen::Index i = 0, j = 0;
    for (auto quaternion = feedback.quaternions.begin(); i < state.qpos.size();) {
        if (quaternion == feedback.quaternions.end() || *quaternion != i) {
            visit(j++, state.qpos[i] - planned[i]);
            ++i;
            continue;
        }
        const Eigen::AngleAxisf turn(quaternion_of(planned.template segment<4>(i)).conjugate() *
                                     quaternion_of(state.qpos.segment<4>(i)));
        for (const float component : turn.axis()) visit(j++, turn.angle() * component);
        i += 4;
        ++quaternion;
    }
    for (const Vector* vector : {&state.qvel, &state.act}) {
        for (const float value : *vector) visit(j++, value - planned[i++]);
    }
}

/// Throws InputError unless the parts of a plan's feedback agree with each other, and with a state's sizes.
void check_feedback(const Plan& plan, Eigen::Index nq, Eigen::Index nv, Eigen::Index na) {
    const Feedback& feedback = plan.feedback;
    if (feedback.states.cols() != nq + nv + na || feedback.gains.cols() != 2 * nv + na ||
        nq - std::ssize(feedback.quaternions) != nv)
        throw input_error("the plan's feedback does not fit a qpos, qvel and act of {}, {} and {} numbers", nq, nv, na);
    bool fits = feedback.states.rows() == plan.knots.rows() + 1 && feedback.gains.rows() == plan.knots.size() &&
                feedback.limits.rows() == plan.knots.cols() && feedback.limits.cols() == 2;
    fits = fits && (feedback.earlier_states.rows() == 0 || feedback.earlier_states.cols() == feedback.states.cols());
    int end = 0;
    for (const int first : feedback.quaternions) fits = fits && first >= std::exchange(end, first + 4) && end <= nq;
    if (!fits) throw InputError("the parts of the plan's feedback do not fit each other");
}

void serialise_matrix(Archive& archive, std::string_view name, auto& matrix) {
    std::array<std::int64_t, 2> shape{matrix.rows(), matrix.cols()};
    archive.serialise_span<std::int64_t>(fmt::format("{}_shape", name), std::span<std::int64_t>(shape));
    matrix.resize(shape[0], shape[1]);
    archive.serialise_span<float>(name, physics::span_of(matrix));
}

}  // namespace

void Plan::control(double time, std::span<float> ctrl) const {
    if (knots.rows() == 0 || !(spacing > 0)) throw InputError("the plan is empty");
    if (std::isnan(time)) throw InputError("time must be a number");
    detail::require_size("ctrl", ctrl.size(), {int(knots.cols())});
    physics::interpolate_knots(*this, spline, time, ctrl);
}

void physics::interpolate_knots(const Plan& plan, Spline spline, double time, std::span<float> ctrl) {
    const auto [a, b, c, d, t] =
        kernel::segment_at(float((time - plan.start + plan.lead) / plan.spacing), int(plan.knots.rows()));
    for (int u = 0; u < plan.knots.cols(); ++u) {
        const auto knots = plan.knots.col(u);
        const float value = kernel::interpolate(int(spline), knots[a], knots[b], knots[c], knots[d], t);
        ctrl[u] = std::clamp(value, std::min(knots[b], knots[c]), std::max(knots[b], knots[c]));
    }
}

Vector Plan::control(double time) const {
    Vector ctrl(knots.cols());
    control(time, {ctrl.data(), std::size_t(ctrl.size())});
    return ctrl;
}

void Plan::control(const State& state, std::span<float> ctrl) const {
    physics::control_with_feedback(*this, state.time, state, ctrl);
}

const Plan& physics::plan_in_effect(PlanSequence plans, double time) {
    constexpr double rounding = 1e-7;  // s
    const Plan* found = plans.front();
    for (const Plan* plan : plans) found = time + rounding >= plan->start ? plan : found;
    return *found;
}

std::optional<physics::FeedbackPlace> physics::feedback_place(const Plan& plan, double time) {
    constexpr double rounding = 1e-4;  // as for a held knot
    const double place = (time - plan.start + plan.lead) / plan.spacing, knot = std::floor(place + rounding);
    if (plan.feedback.gains.size() == 0 || knot < -double(plan.feedback.earlier_states.rows()) ||
        knot >= double(plan.knots.rows()))
        return std::nullopt;
    return FeedbackPlace{Eigen::Index(knot), float(std::max(place - knot, 0.0))};
}

void physics::control_with_feedback(const Plan& plan, double time, const State& state, std::span<float> ctrl) {
    plan.control(time, ctrl);
    const std::optional<FeedbackPlace> place = feedback_place(plan, std::min(time, state.time));
    if (!place) return;
    check_feedback(plan, state.qpos.size(), state.qvel.size(), state.act.size());
    const Feedback& feedback = plan.feedback;
    const Eigen::Index nu = plan.knots.cols(), knot = std::max<Eigen::Index>(place->knot, 0);
    auto controls = Vector::Map(ctrl.data(), nu);
    each_deviation(state, feedback, *place, [&](Eigen::Index j, float deviation) {
        controls += deviation * feedback.gains.col(j).segment(knot * nu, nu);
    });
    controls = controls.cwiseMax(feedback.limits.col(0)).cwiseMin(feedback.limits.col(1));
}

void physics::check(const Plan& plan, const Model& model) {
    if (plan.knots.rows() == 0 || plan.knots.cols() != model.ctrl.size()) {
        throw input_error("a plan's knots must be rows of {} numbers, and are [{}, {}]", model.ctrl.size(),
                          plan.knots.rows(), plan.knots.cols());
    }
    if (!(plan.spacing > 0 && std::isfinite(plan.spacing)))
        throw input_error("a plan's spacing must be positive, and is {}", plan.spacing);
    if (plan.feedback.gains.size() > 0) check_feedback(plan, model.qpos.size(), model.qvel.size(), model.act.size());
    if (!std::isfinite(plan.start - plan.lead) || !plan.knots.allFinite() || !plan.feedback.gains.allFinite() ||
        !plan.feedback.states.allFinite())
        throw InputError("a plan's numbers must be finite");
}

void physics::serialise(Plan& plan, Archive& archive) {
    std::array<std::int64_t, 4> form{int(plan.spline), plan.knots.rows(), plan.knots.cols(), plan.term_costs.size()};
    archive.serialise_span<std::int64_t>("form", std::span<std::int64_t>(form));
    plan.spline = Spline(form[0]);
    plan.knots.resize(form[1], form[2]);
    plan.term_costs.resize(form[3]);
    archive.serialise("start", plan.start);
    archive.serialise("spacing", plan.spacing);
    archive.serialise("cost", plan.cost);
    archive.serialise_span<float>("knots", span_of(plan.knots));
    archive.serialise_span<float>("term_costs", span_of(plan.term_costs));
    if (archive.has_saved("lead") || plan.lead != 0) archive.serialise("lead", plan.lead);
    if (archive.is_restoring() ? !archive.has_saved("gains") : plan.feedback.gains.size() == 0) return;
    serialise_matrix(archive, "states", plan.feedback.states);
    if (archive.has_saved("earlier_states") || plan.feedback.earlier_states.size() > 0) {
        serialise_matrix(archive, "earlier_states", plan.feedback.earlier_states);
    }
    serialise_matrix(archive, "gains", plan.feedback.gains);
    serialise_matrix(archive, "limits", plan.feedback.limits);
    archive.serialise("quaternions", plan.feedback.quaternions);
}

}  // namespace trine

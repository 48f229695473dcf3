// Plans, for those who make and store them.
#pragma once

#include <optional>

#include "physics/model.h"
#include "trine/plan.h"

namespace trine {
class Archive;
}

namespace trine::physics {

/// Throws InputError unless a caller's plan is finite, and fits the model.
void check(const Plan& plan, const Model& model);

/// Saves or restores a plan.
void serialise(Plan& plan, Archive& archive);

/// The plan's controls at a time, with no feedback, as if its spline were `spline`.
void interpolate_knots(const Plan& plan, Spline spline, double time, std::span<float> ctrl);

/// Plans that a robot follows one after another, each from its start. The first also serves before then.
using PlanSequence = std::span<const Plan* const>;
const Plan& plan_in_effect(PlanSequence plans, double time);

/// The knot before a time, which is negative during the delay, and how far the time is towards the next. Nothing if the
/// plan has no state for that time.
struct FeedbackPlace {
    Eigen::Index knot;
    float blend;
};
std::optional<FeedbackPlace> feedback_place(const Plan& plan, double time);

/// What `Plan::control` does, at a time that may be later than the state's.
void control_with_feedback(const Plan& plan, double time, const State& state, std::span<float> ctrl);

template <class Dense>
auto span_of(Dense&& values) {
    return std::span(values.data(), std::size_t(values.size()));
}

}  // namespace trine::physics

// iLQG, against linear-quadratic theory and against rollouts.
#include <Eigen/Dense>

#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

class Ilqg : public PublicTest {
protected:
    Planner make(const Model& model, const Cost& cost, PlannerOptions options) {
        options.simulation.device = simulation().device;
        return {model, cost, options};
    }

    const Model slider = model_of(slider_xml);
    const Cost regulator{{.quantity = Quantity::qpos, .weight = 10, .final_weight = 3},
                         {.quantity = Quantity::qvel, .weight = 1, .final_weight = 1},
                         {.quantity = Quantity::ctrl, .weight = 0.5f}};
};

ON_EVERY_BACKEND(Ilqg);

TEST_P(Ilqg, ALinearProblemGetsRiccatisGainsAndCost) {
    constexpr int steps = 20;
    const double h = 0.05;
    const Eigen::Matrix2d a{{1, h}, {0, 1}}, q = Eigen::Vector2d(10, 1).asDiagonal() * (1.0 / steps);
    const Eigen::Vector2d b(h * h, h), start(0.2, -0.1);
    Eigen::Matrix2d p = Eigen::Vector2d(3, 1).asDiagonal();
    Eigen::RowVector2d gain;
    for (int step = 0; step < steps; ++step) {
        gain = -b.transpose() * p * a / (0.5 / steps + b.dot(p * b));
        p = q + a.transpose() * p * (a + b * gain);
    }

    Planner planner = make(slider, regulator, {.method = Method::ilqg, .iterations = 3, .horizon = steps * h});
    const Plan& plan = planner.plan({.qpos = Vector::Constant(1, 0.2f), .qvel = Vector::Constant(1, -0.1f)});
    EXPECT_NEAR(plan.cost / start.dot(p * start), 1, 1e-4);
    EXPECT_NEAR(plan.knots(0), gain * start, 2e-3);
    EXPECT_LT((plan.feedback.gains.row(0).cast<double>() - gain).norm(), 2e-3 * gain.norm());

    std::array<float, 1> ctrl{};
    plan.control({.qpos = Vector::Constant(1, 0.3f), .qvel = Vector::Constant(1, 0.1f)}, ctrl);
    EXPECT_NEAR(ctrl[0], gain * Eigen::Vector2d(0.3, 0.1), 5e-3);
    plan.control({.qpos = Vector::Constant(1, 30), .qvel = Vector::Zero(1)}, ctrl);
    EXPECT_EQ(ctrl[0], -2);
    EXPECT_THAT([&] { plan.control(State(), ctrl); }, throws<InputError>("feedback does not fit"));
}

TEST_P(Ilqg, ControlsAtTheirLimitsHaveNoGainAndTheDelayIsLeftAlone) {
    Planner planner = make(slider, regulator, {.method = Method::ilqg, .iterations = 4, .horizon = 1, .delay = 0.1});
    const State far{.qpos = Vector::Constant(1, 2), .ctrl = Vector::Constant(1, 1)};
    const Plan plan = planner.plan(far);
    EXPECT_DOUBLE_EQ(plan.start, 0.1);
    EXPECT_EQ(plan.knots(0), -2);
    EXPECT_EQ(plan.feedback.gains.row(0).norm(), 0);
    EXPECT_FLOAT_EQ(plan.feedback.states(0, 1), 0.1f);  // 1 N for two steps
    EXPECT_FLOAT_EQ(plan.feedback.earlier_states(1, 1), 0.05f);
    EXPECT_TRUE(planner.predict(far).bottomRows(21).isApprox(plan.feedback.states, 1e-5f));
}

TEST_P(Ilqg, FeedbackActsOnAStateFromDuringTheDelay) {
    Planner planner = make(slider, regulator, {.method = Method::ilqg, .iterations = 3, .horizon = 1, .delay = 0.1});
    const Plan& plan = planner.plan({.qvel = Vector::Constant(1, 0.2f)});
    const Vector planned = plan.feedback.earlier_states.row(1);
    std::array<float, 1> ctrl{};
    plan.control({.time = 0.05, .qpos = planned.head(1).array() + 0.1f, .qvel = planned.tail(1)}, ctrl);
    EXPECT_NEAR(ctrl[0], plan.knots(0) + 0.1f * plan.feedback.gains(0, 0), 1e-5);
    EXPECT_LT(plan.feedback.gains(0, 0), -1);
}

TEST_P(Ilqg, PolishBeatsTheSampledPlanAndFeedbackActsOnRotations) {
    const Model model = model_of(R"(<mujoco><option timestep=".02" gravity="0 0 0"/>
        <worldbody><body name="top" euler="40 -20 70"><freejoint name="top"/><geom type="box" size=".1 .2 .3" mass="9"/></body></worldbody>
        <actuator><motor joint="top" gear="0 0 0 1 0 0" ctrlrange="-9 9"/><motor joint="top" gear="0 0 0 0 1 0" ctrlrange="-9 9"/>
          <motor joint="top" gear="0 0 0 0 0 1" ctrlrange="-9 9"/></actuator></mujoco>)");
    const Cost cost{{.quantity = Quantity::orientation, .of = {"top"}, .goal = {1, 0.3f, 0, 0.3f}, .final_weight = 10},
                    {.quantity = Quantity::spin, .of = {"top"}, .weight = 0, .final_weight = 1},
                    {.quantity = Quantity::ctrl, .weight = 0.001f}};
    const float sampled = make(model, cost, {.samples = 16, .horizon = 0.8}).plan({}).cost;
    Planner planner = make(model, cost, {.samples = 16, .polish = 5, .horizon = 0.8});
    const Plan plan = planner.plan({});
    EXPECT_LT(plan.cost, 0.2 * sampled);

    // A disturbed top ends where the plan does, under the host's feedback as under the kernel's.
    State state = model.initial_state();
    state.qvel.tail<3>() << 0.5f, -0.5f, 0.5f;
    const Matrix predicted = planner.predict(state);
    Worlds top(model, {.simulation = simulation()});
    top.restore(state);
    std::array<float, 3> ctrl{};
    for (int step = 0; step < 40; ++step) {
        plan.control(top.save(), ctrl);
        top.write(Field::ctrl, ctrl);
        top.step();
    }
    EXPECT_LT((top.read(Field::qpos) - predicted.row(39).head(7)).norm(), 1e-4);
    EXPECT_LT((top.read(Field::qpos) - plan.feedback.states.row(40).head(7)).norm(), 0.005);
}

TEST_P(Ilqg, WhatItCannotDifferentiateIsRefused) {
    EXPECT_THAT([&] { make(slider, {{.quantity = Quantity::ctrl_rate}}, {.polish = 1}); },
                throws<InputError>("cannot differentiate ctrl_rate"));
    EXPECT_THAT([&] { make(slider, regulator, {.method = Method::ilqg, .models = 2}); },
                throws<InputError>("in one model"));
}

TEST_P(Ilqg, AStateThatDivergesGivesAPlanThatSaysSo) {
    Planner planner = make(slider, regulator, {.method = Method::ilqg});
    const Plan& plan = planner.plan({.qvel = Vector::Constant(1, 1e12f)});
    EXPECT_TRUE(plan.trouble.diverged);
    EXPECT_EQ(plan.cost, INFINITY);
    EXPECT_LT(planner.plan({}).cost, 1e-3);
}

}  // namespace
}  // namespace trine::test

// Planners, against problems whose answers are known.
#include <Eigen/Dense>

#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

constexpr std::array methods{Method::mppi, Method::cross_entropy, Method::predictive_sampling};

class Planning : public PublicTest {
protected:
    Planner make(const Cost& cost, PlannerOptions options) {
        options.simulation.device = simulation().device;
        return {slider, cost, options};
    }

    /// The squared distance of one held control from `goal`.
    static Cost push_of(float goal) { return {{.name = "push", .quantity = Quantity::ctrl, .goal = {goal}}}; }
    static Cost end_at(float x) { return {{.quantity = Quantity::qpos, .goal = {x}, .weight = 0, .final_weight = 1}}; }

    const Model slider = model_of(slider_xml);
};

ON_EVERY_BACKEND(Planning);

TEST_P(Planning, EachMethodFindsTheLeastSquaresOptimum) {
    // Two held knots of five steps each. Step k's force adds h^2 (10 - k) to the last position.
    const Eigen::Vector2d reach = 0.05 * 0.05 * Eigen::Vector2d(10 + 9 + 8 + 7 + 6, 5 + 4 + 3 + 2 + 1);
    const Eigen::Vector2d best =
        (100 * reach * reach.transpose() + 0.5 * Eigen::Matrix2d::Identity()).lu().solve(100 * 0.15 * reach);
    const Cost cost{{.quantity = Quantity::qpos, .goal = {0.15f}, .weight = 0, .final_weight = 100},
                    {.quantity = Quantity::ctrl}};
    for (const Method method : methods) {
        Planner planner = make(cost, {.method = method,
                                      .samples = 64,
                                      .iterations = 12,
                                      .horizon = 0.5,
                                      .knots = 2,
                                      .spline = Spline::hold,
                                      .noise = {0.5f},
                                      .least_noise_share = 0.05f,
                                      .temperature = 1e-3f,
                                      .elite_share = 0.15f});
        const Plan& plan = planner.plan({});
        EXPECT_LT((plan.knots.cast<double>() - best).norm(), 0.02) << int(method);
        EXPECT_NEAR(plan.cost, 100 * std::pow(reach.dot(best) - 0.15, 2) + 0.5 * best.squaredNorm(), 1e-3);
        EXPECT_FLOAT_EQ(plan.term_costs.sum(), plan.cost);
        EXPECT_EQ(plan.samples, 64 * 12);
    }
}

TEST_P(Planning, PollsAndInterruptionsChangeNoLaterPlan) {
    const PlannerOptions options{.samples = 16, .iterations = 3, .horizon = 0.5};
    Planner plain = make(end_at(0.1f), options), polled = make(end_at(0.1f), options);
    for (const double time : {0.0, 0.1}) {
        EXPECT_THROW(polled.plan({.time = time}, INFINITY, [] { throw std::runtime_error("stop"); }),
                     std::runtime_error);
        EXPECT_EQ(polled.plan({.time = time}, INFINITY, [] {}).knots, plain.plan({.time = time}).knots);
    }
}

TEST_P(Planning, OneUpdateMovesAsGaussianNoiseSaysItMust) {
    PlannerOptions options{
        .samples = 4096, .horizon = 0.05, .knots = 1, .noise = {0.3f}, .least_noise_share = 1, .temperature = 0.5f};
    // N(0, s^2) weighted by exp(-(u - 1)^2 / T) has the mean 2 s^2 / (T + 2 s^2).
    EXPECT_NEAR(make(push_of(1), options).plan({}).knots(0), 0.18 / 0.68, 0.02);
    // The upper half of N(0, s^2) has the mean s sqrt(2 / pi).
    options.method = Method::cross_entropy;
    options.elite_share = 0.5f;
    EXPECT_NEAR(make(push_of(2), options).plan({}).knots(0), 0.3 * std::sqrt(2 / std::numbers::pi), 0.02);
}

TEST_P(Planning, RolloutsFollowThePlanThatTheHostReads) {
    for (const Spline spline : {Spline::hold, Spline::linear, Spline::cubic}) {
        const Cost cost{{.quantity = Quantity::qvel, .goal = {0, 3, -3}, .interval = 0.4}};
        Planner planner = make(cost, {.method = Method::predictive_sampling,
                                      .samples = 16,
                                      .horizon = 1,
                                      .knots = 5,
                                      .spline = spline,
                                      .noise = {5},
                                      .delay = 0.1});
        const Plan old = planner.plan({});
        const State state{.time = 0.15};
        const Plan plan = planner.plan(state);
        EXPECT_DOUBLE_EQ(plan.start, 0.25);

        std::vector<float> controls;
        for (int step = 0; step < 22; ++step)
            controls.push_back((step < 2 ? old : plan).control(0.15 + 0.05 * step)[0]);
        EXPECT_THAT(controls, ::testing::Each(::testing::FloatNear(0, 2)));
        float expected = 0;
        Rollout(slider, {1, 22, cost, simulation()})(state, controls, {.costs = {&expected, 1}});
        EXPECT_NEAR(plan.cost / expected, 1, 1e-5);
    }
}

TEST_P(Planning, ALongDelayFollowsEachEarlierPlanInTurn) {
    Planner planner = make(push_of(1), {.samples = 1, .horizon = 0.1, .delay = 0.2});
    planner.warm_start({.spacing = 0.1, .spline = Spline::hold, .knots = Eigen::Vector<float, 5>(-2, -2, 1, 1, 1)});
    EXPECT_DOUBLE_EQ(planner.plan({}).start, 0.2);
    // Two of the six steps from 0.1 s still have the seed's push of -2.
    EXPECT_NEAR(planner.plan({.time = 0.1}).cost, 2 * 9.0 / 6, 1e-5);
}

TEST_P(Planning, AWarmStartShiftsThePlan) {
    const Cost ramp{{.name = "ramp", .quantity = Quantity::ctrl, .goal = {-1, 1}, .interval = 1}};
    Planner planner =
        make(ramp, {.method = Method::predictive_sampling, .samples = 32, .horizon = 1, .knots = 3, .noise = {1}});
    const Plan first = planner.plan({.ctrl = Vector::Constant(1, 0.25f)});
    planner.set_weight("ramp", 0);  // so that no sample beats the plan
    const Plan moved = planner.plan({.time = 0.2});
    for (const double time : {0.2, 0.7, 1.2}) EXPECT_NEAR(moved.control(time)[0], first.control(time)[0], 1e-6);

    planner.reset();
    EXPECT_EQ(planner.plan({.ctrl = Vector::Constant(1, 0.25f)}).knots, Matrix::Constant(3, 1, 0.25f));
    planner.reset();
    planner.set_weight("ramp", 1);
    EXPECT_EQ(planner.plan({.ctrl = Vector::Constant(1, 0.25f)}).knots, first.knots);
}

TEST_P(Planning, ControlsStopAtTheirLimitsAndFollowANewGoal) {
    Planner planner = make(push_of(5), {.samples = 32, .iterations = 6, .horizon = 0.05, .knots = 1, .noise = {1}});
    EXPECT_THAT(planner.plan({}).knots(0), ::testing::AllOf(::testing::Le(2), ::testing::Gt(1.99)));
    planner.set_goal("push", std::array{-1.0f});
    EXPECT_NEAR(planner.plan({}).knots(0), -1, 0.1);
}

TEST_P(Planning, ANegativeWeightIsAReward) {
    const Cost reward{{.quantity = Quantity::ctrl, .goal = {-1}, .weight = -1},
                      {.quantity = Quantity::ctrl, .weight = 3}};
    for (const Method method : methods) {
        Planner planner =
            make(reward, {.method = method, .samples = 64, .iterations = 4, .horizon = 0.05, .knots = 1, .noise = {1}});
        EXPECT_NEAR(planner.plan({}).cost, -1.5, 0.01);  // at a push of 0.5
    }
}

TEST_P(Planning, RandomisedModelsGiveTheBestCompromise) {
    PlannerOptions options{.method = Method::cross_entropy,
                           .samples = 32,
                           .iterations = 8,
                           .horizon = 0.5,
                           .knots = 1,
                           .noise = {1},
                           .elite_share = 0.2f,
                           .models = 2};
    options.simulation.parameters["body_mass"] = {0, 0.5f, 0, 2};
    const Eigen::Vector2d reach = 0.05 * 0.05 * 55 * Eigen::Vector2d(2, 0.5);
    EXPECT_NEAR(make(end_at(0.2f), options).plan({}).knots(0), 0.2 * reach.sum() / reach.squaredNorm(), 0.02);
}

TEST_P(Planning, RiskMeasuresWeighTheWorstModels) {
    // A held push u takes these masses to reach u / mass. The lightest and the heaviest are the two worst, and at the
    // least highest cost they miss the goal by the same distance.
    PlannerOptions options{.samples = 32, .iterations = 8, .horizon = 0.5, .knots = 1, .models = 4, .cvar_share = 0.5f};
    options.simulation.parameters["body_mass"] = {0, 0.5f, 0, 0.6f, 0, 0.6f, 0, 2};
    const Eigen::Vector2d reach = 0.05 * 0.05 * 55 * Eigen::Vector2d(2, 0.5);
    options.risk = Risk::cvar;
    EXPECT_NEAR(make(end_at(0.2f), options).plan({}).knots(0), 0.2 * reach.sum() / reach.squaredNorm(), 0.02);
    options.risk = Risk::worst;
    EXPECT_NEAR(make(end_at(0.2f), options).plan({}).knots(0), 0.4 / reach.sum(), 0.02);
}

TEST_P(Planning, DefaultsAdaptToTheScalesOfTheCostAndOfTheProblem) {
    for (const float weight : {1e-6f, 1e6f}) {
        Cost cost = push_of(1.5f);
        cost[0].weight = weight;
        Planner planner = make(cost, {.samples = 100, .horizon = 0.05, .knots = 1, .elite_share = 0.1f});
        EXPECT_NEAR(planner.plan({}).statistics.effective, 10, 0.2);
        for (int call = 0; call < 30; ++call) planner.plan({});
        EXPECT_NEAR(planner.plan({}).knots(0), 1.5, 1e-3);
        EXPECT_LT(planner.plan({}).statistics.noise_factor, 0.02);

        planner.set_goal("push", std::array{-1.5f});
        for (int call = 0; call < 10; ++call) planner.plan({});
        EXPECT_NEAR(planner.plan({}).knots(0), -1.5, 0.02);
    }
}

TEST_P(Planning, AFunctionSeesEachIterationsRolloutsWithAnnealedNoise) {
    constexpr int samples = 600;
    std::vector<Trajectories> seen;
    const CostFunction keep_the_plan = [&](const Trajectories& rollouts, std::span<float> costs) {
        seen.push_back(rollouts);
        std::ranges::fill(costs, NAN);
        costs[0] = 7;
    };
    Planner planner(slider, {}, keep_the_plan,
                    {.samples = samples,
                     .iterations = 2,
                     .horizon = 0.1,
                     .knots = 2,
                     .spline = Spline::hold,
                     .noise = {0.4f},
                     .least_noise_share = 1,
                     .horizon_annealing = 0.25f,
                     .iteration_annealing = 0.5f,
                     .simulation = simulation()});
    const Plan& plan = planner.plan({});
    EXPECT_EQ(plan.cost, 7);
    EXPECT_FLOAT_EQ(plan.statistics.failed_share, 1 - 1.0f / samples);
    ASSERT_EQ(seen.size(), 2);
    for (const auto& [iteration, noise] : {std::pair(0, 0.4f), {1, 0.2f}}) {
        const auto ctrl = Matrix::Map(seen[iteration].ctrl().data(), samples, 2);
        const auto states = Matrix::Map(seen[iteration].states().data(), samples, 4);
        EXPECT_NEAR(ctrl.col(0).norm() / std::sqrt(samples) / noise, 0.25, 0.025);
        EXPECT_NEAR(ctrl.col(1).norm() / std::sqrt(samples) / noise, 1, 0.1);
        EXPECT_TRUE(states.col(3).isApprox(0.05f * ctrl.rowwise().sum(), 1e-5f));
    }
}

TEST_P(Planning, AFunctionAddsToTheTerms) {
    const CostFunction pull_back = [](const Trajectories& rollouts, std::span<float> costs) {
        for (int r = 0; r < rollouts.count; ++r) costs[r] = 3 * std::pow(rollouts.ctrl()[r] + 1, 2.0f);
    };
    Planner planner(slider, push_of(1), pull_back,
                    {.samples = 32, .iterations = 6, .horizon = 0.05, .knots = 1, .simulation = simulation()});
    EXPECT_NEAR(planner.plan({}).knots(0), -0.5, 0.02);
}

TEST_P(Planning, ACallerSeedsThePlanAndReadsWhereItLeads) {
    Planner planner = make(push_of(0), {.samples = 1, .horizon = 0.2, .knots = 2});
    EXPECT_THAT([&] { std::ignore = planner.predict({}); }, throws<InputError>("no plan"));
    EXPECT_THAT([&] { planner.warm_start({.spacing = 1, .knots = Matrix::Zero(2, 3)}); },
                throws<InputError>("rows of 1"));
    planner.warm_start({.start = -1, .spacing = 0.5, .knots = Matrix::Ones(7, 1)});
    planner.set_delay(0.1);
    EXPECT_FLOAT_EQ(planner.plan({}).cost, 1);
    const Matrix states = planner.predict({});
    ASSERT_EQ(states.rows(), 6);
    EXPECT_FLOAT_EQ(states(5, 0), 0.05 * 0.05 * 21);
    EXPECT_FLOAT_EQ(states(5, 1), 0.3);
}

TEST_P(Planning, DivergedSamplesGetNoWeight) {
    // With this gear, a push of over 0.2 passes the largest speed within a step.
    std::string xml(slider_xml);
    xml.insert(xml.find("ctrlrange"), R"(gear="1e12" )");
    for (const Method method : methods) {
        Planner planner(model_of(xml), push_of(2),
                        {.method = method,
                         .samples = 64,
                         .horizon = 0.05,
                         .knots = 1,
                         .noise = {1},
                         .temperature = 100,
                         .elite_share = 1,
                         .simulation = simulation()});
        const Plan& plan = planner.plan({});
        EXPECT_LT(std::abs(plan.knots(0)), 0.2);
        EXPECT_FALSE(plan.trouble.diverged);

        const Matrix knots = plan.knots;
        planner.plan({.qvel = Vector::Constant(1, 1e12f)});
        EXPECT_TRUE(plan.trouble.diverged);
        EXPECT_EQ(plan.cost, INFINITY);
        EXPECT_EQ(plan.knots, knots);
    }
}

TEST_P(Planning, ADeadlineGivesTheBestPlanSoFar) {
    const PlannerOptions options{.method = Method::predictive_sampling,
                                 .samples = device->info().software ? 40 : 3000,
                                 .iterations = 2,
                                 .horizon = 0.1,
                                 .knots = 2};
    const Plan unhurried = make(push_of(1), options).plan({});
    EXPECT_EQ(make(push_of(1), options).plan({}, 1e6).knots, unhurried.knots);

    const Plan hurried = make(push_of(1), options).plan({}, 0);
    EXPECT_THAT(hurried.samples, ::testing::AllOf(::testing::Gt(1), ::testing::Lt(options.samples)));
    EXPECT_THAT(hurried.cost, ::testing::AllOf(::testing::Gt(unhurried.cost), ::testing::Le(1)));
}

TEST_P(Planning, BadOptionsAreNamed) {
    EXPECT_THAT([&] { make({}, {}); }, throws<InputError>("must have a term"));
    EXPECT_THAT([&] { make(push_of(0), {.samples = 0}); }, throws<InputError>("samples must be from 1"));
    EXPECT_THAT([&] { make(push_of(0), {.horizon = NAN}); }, throws<InputError>("horizon must be from one step"));
    EXPECT_THAT([&] { make(push_of(0), {.noise = {1, 2}}); }, throws<InputError>("noise must have 1"));
    EXPECT_THAT(
        [&] {
            make(push_of(0), {.models = 2, .simulation = {.parameters = {{"gravity", {0, 0, 1}}}}});
        },
        throws<InputError>("each of 2"));
}

TEST(Splines, PassThroughTheirKnotsAndNeverOvershoot) {
    Plan plan{.start = 1, .spacing = 0.5, .spline = Spline::cubic, .knots = Eigen::Vector<float, 5>(0, 1, 2, 3, 3)};
    for (int k = 0; k < 5; ++k) EXPECT_FLOAT_EQ(plan.control(1 + 0.5 * k)[0], plan.knots(k));
    EXPECT_FLOAT_EQ(plan.control(1.625)[0], 1.25);  // straight between straight neighbours
    EXPECT_FLOAT_EQ(plan.control(2.25)[0], 2.625);  // Hermite's, with slopes of 1 and 0
    EXPECT_FLOAT_EQ(plan.control(2.75)[0], 3);
    EXPECT_FLOAT_EQ(plan.control(-9)[0], 0);
    plan.spline = Spline::hold;
    EXPECT_FLOAT_EQ(plan.control(1.99)[0], 1);
}

}  // namespace
}  // namespace trine::test

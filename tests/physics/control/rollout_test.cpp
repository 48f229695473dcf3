// Rollouts against stepping, and costs against their formula on MuJoCo's states.
#include "physics/control/rollouts.h"
#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

constexpr int batch = 3, steps = 30, nu = 2, state_size = 9 + 8 + 1, sensor_size = 5;

class RollingOut : public PublicTest {
protected:
    Rollout make(const Cost& cost = {}) { return {arm, {batch, steps, cost, simulation()}}; }

    const Model arm = model_of(arm_xml);
    const std::vector<float> controls = wavy_controls(batch, steps, nu);
    std::vector<float> costs = std::vector<float>(batch);
};

ON_EVERY_BACKEND(RollingOut);

TEST_P(RollingOut, OneThatIsSplitIntoLaunchesHasTheSameBitsEvenIfItDiverges) {
    std::vector<State> starts(batch);
    starts[1].qfrc_applied = Vector::Constant(8, 2e9f);
    const Cost cost{{.name = "calm", .quantity = Quantity::qvel, .final_weight = 2}};
    std::array<Matrix, 2> states, sensors;
    std::array<std::vector<float>, 2> totals;
    std::vector<Trouble> trouble(batch);
    int polls = 0;
    for (const int split : {0, 1}) {
        states[split].resize(batch * steps, state_size);
        sensors[split].resize(batch * steps, sensor_size);
        totals[split].resize(batch);
        const RolloutResults results{span_of(states[split]), span_of(sensors[split]), totals[split], {}, trouble};
        make(cost)(starts, controls, results, split == 1 ? [&] { ++polls; } : std::function<void()>());
        EXPECT_TRUE(trouble[1].diverged && !trouble[0].diverged);
    }
    EXPECT_GE(polls, 4);
    EXPECT_EQ(states[0], states[1]);
    EXPECT_EQ(totals[0], totals[1]);
    EXPECT_EQ(sensors[0].topRows(steps), sensors[1].topRows(steps));
}

TEST_P(RollingOut, EachRolloutIsItsStartSteppedToTheBit) {
    Worlds world(arm, {.simulation = simulation()});
    world.restore({.ctrl = Vector{{0.8f, 0}}});
    std::vector<State> starts;
    for (int b = 0; b < batch; ++b) {
        world.step(10 + b);
        starts.push_back(world.save());
    }
    starts[1].force_cache.clear();

    Rollout rollout = make();
    EXPECT_EQ(rollout.device().backend, world.device().backend);
    Matrix states(batch * steps, state_size), sensors(batch * steps, sensor_size);
    for (const std::size_t given : {1, batch}) {
        rollout(std::span(starts).first(given), controls, {.states = span_of(states), .sensors = span_of(sensors)});
        for (int row = 0; row < batch * steps; ++row) {
            if (row % steps == 0) world.restore(starts[row / steps % given]);
            world.write(Field::ctrl, std::span(controls).subspan(row * nu, nu));
            world.step();
            Matrix expected(1, state_size);
            expected << world.read(Field::qpos), world.read(Field::qvel), world.read(Field::act);
            ASSERT_EQ(states.row(row), expected) << row;
            ASSERT_EQ(sensors.row(row), world.read(Field::sensordata)) << row;
        }
    }
}

TEST_P(RollingOut, AShortCallIsOneLaunch) {
    physics::Rollouts rollouts(detail::CompiledModel::of(arm), {batch, steps, {{.of = {"tip"}}}, simulation()});
    const State start;
    if (rollouts.queue->pacer) rollouts.queue->pacer->target = 1e3;
    for (const bool is_known : {false, true}) {  // a pacer first times one step
        rollouts.queue->time_kernels(is_known);
        rollouts.prepare({&start, 1}, {.controls = false, .states = true, .sensors = true});
        rollouts.launch(0, batch);
        rollouts.queue->finish();
    }
    ASSERT_EQ(rollouts.queue->kernel_times().size(), 1);
    EXPECT_EQ(rollouts.queue->kernel_times().begin()->second.launches, 1);
}

// With a target of no time, a submission's share is a single step.
TEST_P(RollingOut, NoSubmissionHoldsMoreThanItsShareOfALongOne) {
    physics::Rollouts rollouts(detail::CompiledModel::of(arm), {batch, steps, {{.of = {"tip"}}}, simulation()});
    Queue& on = *rollouts.queue;
    if (!on.pacer) GTEST_SKIP() << "only Vulkan paces its submissions";
    const State start;
    std::vector<std::vector<float>> states;
    std::vector<std::int64_t> submissions;
    for (const double target : {0.0, 1e3}) {
        on.pacer->target = target;
        rollouts.prepare({&start, 1}, {.controls = false, .states = true});
        on.finish();
        const std::int64_t before = on.submissions;
        rollouts.launch(0, batch);
        on.finish();
        submissions.push_back(on.submissions - before);
        states.push_back(on.download(rollouts.states));
    }
    EXPECT_THAT(submissions, testing::ElementsAre(steps, 1));
    EXPECT_EQ(states[0], states[1]);
}

struct Example {
    Term term;
    std::function<double(const mjModel*, const mjData*)> loss;
};

Eigen::Vector3d vector_at(const mjtNum* values, std::ptrdiff_t row = 0) { return to_vector(values + 3 * row, 3); }

Eigen::Matrix3d axes_at(const mjtNum* values, std::ptrdiff_t row = 0) {
    return Eigen::Matrix3d::Map(values + 9 * row).transpose();
}

Eigen::Vector<double, 6> tip_motion(const mjModel* m, const mjData* d) {
    Eigen::Vector<double, 6> motion;
    mj_objectVelocity(m, d, mjOBJ_SITE, 0, motion.data(), 0);
    return motion;
}

std::vector<Example> frame_examples() {
    using enum Quantity;
    using V = Eigen::Vector3d;
    constexpr int mark = 4;
    const auto turn_from = [](const Eigen::Quaterniond& goal, const mjData* d) {
        const Eigen::AngleAxisd turn(goal.normalized().inverse() * axes_at(d->site_xmat));
        return V(turn.angle() * turn.axis());
    };
    return {
        {{.of = {"tip"}, .goal = {0.1f, 0.2f, 0.3f}, .scale = {1, 2, 3}},
         [](auto, auto d) {
             return (vector_at(d->site_xpos) - V(0.1, 0.2, 0.3)).cwiseProduct(V(1, 2, 3)).squaredNorm();
         }},
        {{.of = {"site:tip"}, .relative_to = "mark", .scale = {1, 0, 0}},
         [](auto, auto d) {
             return std::pow(axes_at(d->xmat, mark).col(0).dot(vector_at(d->site_xpos) - vector_at(d->xpos, mark)), 2);
         }},
        {{.quantity = orientation, .of = {"tip"}, .goal = {-2, 0, 1, 1}, .scale = {1, 0, 2}},
         [=](auto, auto d) {
             return turn_from({-2, 0, 1, 1}, d).cwiseProduct(V(1, 0, 2)).squaredNorm();
         }},
        {{.quantity = orientation, .of = {"tip"}, .goal = {1, 0, 0, 0, 0, 0, 0, 1}, .interval = 0.2},
         [=](auto, auto d) {
             return turn_from({0.2 - d->time, 0, 0, d->time}, d).squaredNorm();
         }},
        {{.quantity = z_axis, .of = {"tip"}, .goal = {1, 0, 0}},
         [](auto, auto d) { return (axes_at(d->site_xmat).col(2) - V::UnitX()).squaredNorm(); }},
        {{.quantity = velocity, .of = {"tip"}, .goal = {0, 1, 0}, .loss = Loss::linear},
         [](auto m, auto d) { return (tip_motion(m, d).tail(3) - V::UnitY()).norm(); }},
        {{.quantity = spin, .of = {"tip"}}, [](auto m, auto d) { return tip_motion(m, d).head(3).squaredNorm(); }},
        {{.quantity = distance, .of = {"tip"}, .relative_to = "box", .goal = {0.05f}, .tolerance = 0.01f},
         [](auto, auto d) { return std::pow((vector_at(d->site_xpos) - vector_at(d->xpos, 3)).norm() - 0.06, 2); }}};
}

std::vector<Example> vector_examples() {
    using enum Quantity;
    const auto square = [](double x) { return x * x; };
    return {{{.quantity = qpos, .of = {"elbow", "sh*", "elb*"}, .goal = {1, 2}},
             [=](auto, auto d) { return square(d->qpos[1] - 1) + square(d->qpos[0] - 2); }},
            {{.quantity = qpos, .of = {"elbow"}, .goal = {0, 1}, .interval = 0.02, .repeats = true},
             [=](auto, auto d) { return square(d->qpos[1] - std::abs(std::remainder(d->time, 0.04)) / 0.02); }},
            {{.quantity = qpos, .of = {"elbow"}, .goal = {0, 1}, .interval = 0.05},
             [=](auto, auto d) { return square(d->qpos[1] - std::min(d->time / 0.05, 1.0)); }},
            {{.quantity = qvel, .of = {"box"}}, [](auto, auto d) { return to_vector(d->qvel + 2, 6).squaredNorm(); }},
            {{.quantity = qvel, .of = {"shoulder"}, .goal = {1}, .side = Side::above},
             [=](auto, auto d) { return square(std::max(d->qvel[0] - 1, 0.0)); }},
            {{.of = {"box"}, .goal = {0.03f}, .scale = {0, 0, 1}, .side = Side::below, .loss = Loss::step},
             [](auto, auto d) { return double(d->qpos[4] < 0.03); }},
            {{.quantity = ctrl}, [](auto, auto d) { return to_vector(d->ctrl, nu).squaredNorm(); }},
            {{.quantity = force}, [](auto, auto d) { return to_vector(d->actuator_force, nu).squaredNorm(); }},
            {{.quantity = sensor, .of = {"speed", "tip.y"}},
             [=](auto, auto d) { return square(d->sensordata[0]) + square(d->sensordata[2]); }}};
}

TEST_P(RollingOut, EveryKindOfTermMatchesItsFormulaOnMuJoCosTrajectory) {
    std::string xml(arm_xml);
    xml.insert(xml.find("<worldbody>"), R"(<option><flag constraint="disable"/></option>)");
    const Oracle oracle(ScratchFile(xml).path);

    for (const std::vector<Example>& examples : {frame_examples(), vector_examples()}) {
        Cost cost;
        for (const Example& example : examples) {
            cost.push_back(example.term);
            cost.back().weight = 2;
            cost.back().final_weight = 0.5f;
        }
        Matrix ours(batch, cost.size());
        Rollout(model_of(xml), {batch, steps, cost, simulation()})(State(), controls,
                                                                   {.costs = costs, .term_costs = span_of(ours)});

        for (int b = 0; b < batch; ++b) {
            std::vector<double> theirs(cost.size());
            mj_resetData(oracle.m, oracle.d);
            for (int step = 0; step <= steps; ++step, mj_step(oracle.m, oracle.d)) {
                if (step < steps) std::copy_n(&controls[(b * steps + step) * nu], nu, oracle.d->ctrl);
                mj_forward(oracle.m, oracle.d);
                for (std::size_t t = 0; t < cost.size(); ++t) {
                    theirs[t] += (step < steps ? 2.0 / steps : 0.5) * examples[t].loss(oracle.m, oracle.d);
                }
            }
            for (int t = 0; t < ours.cols(); ++t) EXPECT_NEAR(ours(b, t) / theirs[t], 1, 1e-4) << "term " << t;
            EXPECT_NEAR(costs[b] / ours.row(b).sum(), 1, 1e-6);
        }
    }
}

TEST_P(RollingOut, GoalsAndWeightsChangeLive) {
    Rollout changed = make({{.name = "reach", .of = {"tip"}}, {.name = "effort", .quantity = Quantity::ctrl}});
    changed(State(), controls, {.costs = costs});
    changed.set_goal("reach", std::array{0.1f, 0.2f, 0.3f});
    changed.set_weight("effort", 1, 2);
    changed.set_weight("effort", 3);
    EXPECT_THAT(
        [&] {
            changed.set_goal("reach", std::array{1.0f, 2.0f});
        },
        throws<InputError>("'reach': its goal must have 3"));
    EXPECT_THAT([&] { changed.set_weight("rest", 1); }, throws<InputError>("it has 'reach', 'effort'"));
    changed(State(), controls, {.costs = costs});

    std::vector<float> expected(batch);
    make({{.of = {"tip"}, .goal = {0.1f, 0.2f, 0.3f}}, {.quantity = Quantity::ctrl, .weight = 3, .final_weight = 2}})(
        State(), controls, {.costs = expected});
    EXPECT_EQ(costs, expected);
}

TEST_P(RollingOut, ADivergedRolloutCostsInfinityAndHoldsItsState) {
    Rollout rollout(model_of(slider_xml), {2, 3, {{.quantity = Quantity::qvel}}, simulation()});
    const std::array<State, 2> starts{State{.qfrc_applied = Vector::Constant(1, 1.5e11f)}, {.ctrl = Vector::Ones(1)}};
    std::array<float, 12> states{};
    std::array<float, 2> both{}, terms{};
    std::array<Trouble, 2> trouble;
    rollout(starts, {}, {.states = states, .costs = both, .term_costs = terms, .trouble = trouble});
    EXPECT_TRUE(trouble[0].diverged && !trouble[1].diverged);
    EXPECT_EQ(both[0], INFINITY);
    EXPECT_EQ(terms, both);
    EXPECT_FLOAT_EQ(both[1], (0.05 * 0.05 + 0.1 * 0.1) / 3);
    EXPECT_THAT((std::array{states[1], states[3], states[5]}), ::testing::Each(::testing::FloatEq(7.5e9f)));
}

TEST_P(RollingOut, ABigWorldRollsOutAsItSteps) {
    std::string xml = R"(<mujoco><worldbody><geom type="plane" size="1 1 1"/>)";
    for (int i = 0; i < 40; ++i) xml += fmt::format(R"(<body pos="{} 0 .1"><freejoint/><geom size=".1"/></body>)", i);
    const Model model = model_of(xml + "</worldbody></mujoco>");
    Matrix states(4, 40 * 13);
    Rollout(model, {2, 2, {}, simulation()})(State(), {}, {.states = span_of(states)});
    Worlds world(model, {.simulation = simulation()});
    world.step(2);
    EXPECT_EQ(states.row(3).tail(40 * 6), world.read(Field::qvel));
}

TEST_P(RollingOut, BadArgumentsAreNamed) {
    Rollout rollout = make();
    std::vector<float> spoiled = controls;
    spoiled[7] = INFINITY;
    EXPECT_THAT([&] { rollout(State(), spoiled, {}); }, throws<InputError>("controls must be finite"));
    EXPECT_THAT([&] { rollout(State(), costs, {}); }, throws<InputError>("controls must have [3, 30, 2]"));
    EXPECT_THAT([&] { rollout(State(), {}, {.states = costs}); }, throws<InputError>("states must have [3, 30, 18]"));
    EXPECT_THAT([&] { rollout(State(), {}, {.costs = costs}); }, throws<InputError>("no term"));
    EXPECT_THAT([&] { rollout(std::vector<State>(2), {}, {}); }, throws<InputError>("starts must be 1 or 3"));
    EXPECT_THAT([&] { make({{.of = {"toe"}}}); },
                throws<InputError>("cost term 1: the model has no body, site or geom 'toe'"));
    EXPECT_THAT([&] { make({{.name = "a", .quantity = Quantity::ctrl, .of = {"knee"}}}); },
                throws<InputError>("'a': nothing matches 'knee' among [shoulder, elbow]"));
    EXPECT_THAT(
        [&] {
            make({{.quantity = Quantity::orientation, .of = {"tip"}, .goal = {0, 0, 0, 0}}});
        },
        throws<InputError>("quaternion"));
}

}  // namespace
}  // namespace trine::test

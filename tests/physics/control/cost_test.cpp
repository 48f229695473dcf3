// Formulas, and the quantities that need more than a frame or a label, against values that are known.
#include <numbers>

#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

using ::testing::ElementsAre, ::testing::FloatNear;

/// A 2 kg box rests on the floor, under a ball that collides with nothing. The model's own sensors are off.
constexpr std::string_view resting_xml = R"(<mujoco><option><flag sensor="disable"/></option>
    <worldbody>
      <geom name="floor" type="plane" size="1 1 1"/>
      <body name="box" pos="0 0 .1"><freejoint/><geom type="box" size=".1 .1 .1" mass="2"/>
        <body name="lid" pos=".05 0 .3"><geom name="ball" size=".05" mass="1" contype="0" conaffinity="0"/></body>
      </body>
    </worldbody>
    <sensor><clock/></sensor></mujoco>)";

class Costs : public PublicTest {
protected:
    std::vector<float> term_costs(const Model& model, const Cost& cost, const State& state, int steps = 1,
                                  std::span<const float> controls = {}) {
        std::vector<float> costs(cost.size());
        Rollout(model, {1, steps, cost, simulation()})(state, controls, {.term_costs = costs});
        return costs;
    }

    /// Expects each formula's value at the state, as its distance from a goal of the right value.
    void expect_values(const Model& model, const State& state, const std::map<std::string, std::vector<float>>& values,
                       float tolerance) {
        Cost cost;
        for (const auto& [formula, value] : values)
            cost.push_back({.formula = formula, .goal = value, .loss = Loss::linear});
        const std::vector<float> distances = term_costs(model, cost, state);
        for (std::size_t t = 0; t < cost.size(); ++t) EXPECT_LT(distances[t], tolerance) << cost[t].formula;
    }

    const Model slider = model_of(slider_xml);
};

ON_EVERY_BACKEND(Costs);

TEST_P(Costs, FormulasFollowArithmetic) {
    const float x = -0.7f, t = 10.25f;
    expect_values(
        slider, {.time = t, .qpos = Vector::Constant(1, x)},
        {{"1 + 2 * 3 - 8 / 4 / 2 - 1", {5}},
         {"-2 ^ 2 + 2 ** 3 ^ 0 + 2 ^ -2 + 9 ^ .5", {1.25f}},
         {"qpos(x) ^ 5", {std::pow(x, 5.0f)}},
         {"[sin(time), cos(time), sin(qpos())]", {std::sin(t), std::cos(t), std::sin(x)}},
         {"x = qpos(); [exp(x), log(-x), sqrt(abs(x)), tanh(x), tanh(99), floor(x)]",
          {std::exp(x), std::log(-x), std::sqrt(-x), std::tanh(x), 1, -1}},
         {"[atan2(1, -1), atan2(0, 0), mod(-1, 3), mod(time, 0.5)]", {0.75f * std::numbers::pi_v<float>, 0, 2, 0.25f}},
         {"[clip([-3, 0.5, 3], -1, 2), min([1, 5], 3), max([1, 5], [4, 4])]", {-1, 0.5f, 2, 1, 3, 4, 5}},
         {"[[1, 3] < 2, [1, 3] > 2]", {1, 0, 0, 1}},
         {"v = [3, 4, 12]; [norm(v), sum(v), mean(v[0] * v), dot(v, [1, 0, 1]), v.y]", {13, 19, 19, 15, 4}},
         {"[cross([1, 2, 3], [4, 5, 6]), normalize([3, -4]), normalize([0, 0])]", {-3, 6, -3, 0.6f, -0.8f, 0, 0}}},
        1e-5f);
}

TEST_P(Costs, AFormulaGivesWhatTheSameTermDoes) {
    const Cost terms{{.of = {"tip"}, .relative_to = "mark"},
                     {.quantity = Quantity::orientation, .of = {"site:tip"}, .relative_to = "box"},
                     {.quantity = Quantity::spin, .of = {"lower"}},
                     {.quantity = Quantity::qvel, .of = {"elbow", "sh*"}},
                     {.quantity = Quantity::force},
                     {.quantity = Quantity::sensor, .of = {"tip"}}};
    Cost formulas;
    for (const char* text : {"position(tip, mark)", "orientation('site:tip', \"box\")", "spin( lower )",
                             "qvel(elbow, sh*)", "force()", "sensor(tip)"})
        formulas.push_back({.formula = text});
    const Model arm = model_of(arm_xml);
    const std::vector<float> controls = wavy_controls(1, 30, 2), costs = term_costs(arm, terms, {}, 30, controls);
    EXPECT_THAT(costs, ::testing::Each(::testing::Gt(0)));
    EXPECT_EQ(term_costs(arm, formulas, {}, 30, controls), costs);
}

TEST_P(Costs, SubtreesAndGeomsAreMeasured) {
    const Model model = model_of(resting_xml);
    Worlds world(model, {.simulation = simulation()});
    world.step(500);
    const State rest = world.save();
    expect_values(model, rest,
                  {{"com(box)", {0.05f / 3, 0, 0.2f}},
                   {"contact_force(box) / 9.81", {0, 0, 3}},
                   {"contact_force(floor, box) / 9.81", {0, 0, -3}},
                   {"contact_force(lid)", {0, 0, 0}},
                   {"[geom_distance(ball, floor), geom_distance(box, lid)]", {0.35f, 0.15f}},
                   {"[x_axis(box), y_axis(box)]", {1, 0, 0, 0, 1, 0}}},
                  2e-3f);

    // Spinning about z at 2 rad/s. About the centre of mass, I = 2 (0.02 / 3) + 0.4 (0.05^2) + (2 / 3) 0.05^2.
    State spinning;
    spinning.qvel = Eigen::Vector<float, 6>(1, 0, 0, 0, 0, 2);
    expect_values(model, spinning, {{"com_velocity(box)", {1, 0.1f / 3, 0}}, {"angular_momentum(box).z", {2 * 0.016f}}},
                  1e-5f);
}

TEST_P(Costs, TheSensorsThatACostAddsAreNotRecorded) {
    const Model arm = model_of(arm_xml);
    std::vector<float> plain(4 * 5), costed(plain), cost(1);
    Rollout(arm, {1, 4, {}, simulation()})(State(), wavy_controls(1, 4, 2), {.sensors = plain});
    Rollout(arm, {1, 4, {{.quantity = Quantity::com, .of = {"upper"}}}, simulation()})(
        State(), wavy_controls(1, 4, 2), {.sensors = costed, .costs = cost});
    EXPECT_EQ(costed, plain);
    EXPECT_NEAR(cost[0], 0.2 * 0.2 + 0.06 * 0.06, 1e-4);
}

TEST_P(Costs, PowerIsTheRateOfWorkAndControlRatesAreDifferences) {
    // From 1 m/s, steps of 0.05 s under 2, 0 and -1 N begin at 1, 1.1 and 1.1 m/s.
    const Cost cost{{.quantity = Quantity::power, .loss = Loss::linear, .weight = 3},
                    {.quantity = Quantity::ctrl_rate, .weight = 3, .final_weight = 1}};
    const State state{.qvel = Vector::Ones(1), .ctrl = Vector::Constant(1, 0.5f)};
    EXPECT_THAT(term_costs(slider, cost, state, 3, std::array{2.0f, 0.0f, -1.0f}),
                ElementsAre(FloatNear(2 + 1.1f, 1e-5f), FloatNear(30 * 30 + 40 * 40 + 20 * 20, 1e-2f)));
}

TEST_P(Costs, AFormulaWithNoValueCostsInfinity) {
    Cost cost{{.formula = "1 + qpos()"}, {.formula = "log(qpos())", .weight = 0}};
    for (const char* text : {"min(sqrt(qpos() - 1), 0)", "max(log(qpos()), 1)", "0 * (1 / qpos())",
                             "(qpos() - 1) ^ 0.5", "tanh(exp(1000))"})
        cost.push_back({.formula = text, .side = Side::below});
    EXPECT_THAT(term_costs(slider, cost, {}), ElementsAre(1, 0, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY));
}

TEST_P(Costs, AReferenceMayChangeItsLengthAndFormulasReadIt) {
    Rollout rollout(slider, {1,
                             1,
                             {{.name = "path", .quantity = Quantity::qpos, .loss = Loss::linear},
                              {.formula = "2 * goal(path)", .goal = {-1}, .loss = Loss::linear}},
                             simulation()});
    const auto costs_at = [&](double time) {
        std::vector<float> costs(2);
        rollout({.time = time}, {}, {.term_costs = costs});
        return costs;
    };
    rollout.set_reference("path", std::array{1.0f, 2.0f, 4.0f, 8.0f}, 0.5, 10);
    EXPECT_THAT(costs_at(0), ElementsAre(1, 3));
    EXPECT_THAT(costs_at(11.25), ElementsAre(6, 13));
    rollout.set_reference("path", std::array{3.0f, 5.0f}, 2);
    EXPECT_THAT(costs_at(1), ElementsAre(4, 9));
    EXPECT_THAT([&] { rollout.set_reference("path", {}, 1); }, throws<InputError>("'path': its goal must be rows"));
    EXPECT_THAT([&] { rollout.set_reference("path", std::array{1.0f}, 1, 1.7e9); }, throws<InputError>("float32"));
    EXPECT_THAT(costs_at(11.25), ElementsAre(5, 11));
}

TEST(Formulas, MistakesAreNamedWithTheirPlace) {
    const Model arm = model_of(arm_xml);
    std::string deep = "1", doubled = "a0 = qpos();";
    for (int i = 0; i < 16; ++i) {
        deep = "1 + (" + deep + ")";
        doubled += fmt::format("a{1} = a{0} * a{0};", i, i + 1);
    }
    const std::map<std::string, std::string> mistakes{
        {"postion(tip)", "after 'postion': 'postion' is no variable, function or quantity; the nearest is 'position'"},
        {"position(toe)", "no body, site or geom 'toe'"},
        {"position(tip) + [1, 2]", "vectors of 3 and 2 numbers"},
        {"2 time", "after '2 ': an operator is missing"},
        {"sin(1", "')' is missing"},
        {"1 *", "a value is missing"},
        {"max(1)", "the arguments of max must number 2"},
        {"qvel(elbow).y", "a vector of 1 has no element 1"},
        {"1e99", "out of range"},
        {"time = 1; time", "'time' is defined already"},
        {"goal(later)", "no term before this one is named 'later'"},
        {"com(tip)", "com is of a body"},
        {"geom_distance(box)", "needs a second"},
        {"contact_force(mark)", "'mark' has no geom"},
        {std::string(100, '-') + "1", "nested over 64 deep"},
        {deep, "stack depth of over 16"},
        {doubled + "a16", "expands to over"}};
    for (const auto& mistake : mistakes) {
        const RolloutOptions options{.cost = {{.formula = mistake.first}},
                                     .simulation = {.device = {.backend = Backend::cpu}}};
        EXPECT_THAT([&] { Rollout(arm, options); }, throws<InputError>(mistake.second)) << mistake.first;
    }
}

}  // namespace
}  // namespace trine::test

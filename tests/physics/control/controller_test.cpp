// A controller, whose robot's clock stands still whenever a test waits for a plan.
#include <semaphore>
#include <thread>

#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

class Controlling : public PublicTest {
protected:
    Controller make(const ControllerOptions& options = {}) {
        const Cost cost{{.name = "place", .quantity = Quantity::qpos, .goal = {0.3f}, .final_weight = 1},
                        {.quantity = Quantity::qvel, .weight = 0.05f, .final_weight = 0.2f}};
        return {{slider, cost, {.samples = 32, .horizon = 1, .simulation = simulation()}}, {}, options};
    }

    static void plan_from(Controller& controller, const State& state) {
        const std::int64_t made = controller.report().plans;
        controller.observe(state);
        while (controller.report().plans == made && controller.report().error.empty()) std::this_thread::yield();
    }

    const Model slider = model_of(slider_xml);
    std::array<float, 1> ctrl{};
};

ON_EVERY_BACKEND(Controlling);

TEST_P(Controlling, ItMeasuresItsDelayAndReachesItsGoals) {
    Controller controller = make();
    Worlds robot(slider, {.simulation = {.device = {.backend = Backend::cpu}}});
    // Each plan is held back until three steps after its state.
    const auto run_for = [&](int plans) {
        for (int plan = 0; plan < plans; ++plan) {
            const State observed = robot.save();
            for (int step = 0; step < 3; ++step) {
                controller.control(robot.save().time, ctrl);
                robot.write(Field::ctrl, ctrl);
                robot.step();
            }
            plan_from(controller, observed);
        }
        return robot.save().qpos[0];
    };
    EXPECT_NEAR(run_for(25), 0.3, 0.01);
    controller.update([](Planner& planner) { planner.set_goal("place", std::array{-0.2f}); }).get();
    EXPECT_NEAR(run_for(25), -0.2, 0.01);
    EXPECT_NEAR(controller.report().delay, 0.15, 1e-6);
    EXPECT_EQ(controller.report().late_plans, 1);  // the first, which knew of no delay

    controller.control(1000, ctrl);  // the last plan has waited through a pause, which is no delay
    EXPECT_NEAR(controller.report().delay, 0.15, 1e-6);
}

TEST_P(Controlling, ItSaysWhenStatesOrPlansStopAndResumes) {
    Controller controller = make({.timeout = 0.2, .safe_control = {-0.125f}});
    EXPECT_EQ(controller.control(0, ctrl), ControlStatus::starting);
    EXPECT_EQ(ctrl[0], -0.125f);
    plan_from(controller, {});
    EXPECT_EQ(controller.control(0.05, ctrl), ControlStatus::following);
    EXPECT_GT(ctrl[0], 0);
    EXPECT_EQ(controller.control(0.25, ctrl), ControlStatus::no_states);
    EXPECT_EQ(ctrl[0], -0.125f);

    std::binary_semaphore hung(0), released(0);
    controller.update([&](Planner&) {
        hung.release();
        released.acquire();
    });
    hung.acquire();
    controller.observe({.time = 5});
    EXPECT_EQ(controller.control(5, ctrl), ControlStatus::no_plans);
    EXPECT_EQ(ctrl[0], -0.125f);
    released.release();
    while (controller.report().plans < 2) std::this_thread::yield();
    EXPECT_EQ(controller.control(5.1, ctrl), ControlStatus::following);
}

TEST_P(Controlling, FailuresAreReportedAndTheThreadGoesOn) {
    Controller controller = make();
    EXPECT_THAT([&] { controller.observe({.qpos = Vector::Zero(2)}); }, throws<InputError>("qpos must have [1]"));
    EXPECT_THAT([&] { controller.observe({.qvel = Vector::Constant(1, NAN)}); },
                throws<InputError>("qvel must be finite"));
    EXPECT_THAT([&] { controller.update([](Planner& planner) { planner.set_weight("none", 1); }).get(); },
                throws<InputError>("no term 'none'"));

    plan_from(controller, {.qvel = Vector::Constant(1, 1e12f)});
    EXPECT_THAT(controller.report().error, ::testing::HasSubstr("every sample diverged"));
    EXPECT_EQ(controller.control(0, ctrl), ControlStatus::starting);
    controller.observe({.time = 0.1});
    while (controller.report().plans == 0) std::this_thread::yield();
    EXPECT_EQ(controller.report().error, "");
}

TEST_P(Controlling, AServoKeepsItsTargetAndAMotorLetsGo) {
    const Model model = model_of(R"(<mujoco><worldbody><body><joint name="j"/><geom size=".1"/></body></worldbody>
        <actuator><position joint="j" ctrlrange="-1 1"/><motor joint="j" ctrlrange="-1 1"/></actuator></mujoco>)");
    Planner planner(model, {{.quantity = Quantity::ctrl, .goal = {0.5f}}},
                    {.samples = 32, .iterations = 4, .horizon = 0.02, .knots = 1, .simulation = simulation()});
    Controller controller(std::move(planner), {});
    plan_from(controller, {});
    std::array<float, 2> followed{}, safe{};
    EXPECT_EQ(controller.control(0, followed), ControlStatus::following);
    EXPECT_THAT(followed, ::testing::Each(::testing::FloatNear(0.5f, 0.1f)));
    EXPECT_EQ(controller.control(1, safe), ControlStatus::no_states);
    EXPECT_THAT(safe, ::testing::ElementsAre(followed[0], 0));
}

}  // namespace
}  // namespace trine::test

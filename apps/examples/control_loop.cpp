// A controller swings a pole up, against the wall clock. MuJoCo, on its own thread, stands in for the robot.
#include <mujoco/mujoco.h>
#include <trine/physics.h>

#include <chrono>
#include <cstdio>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;

/// The robot's loop, which never waits for a plan. Its sensors fail for a while near the end.
void run_robot(const mjModel& m, trine::Controller& controller) {
    constexpr std::array status_names{"following", "starting", "no states", "no plans"};
    const std::unique_ptr<mjData, decltype(&mj_deleteData)> d(mj_makeData(&m), mj_deleteData);
    trine::State state;
    std::array<float, 1> control{};
    const Clock::time_point began = Clock::now();
    for (int tick = 0; d->time < 12; ++tick) {
        std::this_thread::sleep_until(began + std::chrono::duration<double>(d->time));
        state.time = d->time;
        state.qpos = Eigen::Vector2d(d->qpos).cast<float>();
        state.qvel = Eigen::Vector2d(d->qvel).cast<float>();
        if (d->time < 11) controller.observe(state);
        const trine::ControlStatus status = controller.control(d->time, control);
        d->ctrl[0] = control[0];
        mj_step(&m, d.get());

        if (tick % 99 == 0) {
            std::printf("%4.1f s: cart %5.2f m, pole %5.2f rad, %s\n", state.time, state.qpos[0], state.qpos[1],
                        status_names.at(std::size_t(status)));
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const char* file = argc > 1 ? argv[1] : "assets/control/cartpole.xml";
    const trine::Model model(file);
    const std::unique_ptr<mjModel, decltype(&mj_deleteModel)> plant(mj_loadXML(file, nullptr, nullptr, 0),
                                                                    mj_deleteModel);

    using enum trine::Quantity;
    const trine::Cost cost{
        {.formula = "position(tip).z", .goal = {1.7f}, .loss = trine::Loss::linear, .weight = 5, .final_weight = 3},
        {.name = "place", .quantity = qpos, .of = {"cart"}, .weight = 1, .final_weight = 1},
        {.quantity = qvel, .weight = 0.01f, .final_weight = 0.1f},
        {.quantity = ctrl, .weight = 0.002f}};
    trine::Controller controller({model, cost, {.samples = 128, .horizon = 1.2, .timestep = 0.02, .knots = 8}},
                                 model.initial_state());

    std::jthread robot(run_robot, std::cref(*plant), std::ref(controller));
    std::this_thread::sleep_for(std::chrono::seconds(6));
    controller.update([](trine::Planner& planner) { planner.set_goal("place", std::array{0.5f}); }).get();
    robot.join();

    const trine::ControllerReport report = controller.report();
    std::printf("%ld plans, of which %ld were late; the delay is %.0f ms\n", long(report.plans),
                long(report.late_plans), 1e3 * report.delay);
} catch (const trine::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

// A 100 Hz control loop that swings a pole up. A simulated world stands in for the robot.
#include <trine/physics.h>

#include <array>
#include <cstdio>

int main(int argc, char** argv) try {
    const trine::Model model(argc > 1 ? argv[1] : "assets/control/cartpole.xml");
    const double period = 0.01;

    using enum trine::Quantity;
    const trine::Cost cost{{.quantity = position,
                            .of = {"tip"},
                            .goal = {0, 0, 1.7f},
                            .scale = {0, 0, 1},
                            .loss = trine::Loss::linear,
                            .weight = 5,
                            .final_weight = 3},
                           {.name = "place", .quantity = qpos, .of = {"cart"}, .weight = 1, .final_weight = 1},
                           {.quantity = qvel, .weight = 0.01f, .final_weight = 0.1f},
                           {.quantity = ctrl, .weight = 0.002f}};
    trine::Planner planner(model, cost,
                           {.samples = 128,
                            .horizon = 1.2,
                            .timestep = 0.02,
                            .knots = 8,
                            .noise = {3},
                            .least_noise_share = 0.03f,
                            .delay = period});

    trine::Worlds robot(model);
    trine::State state;
    trine::Plan plan = planner.plan(state);
    std::array<float, 1> control{};
    for (int tick = 0; tick <= 1000; ++tick) {
        if (tick == 600) planner.set_goal("place", std::array{0.5f});

        robot.save(0, state);               // read the sensors
        plan.control(state.time, control);  // drive the motor, by the plan that was made during the last tick
        robot.write(trine::Field::ctrl, control);
        robot.step();
        plan = planner.plan(state);  // on a real robot, pass the period as a deadline too

        if (tick % 100 == 0)
            std::printf("%4.1f s: cart %5.2f m, pole %5.2f rad\n", state.time, state.qpos[0], state.qpos[1]);
    }
} catch (const trine::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

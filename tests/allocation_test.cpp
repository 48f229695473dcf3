// Steady loops allocate nothing. This file replaces malloc, which AddressSanitizer does too.
#include <atomic>

#include "tests/physics/control/support.h"
#include "tests/support/oracle.h"
#include "trine/scene.h"

#ifndef TRINE_SANITIZE

namespace {

std::atomic<int> by_anyone = 0, by_us = 0;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's and the linker's names
extern "C" {
extern char __executable_start, etext;
void* __libc_malloc(std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

static void count_allocation(const void* caller) {
    ++by_anyone;
    if (caller >= &__executable_start && caller < &etext) ++by_us;
}

[[gnu::visibility("default")]] void* malloc(std::size_t size) {
    count_allocation(__builtin_return_address(0));
    return __libc_malloc(size);
}

[[gnu::visibility("default")]] void* aligned_alloc(std::size_t alignment, std::size_t size) {
    count_allocation(__builtin_return_address(0));
    return __libc_memalign(alignment, size);
}
}

// Every device buffer takes one of these too. The standard operator delete frees it.
void* operator new(std::size_t size) {
    count_allocation(__builtin_return_address(0));
    if (void* memory = __libc_malloc(size)) return memory;
    throw std::bad_alloc();
}
// NOLINTEND(bugprone-reserved-identifier)

namespace trine::test {
namespace {

class Allocation : public PublicTest {
protected:
    /// On the CPU it counts the whole process. A GPU's driver keeps its own counsel, so there it counts Trine.
    int count(const std::function<void()>& work) {
        const std::atomic<int>& counter = GetParam() == Backend::cpu ? by_anyone : by_us;
        const int before = counter;
        work();
        return counter - before;
    }
};

ON_EVERY_BACKEND(Allocation);

TEST_P(Allocation, AControlLoopAllocatesOnlyInItsFirstTick) {
    const Model arm = model_of(arm_xml);
    const Cost cost{{.name = "a long name, which no small string holds", .of = {"box"}},
                    {.quantity = Quantity::sensor}};
    Worlds robot(arm, {.simulation = simulation()});
    Rollout rollout(arm, {4, 5, cost, simulation()});
    Planner planner(arm, cost, {.samples = 12, .iterations = 2, .horizon = 0.02, .simulation = simulation()});

    const std::vector<float> controls = wavy_controls(4, 5, 2);
    std::vector<float> states(4 * 5 * 18), sensors(4 * 5 * 5), costs(4), ctrl(2);
    std::vector<Trouble> trouble(4);
    std::vector<State> starts(4);
    Plan plan;
    const auto tick = [&] {
        for (State& start : starts) robot.save(0, start);
        rollout.set_goal(cost[0].name, std::span(costs).first(3));
        rollout(starts, controls, {.states = states, .sensors = sensors, .costs = costs, .trouble = trouble});
        planner.set_weight(cost[0].name, 2);
        plan = planner.plan(starts[0], 1e6);
        plan.control(starts[0].time, ctrl);
        robot.restore(starts[0]);
        robot.write(Field::ctrl, std::span(controls).first(2));
        robot.step(10);
    };
    EXPECT_GT(count(tick), 0);
    for (int i = 0; i < 5; ++i) EXPECT_EQ(count(tick), 0) << "tick " << i;
}

TEST_P(Allocation, AControllerAnswersWithoutAllocating) {
    const Model arm = model_of(arm_xml);
    State state = arm.initial_state();
    Controller controller(
        {arm, {{.of = {"tip"}}}, {.method = Method::ilqg, .horizon = 0.04, .simulation = simulation()}}, state);
    std::array<float, 2> ctrl{};
    for (int tick = 0; tick < 5; ++tick) {
        if (tick == 0) controller.observe(state);
        while (controller.report().plans <= tick) std::this_thread::yield();
        // The count is of all threads, so the planner's waits meanwhile.
        std::atomic<int> stage = 0;
        std::future<void> paused = controller.update([&](Planner&) {
            for (stage = 1; stage == 1;) std::this_thread::yield();
        });
        while (stage == 0) std::this_thread::yield();
        state.time += 0.008;
        ControlStatus status{};
        const auto answer = [&] {
            controller.observe(state);
            status = controller.control(state.time, ctrl);
        };
        EXPECT_EQ(count(answer), 0);
        stage = 2;
        paused.get();
        EXPECT_EQ(status, ControlStatus::following);
    }
}

TEST_P(Allocation, ARendererAllocatesOnlyForItsFirstFrame) {
    Renderer renderer({.backend = GetParam()});
    renderer.add(random_splats(3000, 3, 0.1f));
    std::vector<float> depth(std::size_t{90} * 70);
    Camera camera = camera_before(3, 90, 70);
    const auto frame = [&] {
        camera.position.z() += 0.3f;
        renderer.place(0, {.scale = 1.1f});
        renderer.render(camera, {.depth = true, .budget = {0.5}, .gaze = Gaze()});
        renderer.render(camera, {.depth = true});
        renderer.read(Layer::median_depth, depth);
    };
    EXPECT_GT(count(frame), 0);
    for (int i = 0; i < 5; ++i) EXPECT_EQ(count(frame), 0) << "frame " << i;
}

TEST_P(Allocation, CamerasAllocateOnlyForTheirFirstImages) {
    Worlds worlds(model_of(arm_xml), {.count = 3, .simulation = simulation()});
    Cameras cameras(worlds, {{BodyCamera{camera_before(3, 40, 30)}}, {{random_splats(3000, 3, 0.1f)}}});
    std::vector<float> depth(std::size_t{3} * 40 * 30);
    const auto frame = [&] {
        worlds.step(5);
        cameras.render();
        cameras.read_depth(0, depth);
    };
    EXPECT_GT(count(frame), 0);
    for (int i = 0; i < 5; ++i) EXPECT_EQ(count(frame), 0) << "frame " << i;
}

}  // namespace
}  // namespace trine::test

#endif

// The guarantees of a batch: worlds are repeatable and independent, and their failures are flagged.
#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using namespace physics;
using testing::Each;
using testing::FloatNear;
using testing::Pointwise;

// A driven arm that stirs two loose bodies. It has contacts with torques, limits and joint friction.
const Model& stirrer() {
    static const Model model = load_xml(R"(<mujoco><worldbody>
        <geom type="plane" size="0 0 1"/>
        <body pos="0 0 .04"><joint name="sweep" range="-30 30" frictionloss=".01" damping=".1"/>
          <geom type="capsule" size=".02" fromto="0 0 0 .2 0 0"/>
          <body pos=".2 0 0"><joint name="flick" damping=".05"/><geom type="capsule" size=".02" fromto="0 0 0 .1 0 0"/></body>
        </body>
        <body pos=".15 .06 .03"><freejoint/><geom type="box" size=".03 .03 .03"/></body>
        <body pos=".25 -.06 .03"><freejoint/><geom type="cylinder" size=".03 .03" condim="6"/></body>
      </worldbody>
      <actuator><position joint="sweep" kp="5"/><position joint="flick" kp="2"/></actuator>
      <sensor><jointvel joint="flick"/></sensor></mujoco>)");
    return model;
}

const ControlSchedule shaking{.starts = {0, 60}, .values = {0.5, 0, -0.5, 0.3}, .noise = 0.8, .seed = 9};

std::vector<float> stir(Queue& queue, const WorldOptions& options, const std::vector<int>& launches) {
    Worlds worlds(stirrer(), queue, options);
    worlds.set_control_schedule(shaking);
    for (const int steps : launches) {
        worlds.step(steps);
        worlds.forward();
    }
    return worlds.read(Field::qpos);
}

std::vector<float> of_world(const std::vector<float>& all, std::ptrdiff_t world, int size) {
    return {all.begin() + world * size, all.begin() + (world + 1) * size};
}

/// For the default contact mode, and for `anchored`, whose kernels are others.
std::array<WorldOptions, 2> both_modes(const WorldOptions& options) { return {options, anchored(options)}; }

class Batch : public PhysicsTest {};
ON_EVERY_BACKEND(Batch);

TEST_P(Batch, SplittingTheStepsChangesNoBit) {
    for (const WorldOptions& options : both_modes({.count = 3}))
        EXPECT_EQ(stir(*queue, options, {200}), stir(*queue, options, {1, 24, 0, 35, 3, 137}));
}

// With a target of no time, a submission's share is a single step.
TEST_P(Batch, ALongCallIsSubmittedInSharesWithTheSameBits) {
    if (!queue->pacer) GTEST_SKIP() << "only Vulkan paces its submissions";
    constexpr int steps = 60;
    const auto submissions_for = [&](double target, auto&& work) {
        queue->pacer->target = target;
        const std::int64_t before = queue->submissions;
        work();
        return queue->submissions - before;
    };
    std::vector<float> whole, shared, in_a_loop;
    stir(*queue, {.count = 3}, {1});
    const std::int64_t fewest = submissions_for(1e3, [&] { whole = stir(*queue, {.count = 3}, {steps}); });
    EXPECT_GE(submissions_for(0, [&] { shared = stir(*queue, {.count = 3}, {steps}); }), fewest + steps - 1);
    EXPECT_GE(submissions_for(0, [&] { in_a_loop = stir(*queue, {.count = 3}, std::vector(steps, 1)); }),
              fewest + steps - 1);
    EXPECT_EQ(shared, whole);
    EXPECT_EQ(in_a_loop, whole);
}

TEST_P(Batch, SharesOfACallThatReadsSensorsChangeNoBit) {
    if (!queue->pacer) GTEST_SKIP() << "only Vulkan paces its submissions";
    const auto after_one_call = [&](double target) {
        queue->pacer->target = target;
        Worlds worlds(stirrer(), *queue, anchored({.count = 3}));
        worlds.request(Field::sensordata);
        worlds.set_control_schedule(shaking);
        worlds.step(60, Outputs::all);
        return std::pair(worlds.read(Field::qpos), worlds.read(Field::sensordata));
    };
    EXPECT_EQ(after_one_call(0), after_one_call(1e3));
}

TEST_P(Batch, TheNumberOfWorldsChangesNoBit) {
    const int nq = stirrer().qpos.size();
    for (WorldOptions options : both_modes({.count = 2})) {
        const std::vector<float> few = stir(*queue, options, {200});
        options.count = 37;
        const std::vector<float> many = stir(*queue, options, {200});
        EXPECT_EQ(of_world(few, 1, nq), of_world(many, 1, nq));
        EXPECT_NE(of_world(many, 0, nq), of_world(many, 1, nq));
    }
}

// With this many worlds, several share each thread block on a GPU. The last block is not full, and has a diverged
// world.
TEST_P(Batch, SharingAThreadBlockChangesNoBit) {
    constexpr int count = 1027, steps = 60;
    if (device->info().software) GTEST_SKIP() << "under software Vulkan, worlds do not share a block";
    const int nq = stirrer().qpos.size(), nv = stirrer().qvel.size();
    Worlds worlds(stirrer(), *queue, {.count = count});
    std::vector<float> qvel = worlds.read(Field::qvel);
    qvel[std::size_t(count - 2) * nv] = NAN;
    worlds.write(Field::qvel, qvel);
    ControlSchedule schedule = shaking;
    worlds.set_control_schedule(schedule);
    for (const int part : {steps / 3, 2 * steps / 3}) worlds.step(part);
    const std::vector<float> qpos = worlds.read(Field::qpos);
    EXPECT_EQ(worlds.status()[count - 2].diverged_at, 1);

    for (const int world : {0, 5, 514, count - 3, count - 1}) {
        Worlds alone(stirrer(), *queue);
        schedule.first_world = world;
        alone.set_control_schedule(schedule);
        alone.step(steps);
        EXPECT_EQ(alone.read(Field::qpos), of_world(qpos, world, nq)) << world;
    }
}

TEST_P(Batch, TheSameStagesRunOverSharedAndDeviceMemory) {
    ASSERT_EQ(Worlds(stirrer(), *queue).options().spread, false);
    for (const WorldOptions& options : both_modes({.count = 3})) {
        WorldOptions spread = options;
        spread.spread = true;
        EXPECT_THAT(stir(*queue, spread, {60}), Pointwise(FloatNear(1e-4), stir(*queue, options, {60})));
    }
}

TEST_P(Batch, EveryBackendAgreesWithTheCpu) {
    const auto cpu = open_device({.backend = Backend::cpu, .threads = 1})->make_queue();
    for (const WorldOptions& options : both_modes({.count = 3}))
        EXPECT_THAT(stir(*queue, options, {60}), Pointwise(FloatNear(1e-4), stir(*cpu, options, {60})));
}

TEST(Threads, TheNumberOfThreadsChangesNoBit) {
    const auto with = [](int threads) {
        return stir(*open_device({.backend = Backend::cpu, .threads = threads})->make_queue(), {.count = 7}, {200});
    };
    EXPECT_EQ(with(1), with(3));
}

TEST_P(Batch, AResetWorldStepsLikeANewOne) {
    Worlds worlds(stirrer(), *queue);
    worlds.set_control_schedule(shaking);
    worlds.step(130);
    worlds.reset(stirrer().initial);
    worlds.set_control_schedule(shaking);
    worlds.step(200);
    EXPECT_EQ(worlds.read(Field::qpos), stir(*queue, {}, {200}));
}

TEST_P(Batch, ResettingChosenWorldsLeavesTheOthersAlone) {
    const int nq = stirrer().qpos.size();
    Keyframe start = stirrer().initial;
    start.ctrl = {0.4, -0.2};
    const auto after = [&](int steps) {
        Worlds worlds(stirrer(), *queue);
        worlds.reset(start);
        worlds.step(steps);
        return worlds.read(Field::qpos);
    };

    Worlds worlds(stirrer(), *queue, {.count = 3});
    worlds.reset(start);
    std::vector<float> qvel = worlds.read(Field::qvel);
    qvel[0] = NAN;
    worlds.write(Field::qvel, qvel);
    worlds.step(70);
    worlds.restore(state_of(start), std::array{2, 0});
    worlds.step(50);
    const std::vector<float> qpos = worlds.read(Field::qpos);
    EXPECT_EQ(of_world(qpos, 0, nq), after(50));
    EXPECT_EQ(of_world(qpos, 1, nq), after(120));
    EXPECT_EQ(of_world(qpos, 2, nq), after(50));
    EXPECT_THAT([&] { worlds.restore(state_of(start), std::array{3}); }, throws<InputError>("no world 3"));
}

TEST_P(Batch, ControlsFollowTheScheduleWithUniformNoise) {
    Worlds worlds(stirrer(), *queue, {.count = 500});
    worlds.set_control_schedule({.starts = {0, 3}, .values = {1, 1, 5, 5}, .noise = 0.5});
    const Eigen::ArrayXd first = to_vector(worlds.read(Field::ctrl)).array() - 1;
    EXPECT_LT(first.abs().maxCoeff(), 0.5);
    EXPECT_NEAR(first.mean(), 0, 0.03);
    EXPECT_NEAR(first.square().mean(), 1.0 / 12, 0.008);

    worlds.step(kernel::NOISE_PERIOD - 1);
    EXPECT_LT((to_vector(worlds.read(Field::ctrl)).array() - 5 - first).abs().maxCoeff(), 1e-6);
    worlds.step();
    EXPECT_NEAR(((to_vector(worlds.read(Field::ctrl)).array() - 5) * first).mean(), 0, 0.008);
}

TEST_P(Batch, ADivergedWorldIsFlaggedAndLeavesTheOthersAlone) {
    const int nq = stirrer().qpos.size();
    for (const float poison : {NAN, INFINITY, 1e20f}) {
        Worlds worlds(stirrer(), *queue, {.count = 3});
        worlds.set_control_schedule(shaking);
        worlds.step(10);
        std::vector<float> qvel = worlds.read(Field::qvel);
        const std::vector<float> before = worlds.read(Field::qpos);
        qvel[stirrer().qvel.size()] = poison;
        worlds.write(Field::qvel, qvel);
        worlds.step(190);

        const auto status = worlds.status();
        const auto after = worlds.read(Field::qpos), healthy = stir(*queue, {.count = 3}, {200});
        EXPECT_EQ(status[1].diverged_at, 11);
        EXPECT_EQ(of_world(after, 1, nq), of_world(before, 1, nq));
        for (const int world : {0, 2}) {
            EXPECT_EQ(status[world].diverged_at, 0);
            EXPECT_EQ(of_world(after, world, nq), of_world(healthy, world, nq));
        }
    }
}

TEST_P(Batch, APoseThatIsNotANumberIsFlagged) {
    Worlds worlds(stirrer(), *queue);
    worlds.write(Field::qpos, std::vector(stirrer().qpos.size(), NAN));
    worlds.step(2);
    EXPECT_EQ(worlds.status()[0].diverged_at, 1);
}

TEST_P(Batch, AWorldWithTooManyContactsIsFlaggedAndLeavesTheOthersAlone) {
    const int nq = stirrer().qpos.size();
    const auto lifted = [&](int max_contacts) {
        Worlds worlds(stirrer(), *queue, {.count = 2, .max_contacts = max_contacts});
        std::vector<float> qpos = worlds.read(Field::qpos);
        qpos[4] = qpos[11] = qpos[nq + 11] = 0.029f;  // a little into the floor
        qpos[nq + 4] = 5;                             // the second world's box
        worlds.write(Field::qpos, qpos);
        worlds.step(50);
        return std::pair(worlds.status(), worlds.read(Field::qpos));
    };
    const auto [status, qpos] = lifted(5);
    EXPECT_EQ(status[0].overflowed_at, 1);
    EXPECT_EQ(status[0].most_contacts, 4 + 3);
    EXPECT_EQ(status[1].overflowed_at, 0);
    EXPECT_EQ(of_world(qpos, 1, nq), of_world(lifted(50).second, 1, nq));
}

TEST_P(Batch, AModelWithNothingToMoveSteps) {
    Worlds worlds(load_xml(R"(<mujoco><worldbody><geom size="1"/></worldbody></mujoco>)"), *queue, {.count = 2});
    worlds.step(3);
    EXPECT_THAT(worlds.status(), Each(testing::Field(&kernel::WorldStatus::diverged_at, 0)));
}

TEST_P(Batch, BadRequestsNameTheirCause) {
    EXPECT_THAT([&] { Worlds(stirrer(), *queue, {.count = 0}); }, throws<InputError>("at least 1"));
    EXPECT_THAT([&] { Worlds(stirrer(), *queue, {.count = 2'000'000'000}); }, throws<Error>("out of memory"));
    Worlds worlds(stirrer(), *queue);
    EXPECT_THAT([&] { worlds.write(Field::ctrl, std::vector<float>(3)); }, throws<InputError>("3 were given"));
    EXPECT_THAT(
        [&] {
            worlds.set_control_schedule({.starts = {4}, .values = {0, 0}});
        },
        throws<InputError>("from step 0"));
    EXPECT_THAT([&] { worlds.step(-1); }, throws<InputError>("-1 steps"));
}

}  // namespace
}  // namespace trine::test

// The public Model and Worlds.
#include <thread>

#include "tests/physics/control/support.h"

namespace trine::test {
namespace {

class Library : public PublicTest {
protected:
    Worlds pushing(int count) {
        Worlds worlds(arm, {.count = count, .simulation = simulation()});
        worlds.restore({.ctrl = Vector{{0.8f, 0.5f}}});
        return worlds;
    }

    const Model arm = model_of(arm_xml);
};

ON_EVERY_BACKEND(Library);

TEST_P(Library, ARestoredWorldGoesOnAsIfItHadNeverStopped) {
    Worlds first = pushing(2), second = pushing(3);
    first.step(40);
    State state = first.save(1);
    first.step(30);

    second.restore(state, std::array{2});
    second.step(30);
    EXPECT_EQ(second.save(2).qpos, first.save(1).qpos);
    EXPECT_EQ(second.save(2).force_cache, first.save(1).force_cache);
    EXPECT_NEAR(second.save(2).time, 70 * 0.004, 1e-7);
    EXPECT_NEAR(second.save(0).time, 30 * 0.004, 1e-7);

    state.force_cache.clear();
    second.restore(state);
    second.step(30);
    EXPECT_NE(second.save(2).qpos, first.save(1).qpos);
}

TEST_P(Library, OutputsAfterAStepAreMuJoCos) {
    for (const char* integrator : {"Euler", "RK4", "implicit"}) {
        SCOPED_TRACE(integrator);
        const ScratchFile file(fmt::format(R"(<mujoco><option integrator="{}"/><worldbody>
            <body><joint name="a" axis="0 1 0" damping="20"/><geom size=".1" pos=".3 0 0"/><site name="s" pos=".3 0 0"/>
            </body></worldbody><sensor><accelerometer site="s"/><jointvel joint="a"/><clock/></sensor></mujoco>)",
                                           integrator));
        const Oracle oracle(file.path);
        Worlds worlds(Model(file.path), {.simulation = simulation()});
        worlds.step(7);
        for (int step = 0; step < 7; ++step) mj_step(oracle.m, oracle.d);
        if (oracle.m->opt.integrator == mjINT_RK4) {  // MuJoCo leaves the poses of its last Runge-Kutta stage
            worlds.forward();
            mj_forward(oracle.m, oracle.d);
        }
        Matrix sensors = worlds.read(Field::sensordata), xquat = worlds.read(Field::xquat);
        EXPECT_LT(relative_error(to_vector(span_of(sensors)), to_vector(oracle.d->sensordata, 5)), 1e-5);
        EXPECT_LT(relative_error(to_vector(span_of(xquat)), to_vector(oracle.d->xquat, 8)), 1e-6);
        EXPECT_NEAR(worlds.save().qvel[0], oracle.d->qvel[0], 1e-6);
    }
}

TEST_P(Library, TimeAccumulatesNoRoundingErrorAndCanBeSet) {
    Worlds worlds(model_of(slider_xml), {.count = 2, .simulation = simulation()});
    worlds.step(2000);
    EXPECT_FLOAT_EQ(worlds.read(Field::time)(1), 100);
    worlds.write(Field::time, std::array{7.0f, 100.0f});
    worlds.step(10);
    EXPECT_FLOAT_EQ(worlds.read(Field::time)(0), 7.5);
    EXPECT_FLOAT_EQ(worlds.read(Field::time)(1), 100.5);
}

TEST_P(Library, RestoringClearsOnlyTheChosenWorldsTrouble) {
    Worlds worlds(model_of(slider_xml), {.count = 3, .simulation = simulation()});
    worlds.write(Field::qvel, std::array{NAN, 1.0f, NAN});
    worlds.step();
    worlds.restore({.qfrc_applied = Vector::Constant(1, 4)}, std::array{0});
    worlds.step();
    EXPECT_FALSE(worlds.trouble()[0].diverged);
    EXPECT_TRUE(worlds.trouble()[2].diverged);
    EXPECT_FLOAT_EQ(worlds.read(Field::qvel)(0), 4 * 0.05);
    EXPECT_FLOAT_EQ(worlds.read(Field::qpos)(1), 2 * 0.05);
}

TEST_P(Library, AControlThatIsNotANumberStopsItsWorld) {
    Worlds worlds(model_of(slider_xml), {.count = 2, .simulation = simulation()});
    worlds.write(Field::ctrl, std::array{NAN, 1.0f});
    worlds.step();
    EXPECT_TRUE(worlds.trouble()[0].diverged && !worlds.trouble()[1].diverged);
    EXPECT_EQ(worlds.read(Field::qvel)(0), 0);
}

TEST_P(Library, SeparateInstancesRunOnSeparateThreads) {
    const auto run = [this] {
        Worlds worlds(model_of(arm_xml), {.count = 4, .simulation = simulation()});
        worlds.restore({.ctrl = Vector{{0.8f, 0.5f}}});
        for (int step = 0; step < 30; ++step) worlds.step();
        return worlds.read(Field::qpos);
    };
    const Matrix alone = run();
    std::array<Matrix, 3> together;
    {
        std::vector<std::jthread> threads;
        for (Matrix& result : together) threads.emplace_back([&] { result = run(); });
    }
    EXPECT_THAT(together, ::testing::Each(alone));
}

TEST_P(Library, RandomisedWorldsDifferWithinTheirBounds) {
    const Model slider = model_of(slider_xml);
    SimulationOptions varied = simulation();
    varied.parameters = randomise(slider, 64, {{"body_mass", 0.5f, 2}});
    Worlds worlds(slider, {.count = 64, .simulation = varied});
    worlds.restore({.ctrl = Vector::Ones(1)});
    worlds.step(20);
    const Vector masses = worlds.read(Field::qvel).cwiseInverse();
    EXPECT_THAT(masses.minCoeff(), ::testing::FloatNear(0.6f, 0.1f));
    EXPECT_THAT(masses.maxCoeff(), ::testing::FloatNear(1.9f, 0.1f));
    EXPECT_FLOAT_EQ(varied.parameters["body_inertia"][3], varied.parameters["body_mass"][1] * 0.004f);
}

TEST_P(Library, BadArgumentsAreNamedAndChangeNothing) {
    Worlds worlds = pushing(2);
    worlds.step(3);
    const Matrix before = worlds.read(Field::qpos);
    EXPECT_THAT([&] { worlds.restore({.qvel = Vector::Zero(3)}); }, throws<InputError>("qvel must have 8 values"));
    EXPECT_THAT([&] { worlds.restore({.act = Vector::Constant(1, NAN)}); }, throws<InputError>("act must be finite"));
    EXPECT_THAT([&] { worlds.restore({.force_cache = {1}}); }, throws<InputError>("force_cache"));
    EXPECT_THAT([&] { worlds.restore({}, std::array{0, 2}); }, throws<InputError>("no world 2"));
    EXPECT_THAT([&] { worlds.write(Field::qpos, std::array{0.0f}); }, throws<InputError>("[2, 9] = 18 values"));
    EXPECT_THAT([&] { worlds.write(Field::xpos, {}); }, throws<InputError>("cannot be written"));
    EXPECT_THAT([&] { (void)arm.with_timestep(-1); }, throws<InputError>("timestep must be positive"));
    EXPECT_THAT([&] { randomise(arm, 2, {{"mass"}}); }, throws<InputError>("body_mass"));
    EXPECT_EQ(worlds.read(Field::qpos), before);
}

}  // namespace
}  // namespace trine::test

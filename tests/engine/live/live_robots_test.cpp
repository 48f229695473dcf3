// Robots that are meddled with as they run, and pictures of many worlds.
#include "engine/robots/live/interactive_robots.h"

#include "engine/robots/live/robot_renderer.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"

namespace trine::test {
namespace {

using namespace engine;
using Eigen::Vector3f;

constexpr const char* ball_and_post = R"(<mujoco><worldbody>
  <geom type="plane" size="1 1 1" pos="0 0 -50"/>
  <body name="ball" pos="0 0 1"><freejoint/><geom size="0.1" mass="2"/></body>
  <body name="post" pos="1 0 1" mocap="true"><geom size="0.1" contype="0" conaffinity="0"/></body>
</worldbody></mujoco>)";

constexpr const char* cart = R"(<mujoco><option timestep="0.01" gravity="0 0 0"/><worldbody>
  <body name="cart"><joint name="x" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/></body>
</worldbody><actuator><motor joint="x" ctrlrange="-5 5"/></actuator></mujoco>)";

class Meddling : public PhysicsTest {
protected:
    LiveRobots open(const std::filesystem::path& file, int worlds = 1) {
        const RobotSettings settings{.file = file, .worlds = worlds};
        scene = std::make_shared<RobotScene>(settings, device->info());
        return {scene, settings, *device};
    }

    static RobotMoment look(LiveRobots& robots) { return dynamic_cast<const RobotMoment&>(*robots.look()); }
    static Vector3f place(LiveRobots& robots, BodyId id) { return look(robots).pose(id).translation(); }

    std::shared_ptr<RobotScene> scene;
};

TEST_P(Meddling, APulledBodyHangsAsFromASpringAndOnlyInItsOwnWorld) {
    LiveRobots robots = open(ScratchFile(ball_and_post).path, 2);
    const Vector3f target = place(robots, {1, 1}) + Vector3f(0.3f, -0.2f, 0.5f);
    robots.pull(Pull{{1, 1}, Vector3f::Zero(), target});
    robots.go_to(600);
    const float sag = 9.81f / (16 * 16), fall = 9.81f * 1.2f * 1.2f / 2;
    EXPECT_LT((place(robots, {1, 1}) - target + sag * Vector3f::UnitZ()).norm(), 1e-3);
    EXPECT_NEAR(look(robots).pull_force, 2 * 9.81, 0.1);
    EXPECT_NEAR(place(robots, {0, 1}).z(), 1 - fall, 0.02);

    robots.pull({});
    robots.go_to(1200);
    EXPECT_NEAR(place(robots, {1, 1}).z(), target.z() - sag - fall, 0.02);
}

TEST_P(Meddling, AFreeBodyIsPlacedAndAMocapBodyFollows) {
    LiveRobots robots = open(ScratchFile(ball_and_post).path);
    robots.place({{0, 1}, {0.1f, 0, 0}, {2, 3, 4}});
    robots.pull(Pull{{0, 2}, Vector3f::Zero(), {-1, -2, 3}});
    EXPECT_TRUE(place(robots, {0, 1}).isApprox(Vector3f(1.9f, 3, 4)));
    EXPECT_TRUE(place(robots, {0, 2}).isApprox(Vector3f(-1, -2, 3)));
}

TEST_P(Meddling, TheStateGoesOnThroughAChangeOfSettings) {
    LiveRobots robots = open(ScratchFile(ball_and_post).path);
    robots.go_to(250);
    const float height = place(robots, {0, 1}).z();
    Tuning tuning = robots.tuning();
    tuning.options.count = 3;
    tuning.gravity = 0;
    robots.tune(tuning);
    robots.go_to(500);
    EXPECT_EQ(look(robots).time, 1);
    for (const int world : {0, 1, 2}) EXPECT_NEAR(place(robots, {world, 1}).z(), height - 9.81 * 0.5 * 0.5, 1e-3);

    tuning.options.solver.sweeps = -1;
    EXPECT_THAT([&] { robots.tune(tuning); }, throws<InputError>("sweeps"));
    robots.go_to(501);
    EXPECT_EQ(look(robots).worlds, 3);
}

TEST_P(Meddling, EachWorldOfAGridIsSeenWhereItIsAndCanBePicked) {
    LiveRobots robots = open(ScratchFile(ball_and_post).path, 5);
    const RobotMoment moment = look(robots);
    RobotStage stage(scene, *device);
    for (const BodyId id : {BodyId{0, 1}, {2, 2}, {4, 1}}) {
        const Vector3f centre = moment.pose(id).translation();
        stage.draw(moment, {{0}}, look_at(centre + Vector3f(0, 0, 2), centre, {33, 33, 50, Vector3f::UnitY()}), "",
                   false);
        const std::optional<Hit> hit = stage.probe({0.5f, 0.5f});
        ASSERT_TRUE(hit);
        EXPECT_EQ(scene->body_of(hit->segment, 5), id);
        EXPECT_LT((hit->point - centre - Vector3f(0, 0, 0.1f)).norm(), 1e-4);
        EXPECT_NEAR(stage.probe({0.1f, 0.1f}).value().point.z(), -50, 1e-3);  // the one floor has no end
    }
}

TEST_P(Meddling, TheBestSampledPathIsWhereTheRobotThenGoes) {
    const ScratchFile model(cart);
    const ScratchFile task(fmt::format(R"(model = "{}"
period = 1
planner = {{ method = "predictive_sampling", samples = 32, horizon = 0.3, noise = 3 }}
cost.there = {{ quantity = "position", of = "cart", goal = [1, 0, 0] }})",
                                       model.path.string()),
                           ".toml");
    LiveRobots robots = open(task.path);
    const std::shared_ptr<const Forecasts> forecasts = look(robots).forecasts;
    ASSERT_EQ(forecasts->samples, 16);
    ASSERT_EQ(forecasts->points, 1);
    robots.go_to(30);
    const float best = forecasts->positions[forecasts->steps - 1].x();
    EXPECT_GT(best, 0.05);
    EXPECT_NEAR(place(robots, {0, 1}).x(), best, 1e-5);
    EXPECT_LT(forecasts->positions.back().x(), best - 0.05);
}

ON_EVERY_BACKEND(Meddling);

}  // namespace
}  // namespace trine::test

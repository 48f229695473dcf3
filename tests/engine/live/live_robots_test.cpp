// Perturbing and reconfiguring robots as they run, and pictures of many worlds.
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

class Interaction : public PhysicsTest {
protected:
    InteractiveRobots open(const std::filesystem::path& file, int worlds = 1) {
        const RobotSettings settings{.file = file, .worlds = worlds};
        scene = std::make_shared<RobotScene>(settings, device->info());
        return {scene, settings, *device};
    }

    static RobotSnapshot snapshot_of(InteractiveRobots& robots) {
        return dynamic_cast<const RobotSnapshot&>(*robots.take_snapshot());
    }
    static Vector3f place(InteractiveRobots& robots, BodyId id) { return snapshot_of(robots).pose(id).translation(); }

    std::shared_ptr<RobotScene> scene;
};

TEST_P(Interaction, APulledBodyHangsAsFromASpringAndOnlyInItsOwnWorld) {
    InteractiveRobots robots = open(ScratchFile(ball_and_post).path, 2);
    const Vector3f target = place(robots, {1, 1}) + Vector3f(0.3f, -0.2f, 0.5f);
    robots.pull(Perturbation{{1, 1}, Vector3f::Zero(), target});
    robots.go_to(600);
    const float sag = 9.81f / (16 * 16), fall = 9.81f * 1.2f * 1.2f / 2;
    EXPECT_LT((place(robots, {1, 1}) - target + sag * Vector3f::UnitZ()).norm(), 1e-3);
    EXPECT_NEAR(snapshot_of(robots).pull_force, 2 * 9.81, 0.1);
    EXPECT_NEAR(place(robots, {0, 1}).z(), 1 - fall, 0.02);

    robots.pull({});
    robots.go_to(1200);
    EXPECT_NEAR(place(robots, {1, 1}).z(), target.z() - sag - fall, 0.02);
}

TEST_P(Interaction, AFreeBodyIsPlacedAndAMocapBodyFollows) {
    InteractiveRobots robots = open(ScratchFile(ball_and_post).path);
    robots.place({{0, 1}, {0.1f, 0, 0}, {2, 3, 4}});
    robots.pull(Perturbation{{0, 2}, Vector3f::Zero(), {-1, -2, 3}});
    EXPECT_TRUE(place(robots, {0, 1}).isApprox(Vector3f(1.9f, 3, 4)));
    EXPECT_TRUE(place(robots, {0, 2}).isApprox(Vector3f(-1, -2, 3)));
}

TEST_P(Interaction, TheStateGoesOnThroughAChangeOfSettings) {
    InteractiveRobots robots = open(ScratchFile(ball_and_post).path);
    robots.go_to(250);
    const float height = place(robots, {0, 1}).z();
    RuntimeSettings runtime_settings = robots.runtime_settings();
    runtime_settings.options.count = 3;
    runtime_settings.gravity = 0;
    robots.apply(runtime_settings);
    robots.go_to(500);
    EXPECT_EQ(snapshot_of(robots).time, 1);
    for (const int world : {0, 1, 2}) EXPECT_NEAR(place(robots, {world, 1}).z(), height - 9.81 * 0.5 * 0.5, 1e-3);

    runtime_settings.options.solver.sweeps = -1;
    EXPECT_THAT([&] { robots.apply(runtime_settings); }, throws<InputError>("sweeps"));
    robots.go_to(501);
    EXPECT_EQ(snapshot_of(robots).worlds, 3);
}

TEST_P(Interaction, EachWorldOfAGridIsSeenWhereItIsAndCanBePicked) {
    InteractiveRobots robots = open(ScratchFile(ball_and_post).path, 5);
    const RobotSnapshot snapshot = snapshot_of(robots);
    RobotRenderer renderer(scene, *device);
    for (const BodyId id : {BodyId{0, 1}, {2, 2}, {4, 1}}) {
        const Vector3f centre = snapshot.pose(id).translation();
        renderer.draw(snapshot, {{0}}, look_at(centre + Vector3f(0, 0, 2), centre, {33, 33, 50, Vector3f::UnitY()}), "",
                      false);
        const std::optional<Hit> hit = renderer.probe({0.5f, 0.5f});
        ASSERT_TRUE(hit);
        EXPECT_EQ(scene->body_of(hit->segment, 5), id);
        EXPECT_LT((hit->point - centre - Vector3f(0, 0, 0.1f)).norm(), 1e-4);
        EXPECT_NEAR(renderer.probe({0.1f, 0.1f}).value().point.z(), -50, 1e-3);  // the one floor has no end
    }
}

TEST_P(Interaction, TheBestSampledPathIsWhereTheRobotThenGoes) {
    const ScratchFile model(cart);
    const ScratchFile task(fmt::format(R"(model = "{}"
period = 1
planner = {{ method = "predictive_sampling", samples = 32, horizon = 0.3, noise = 3 }}
cost.there = {{ quantity = "position", of = "cart", goal = [1, 0, 0] }})",
                                       model.path.string()),
                           ".toml");
    InteractiveRobots robots = open(task.path);
    const std::shared_ptr<const PlannerPaths> planner_paths = snapshot_of(robots).planner_paths;
    ASSERT_EQ(planner_paths->samples, 16);
    ASSERT_EQ(planner_paths->points, 1);
    robots.go_to(30);
    const float best = planner_paths->positions[planner_paths->steps - 1].x();
    EXPECT_GT(best, 0.05);
    EXPECT_NEAR(place(robots, {0, 1}).x(), best, 1e-5);
    EXPECT_LT(planner_paths->positions.back().x(), best - 0.05);
}

ON_EVERY_BACKEND(Interaction);

}  // namespace
}  // namespace trine::test

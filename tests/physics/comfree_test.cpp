// The comfree mode against the figures of the published law, each within 5 %.
#include "tests/physics/floor_scenes.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using Eigen::Vector3d;
using namespace physics;

const WorldOptions comfree{.solver = solver_options({.contact = ContactMode::comfree})};

auto about(double figure) { return testing::DoubleNear(figure, 0.05 * figure); }

class Comfree : public PhysicsTest {};
ON_EVERY_BACKEND(Comfree);

TEST_P(Comfree, ACubeRests) {
    Trial trial(cube_at(0), *queue, comfree);
    trial.run(2);
    EXPECT_THAT((half - trial.qpos()[2]) / mm, about(0.54));

    Trial stiffer(cube_at(0), *queue,
                  {.solver = solver_options(
                       {.contact = ContactMode::comfree, .comfree_stiffness = 0.4f, .comfree_damping = 0.002f}),
                   .spread = true});
    stiffer.run(0.5);
    EXPECT_LT(half - stiffer.qpos()[2], 0.6 * (half - trial.qpos()[2]));
}

TEST_P(Comfree, ADroppedCubeSinksAndRebounds) {
    Trial trial(cube_at(0.5), *queue, comfree);
    const Landing landing = watch_landing(trial);
    EXPECT_THAT(landing.depth / mm, about(11));
    EXPECT_THAT(landing.rebound / mm, about(38));
}

TEST_P(Comfree, ACubeCreepsDownAnyIncline) {
    for (const auto& [slope, creep] : {std::pair(20, 454), {25, 814}}) {
        Trial trial(cube_on_incline(slope * degree), *queue, comfree);
        EXPECT_THAT(creep_of(trial) / mm, about(creep));
    }
}

TEST_P(Comfree, ACubeSlidesFasterThanCoulombSays) {
    for (const auto& [downhill, ratio] : {std::pair(Vector3d(1, 0, 0), 1.28), {Vector3d(1, 1, 0).normalized(), 1.73}}) {
        Trial trial(cube_on_incline(steep, downhill), *queue, comfree);
        EXPECT_THAT(acceleration_over_theory(trial, downhill), about(ratio));
    }
    Trial trial(cube_at(0), *queue, comfree);
    const Slide slide = watch_slide(trial);
    EXPECT_THAT(slide.distance_over_theory, about(1.26));
    EXPECT_THAT(slide.lift / mm, about(1.7));
}

TEST_P(Comfree, ABallBarelyFeelsTorsionAndRolling) {
    Trial spinning(ball_with_rows(4), *queue, comfree);
    EXPECT_THAT(spin_over_theory(spinning), about(4.2));
    EXPECT_GT(spinning.qvel()[5], 10);  // and it goes on
    Trial rolling(ball_with_rows(6), *queue, comfree);
    EXPECT_NEAR(braking_over_theory(rolling), 0.06, 0.005);  // the figure has one digit
}

TEST_P(Comfree, LimitsEqualitiesAndJointFrictionAct) {
    Trial limited(load_xml(rod(R"(axis="0 1 0" range="-10 10")")), *queue, comfree);
    limited.run(1);
    EXPECT_THAT(limited.qpos()[0] - 10 * degree, about(0.023));

    for (const double up : {1, -1}) {
        Trial hung(hung_from_connect(up), *queue, comfree);
        hung.run(2);
        EXPECT_THAT(-up * hung.qpos()[2] / mm, about(6.4));
    }

    Trial rubbing(load_xml(rod(R"(axis="0 0 1" frictionloss=".01")")), *queue, comfree);
    launch(rubbing, {-1});
    rubbing.run(0.5);
    EXPECT_THAT(rubbing.qvel()[0] + 1, about(0.5 * 0.01 / 0.031));  // the rod's inertia is 0.031 kg m^2
}

}  // namespace
}  // namespace trine::test

// The contact model against the laws of friction, and against the limits in docs/contact.md.
#include <random>

#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using Eigen::Vector3d;
using namespace physics;

constexpr double g = 9.81, mu = 0.5, mm = 1e-3, degree = M_PI / 180;
constexpr double half = 0.05;  // of a cube's side, and a ball's radius

std::string loose(const Vector3d& at, const std::string& geom = R"(type="box" size=".05 .05 .05" mass="1")") {
    return fmt::format(R"(<body pos="{} {} {}"><freejoint/><geom {}/></body>)", at.x(), at.y(), at.z(), geom);
}

Model on_floor(const std::string& bodies, const Vector3d& gravity = {0, 0, -g}, double timestep = 0.002) {
    return load_xml(fmt::format(R"(<mujoco><option gravity="{} {} {}" timestep="{}"/>
        <default><geom friction="0.5 0.005 0.002"/></default>
        <asset><mesh name="cube" scale=".01 .01 .01" vertex="-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1"/></asset>
        <worldbody><geom type="plane" size="0 0 1"/>{}</worldbody></mujoco>)",
                                gravity.x(), gravity.y(), gravity.z(), timestep, bodies));
}

Model cube_at(double height) { return on_floor(loose({0, 0, half + height})); }

Model cube_on_incline(double slope, const Vector3d& downhill = Vector3d::UnitX()) {
    return on_floor(loose({0, 0, half}), g * (std::sin(slope) * downhill - std::cos(slope) * Vector3d::UnitZ()));
}

void launch(Trial& trial, const std::vector<float>& qvel) { trial.worlds.write(Field::qvel, qvel); }

class Contact : public PhysicsTest {
protected:
    struct Stack {
        double sag, drift;
    };

    Stack stack_of(int boxes, double timestep = 0.002) {
        std::mt19937 random(1);
        std::uniform_real_distribution offset(-2 * mm, 2 * mm);
        std::string bodies;
        for (int i = 0; i < boxes; ++i) bodies += loose(Vector3d{offset(random), offset(random), half * (2 * i + 1)});
        Trial trial(on_floor(bodies, {0, 0, -g}, timestep), *queue);
        const Eigen::VectorXd start = trial.qpos();
        trial.run(4);
        const Vector3d moved = (trial.qpos() - start).tail<7>().head<3>();
        return {-moved.z(), moved.head<2>().norm()};
    }

    double sag_under(double mass) {
        Trial trial(on_floor(loose({0, 0, half}) +
                             loose({0, 0, 3 * half}, fmt::format(R"(type="box" size=".05 .05 .05" mass="{}")", mass))),
                    *queue);
        trial.run(2.5);
        return 3 * half - trial.qpos()[9];
    }
};

ON_EVERY_BACKEND(Contact);

TEST_P(Contact, ACubeRestsOnFourPointsThatCarryItsWeight) {
    Trial trial(cube_at(0), *queue);
    trial.run(2);
    EXPECT_NEAR(half - trial.qpos()[2], 0.108 * mm, 0.01 * mm);  // MuJoCo's depth, with elliptic cones
    const auto contacts = trial.worlds.contacts(0);
    ASSERT_EQ(contacts.size(), 4U);
    for (const kernel::CachedContact& contact : contacts) EXPECT_NEAR(contact.force.z, g / 4, 0.01);
}

TEST_P(Contact, ADroppedCubeNeitherSinksNorRebounds) {
    Trial trial(cube_at(0.5), *queue);
    double depth = 0, rebound = 0;
    trial.run(1, [&] {
        const double height = trial.qpos()[2] - half;
        depth = std::max(depth, -height);
        if (depth > 0) rebound = std::max(rebound, height);
    });
    EXPECT_GT(depth, 0);
    EXPECT_LE(depth, 10 * mm);
    EXPECT_LE(rebound, 2 * mm);
}

TEST_P(Contact, ABuriedCubeRisesWithoutJumping) {
    Trial trial(cube_at(-30 * mm), *queue);
    double highest = -1;
    trial.run(1, [&] { highest = std::max(highest, trial.qpos()[2] - half); });
    EXPECT_NEAR(highest, 0, 1 * mm);
}

TEST_P(Contact, ACubeDoesNotCreepBelowTheFrictionAngle) {
    for (const double slope : {20 * degree, 25 * degree}) {
        Trial trial(cube_on_incline(slope), *queue);
        trial.run(0.7);
        EXPECT_LE(trial.qvel().head<3>().norm(), 0.05 * mm);
    }
}

TEST_P(Contact, ACubeSlidesAboveTheFrictionAngleInAnyDirection) {
    const double slope = 35 * degree;
    for (const Vector3d& downhill : {Vector3d(1, 0, 0), Vector3d(1, 1, 0).normalized()}) {
        Trial trial(cube_on_incline(slope, downhill), *queue);
        trial.run(0.5);
        const Eigen::VectorXd before = trial.qvel();
        trial.run(0.5);
        const double acceleration = (trial.qvel() - before).head<3>().dot(downhill) / 0.5;
        EXPECT_NEAR(acceleration / (g * (std::sin(slope) - mu * std::cos(slope))), 1, 0.02);
    }
}

TEST_P(Contact, ASlidingCubeStopsWhereCoulombSaysAndStaysDown) {
    Trial trial(cube_at(0), *queue);
    launch(trial, {2, 0, 0, 0, 0, 0});
    double lift = 0;
    trial.run(1, [&] { lift = std::max(lift, trial.qpos()[2] - half); });
    EXPECT_NEAR(trial.qpos()[0] / (2 * 2 / (2 * mu * g)), 1, 0.02);
    EXPECT_LE(lift, 0.5 * mm);
}

TEST_P(Contact, AFrictionlessCubeKeepsItsSpeed) {
    Trial trial(on_floor(loose({0, 0, half}, R"(type="box" size=".05 .05 .05" condim="1" priority="1")")), *queue);
    launch(trial, {1, 0, 0, 0, 0, 0});
    trial.run(2);
    EXPECT_NEAR(trial.qvel()[0], 1, 0.001);
}

TEST_P(Contact, TorsionalFrictionStopsASpinningBall) {
    Trial trial(on_floor(loose({0, 0, half}, R"(size=".05" mass="1" condim="4")")), *queue);
    launch(trial, {0, 0, 0, 0, 0, 20});
    double angle = 0;
    trial.run(1, [&] { angle += trial.model.timestep * trial.qvel()[5]; });
    const double deceleration = 0.005 * g / (0.4 * half * half);
    EXPECT_NEAR(angle / (20 * 20 / (2 * deceleration)), 1, 0.03);
}

TEST_P(Contact, RollingFrictionSlowsARollingBall) {
    Trial trial(on_floor(loose({0, 0, half}, R"(size=".05" mass="1" condim="6")")), *queue);
    launch(trial, {1, 0, 0, 0, 1 / half, 0});
    trial.run(1);
    EXPECT_NEAR((1 - trial.qvel()[0]) / (0.002 * g / (1.4 * half)), 1, 0.03);
}

TEST_P(Contact, FiveBoxesStand) {
    const Stack stack = stack_of(5);
    EXPECT_LE(stack.sag, 3 * mm);
    EXPECT_LE(stack.drift, 1 * mm);
}

TEST_P(Contact, TenBoxesStand) {
    const Stack stack = stack_of(10);
    EXPECT_LE(stack.sag, 8 * mm);
    EXPECT_LE(stack.drift, 5 * mm);
}

TEST_P(Contact, TenBoxesStandAtALongStep) { EXPECT_LE(stack_of(10, 0.01).sag, 8 * mm); }

TEST_P(Contact, ALightCubeBearsAHeavyOne) {
    EXPECT_LE(sag_under(10), 2 * mm);
    EXPECT_LE(sag_under(100), 13 * mm);
}

TEST_P(Contact, APlateOfManyHullsRestsQuietly) {
    std::string cubes;
    for (int i = 0; i < 36; ++i) {
        const auto [row, column] = std::div(i, 6);
        cubes += fmt::format(R"(<geom type="mesh" mesh="cube" pos="{} {} 0"/>)", 0.02 * row, 0.02 * column);
    }
    Trial trial(on_floor(R"(<body pos="0 0 .01"><freejoint/>)" + cubes + "</body>"), *queue);
    trial.run(1);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_NEAR(trial.qpos()[2], 0.01, 0.1 * mm);
    EXPECT_LE(trial.qvel().head<3>().norm(), 3 * mm);
}

TEST_P(Contact, EveryFlatOrStraightShapeRestsOnEveryOther) {
    struct Solid {
        const char* geom;
        double height;
    };
    const std::array<Solid, 3> tables{{{R"(type="box" size=".05 .05 .01")", .01},
                                       {R"(type="cylinder" size=".06 .01")", .01},
                                       {R"(type="mesh" mesh="cube")", .01}}};
    const std::array<Solid, 5> loads{{{R"(type="box" size=".008 .006 .01" euler="0 0 30")", .01},
                                      {R"(type="cylinder" size=".008 .01")", .01},
                                      {R"(type="cylinder" size=".01 .03" euler="90 0 0")", .01},
                                      {R"(type="capsule" size=".01 .03" euler="0 90 0")", .01},
                                      {R"(type="mesh" mesh="cube" euler="0 0 20")", .01}}};
    for (const Solid& table : tables) {
        for (const Solid& load : loads) {
            const Vector3d start(1 * mm, 2 * mm, 0.5 + table.height + load.height);
            Trial trial(on_floor(fmt::format(R"(<geom pos="0 0 .5" {}/>)", table.geom) + loose(start, load.geom)),
                        *queue);
            trial.run(1);
            EXPECT_LE((trial.qpos().head<3>() - start).norm(), 0.3 * mm) << load.geom << " on " << table.geom;
            EXPECT_LE(trial.qvel().tail<3>().norm(), 0.01) << load.geom << " on " << table.geom;
        }
    }
}

TEST_P(Contact, MarginsHoldABallOffTheFloor) {
    Trial trial(on_floor(loose({0, 0, 0.1}, R"(size=".05" margin=".01")")), *queue);
    trial.run(1);
    EXPECT_NEAR(trial.qpos()[2] - half, 10 * mm - 0.367 * mm, 0.02 * mm);  // less MuJoCo's depth for one point
}

TEST_P(Contact, BouncyBallsReboundAsInMuJoCo) {
    for (const auto& [solref, rebound] : {std::pair("-10000 0", 0.99), {"-10000 -10", 0.74}, {"0.02 0.3", 0.21}}) {
        Trial trial(on_floor(loose({0, 0, 1 + half}, fmt::format(R"(size=".05" priority="1" solref="{}")", solref))),
                    *queue);
        trial.run(0.46);
        double highest = 0;
        trial.run(0.6, [&] { highest = std::max(highest, trial.qpos()[2] - half); });
        EXPECT_NEAR(highest, rebound, 0.03) << solref;
    }
}

TEST_P(Contact, AMocapBodyHoldsACubeWhereItIsPut) {
    Trial trial(
        on_floor(R"(<body mocap="true" pos="3 0 0"><geom type="box" size=".2 .2 .1"/></body>)" + loose({0, 0, 0.7})),
        *queue);
    trial.worlds.write(Field::mocap, std::vector<float>{0, 0, 0.5, 1, 0, 0, 0});
    trial.run(1);
    EXPECT_NEAR(trial.qpos()[2], 0.6 + half, 0.2 * mm);
}

TEST_P(Contact, ACollisionConservesMomentum) {
    Trial trial(on_floor(loose({0, 0, 1}) +
                             loose({0.2, 0.03, 1.02}, R"(type="cylinder" size=".05 .04" euler="20 30 0" mass="3")"),
                         {0, 0, 0}),
                *queue);
    launch(trial, {2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    trial.run(0.3);
    const Eigen::VectorXd qvel = trial.qvel();
    EXPECT_GT(qvel[6], 0.2);
    EXPECT_LT((qvel.head<3>() + 3 * qvel.segment<3>(6) - Vector3d(2, 0, 0)).norm(), 1e-5);
}

/// A 1 kg, 30 cm rod that sticks out level from its joint.
std::string rod(const std::string& joint) {
    return fmt::format(R"(<mujoco><worldbody><body><joint {}/>
        <geom type="capsule" size=".02" fromto="0 0 0 .3 0 0" mass="1"/></body></worldbody></mujoco>)",
                       joint);
}

TEST_P(Contact, JointFrictionHoldsBelowItsLimitAndSlipsAboveIt) {
    const double torque = 0.15 * g;
    Trial held(load_xml(rod(fmt::format(R"(axis="0 1 0" frictionloss="{}")", 2 * torque))), *queue);
    held.run(1);
    EXPECT_LE(std::abs(held.qpos()[0]), 0.001);

    Trial free(load_xml(rod(R"(axis="0 1 0")")), *queue);
    Trial rubbing(load_xml(rod(fmt::format(R"(axis="0 1 0" frictionloss="{}")", 0.75 * torque))), *queue);
    free.run(0.02);
    rubbing.run(0.02);
    EXPECT_NEAR(rubbing.qvel()[0] / free.qvel()[0], 0.25, 0.001);
}

TEST_P(Contact, AHingeStopsAtEitherLimit) {
    for (const char* joint : {R"(axis="0 1 0" range="-10 10")", R"(axis="0 -1 0" range="-10 10")"}) {
        Trial trial(load_xml(rod(joint)), *queue);
        const auto excess = [&] { return std::abs(trial.qpos()[0]) - 10 * degree; };
        double peak = 0;
        trial.run(1, [&] { peak = std::max(peak, excess()); });
        EXPECT_LE(peak, 0.026) << joint;
        EXPECT_NEAR(excess(), 0.00093, 0.00005) << joint;  // MuJoCo's
    }
}

TEST_P(Contact, ABallJointRestsOnItsLimitWhereMuJoCosDoes) {
    const Oracle oracle(ScratchFile(rod(R"(type="ball" range="0 10" damping=".1" armature=".01")")).path);
    Trial trial(oracle.imported(), *queue);
    trial.run(2);
    while (oracle.d->time < 2) mj_step(oracle.m, oracle.d);
    EXPECT_LT((trial.qpos() - to_vector(oracle.d->qpos, 4)).norm(), 2e-5);
}

}  // namespace
}  // namespace trine::test

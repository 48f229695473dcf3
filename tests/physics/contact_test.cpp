// The mode `anchored` against the laws of friction, and against the limits in docs/contact.md.
#include <random>

#include "tests/physics/floor_scenes.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using Eigen::Vector3d;
using namespace physics;

class Contact : public PhysicsTest {
protected:
    struct Stack {
        double sag, drift;
    };

    Stack stack_of(int boxes, double timestep = 0.002, const std::string& attributes = "") {
        std::mt19937 random(1);
        std::uniform_real_distribution offset(-2 * mm, 2 * mm);
        std::string bodies;
        for (int i = 0; i < boxes; ++i) {
            bodies += loose(Vector3d{offset(random), offset(random), half * (2 * i + 1)},
                            R"(type="box" size=".05 .05 .05" mass="1" )" + attributes);
        }
        Trial trial(on_floor(bodies, {0, 0, -g}, timestep), *queue, anchored());
        const Eigen::VectorXd start = trial.qpos();
        trial.run(4);
        const Vector3d moved = (trial.qpos() - start).tail<7>().head<3>();
        return {-moved.z(), moved.head<2>().norm()};
    }

    double sag_under(double mass, double timestep = 0.002) {
        const std::string heavy =
            loose({0, 0, 3 * half}, fmt::format(R"(type="box" size=".05 .05 .05" mass="{}")", mass));
        Trial trial(on_floor(loose({0, 0, half}) + heavy, {0, 0, -g}, timestep), *queue, anchored());
        trial.run(2.5);
        return 3 * half - trial.qpos()[9];
    }
};

ON_EVERY_BACKEND(Contact);

TEST_P(Contact, ACubeRestsOnFourPointsThatCarryItsWeight) {
    Trial trial(cube_at(0), *queue, anchored());
    trial.run(2);
    EXPECT_NEAR(half - trial.qpos()[2], 0.108 * mm, 0.01 * mm);  // MuJoCo's depth, with elliptic cones
    const auto contacts = contacts_of(trial.worlds)[0];
    ASSERT_EQ(contacts.size(), 4U);
    for (const kernel::ContactReport& contact : contacts) EXPECT_NEAR(contact.force.z, g / 4, 0.01);
}

TEST_P(Contact, ADroppedCubeNeitherSinksNorRebounds) {
    Trial trial(cube_at(0.5), *queue, anchored());
    const Landing landing = watch_landing(trial);
    EXPECT_GT(landing.depth, 0);
    EXPECT_LE(measured("depth", landing.depth / mm), 10);
    EXPECT_LE(measured("rebound", landing.rebound / mm), 2);
}

TEST_P(Contact, ABuriedCubeRisesWithoutJumping) {
    Trial trial(cube_at(-30 * mm), *queue, anchored());
    double highest = -1;
    trial.run(1, [&] { highest = std::max(highest, trial.qpos()[2] - half); });
    EXPECT_NEAR(highest, 0, 1 * mm);
}

TEST_P(Contact, ACubeDoesNotCreepBelowTheFrictionAngle) {
    for (const double slope : {20 * degree, 25 * degree}) {
        Trial trial(cube_on_incline(slope), *queue, anchored());
        EXPECT_LE(measured("creep", creep_of(trial) / mm), 0.05);
    }
}

TEST_P(Contact, ACubeSlidesAboveTheFrictionAngleInAnyDirection) {
    for (const Vector3d& downhill : {Vector3d(1, 0, 0), Vector3d(1, 1, 0).normalized()}) {
        Trial trial(cube_on_incline(steep, downhill), *queue, anchored());
        EXPECT_NEAR(measured("acceleration", acceleration_over_theory(trial, downhill)), 1, 0.02);
    }
}

TEST_P(Contact, AGrippySlabHoldsAndSlidesOnASteepSlope) {
    const auto slab_at = [](double slope) {
        return on_floor(loose({0, 0, 0.01}, R"(type="box" size=".1 .1 .01" friction="2")"),
                        g * Vector3d(std::sin(slope), 0, -std::cos(slope)));
    };
    Trial holding(slab_at(60 * degree), *queue, anchored()), sliding(slab_at(70 * degree), *queue, anchored());
    holding.run(1);
    sliding.run(1);
    EXPECT_LE(holding.qvel().head<3>().norm(), 0.05 * mm);
    EXPECT_NEAR(sliding.qvel()[0] / (g * (std::sin(70 * degree) - 2 * std::cos(70 * degree))), 1, 0.02);
}

TEST_P(Contact, ASlidingCubeStopsWhereCoulombSaysAndStaysDown) {
    Trial trial(cube_at(0), *queue, anchored());
    const Slide slide = watch_slide(trial);
    EXPECT_NEAR(measured("distance", slide.distance_over_theory), 1, 0.02);
    EXPECT_LE(measured("lift", slide.lift / mm), 0.5);
}

TEST_P(Contact, AFrictionlessCubeKeepsItsSpeed) {
    for (const char* slippery : {R"(condim="1")", R"(friction="0 0 0" condim="6")"}) {
        Trial trial(
            on_floor(loose({0, 0, half}, fmt::format(R"(type="box" size=".05 .05 .05" priority="1" {})", slippery))),
            *queue, anchored());
        launch(trial, {1, 0, 0, 0, 0, 0});
        trial.run(2);
        EXPECT_NEAR(trial.qvel()[0], 1, 0.001);
    }
}

TEST_P(Contact, TorsionalFrictionStopsASpinningBall) {
    Trial trial(ball_with_rows(4), *queue, anchored());
    EXPECT_NEAR(measured("angle", spin_over_theory(trial)), 1, 0.03);
}

TEST_P(Contact, RollingFrictionSlowsARollingBall) {
    Trial trial(ball_with_rows(6), *queue, anchored());
    EXPECT_NEAR(measured("braking", braking_over_theory(trial)), 1, 0.03);
}

TEST_P(Contact, FiveBoxesStand) {
    const Stack stack = stack_of(5);
    EXPECT_LE(measured("sag", stack.sag / mm), 3);
    EXPECT_LE(measured("drift", stack.drift / mm), 1);
}

TEST_P(Contact, FiveBouncyBoxesStand) {
    EXPECT_LE(measured("sag", stack_of(5, 0.002, R"(priority="1" solref=".02 .3")").sag / mm), 2);
}

TEST_P(Contact, TenBoxesStand) {
    const Stack stack = stack_of(10);
    EXPECT_LE(measured("sag", stack.sag / mm), 8);
    EXPECT_LE(measured("drift", stack.drift / mm), 5);
}

TEST_P(Contact, StacksStandAtShortAndLongSteps) {
    for (const double timestep : {0.0005, 0.005, 0.01}) {
        EXPECT_LE(measured(fmt::format("ten at {}", timestep), stack_of(10, timestep).sag / mm), 8);
        EXPECT_LE(measured(fmt::format("heavy at {}", timestep), sag_under(100, timestep) / mm), 14);
    }
}

TEST_P(Contact, AConnectHoldsAWeight) {
    Trial trial(hung_from_connect(), *queue, anchored());
    trial.run(1);
    EXPECT_NEAR(-trial.qpos()[2] / mm, 0.367, 0.01);  // MuJoCo's
}

TEST_P(Contact, ALightCubeBearsAHeavyOne) {
    EXPECT_LE(measured("10 kg", sag_under(10) / mm), 2);
    EXPECT_LE(measured("100 kg", sag_under(100) / mm), 13);
}

TEST_P(Contact, APlateOfManyHullsRestsQuietly) {
    std::string cubes;
    for (int i = 0; i < 36; ++i) {
        const auto [row, column] = std::div(i, 6);
        cubes += fmt::format(R"(<geom type="mesh" mesh="cube" pos="{} {} 0"/>)", 0.02 * row, 0.02 * column);
    }
    Trial trial(on_floor(R"(<body pos="0 0 .01"><freejoint/>)" + cubes + "</body>"), *queue, anchored());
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
                        *queue, anchored());
            trial.run(1);
            EXPECT_LE((trial.qpos().head<3>() - start).norm(), 0.3 * mm) << load.geom << " on " << table.geom;
            EXPECT_LE(trial.qvel().tail<3>().norm(), 0.01) << load.geom << " on " << table.geom;
        }
    }
}

TEST_P(Contact, ThereIsRoomForAPlateOnManyBlocks) {
    std::string blocks;
    for (int i = 0; i < 25; ++i) {
        const auto [row, column] = std::div(i, 5);
        blocks += fmt::format(R"(<geom type="box" size=".01 .01 .01" pos="{} {} .5"/>)", 0.04 * row, 0.04 * column);
    }
    Trial trial(on_floor(blocks + loose({0.08, 0.08, 0.52}, R"(type="box" size=".1 .1 .01")")), *queue, anchored());
    trial.run(0.5);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_NEAR(trial.qpos()[2], 0.52, 0.1 * mm);
}

TEST_P(Contact, AJointWithinTheMarginsOfBothLimitsRests) {
    Trial trial(load_xml(rod(R"(type="slide" range="-.01 .01" margin=".02")")), *queue, anchored());
    trial.run(1);
    EXPECT_NEAR(trial.qpos()[0], 0, 1 * mm);
    EXPECT_NEAR(trial.qvel()[0], 0, 0.1 * mm);
}

TEST_P(Contact, MarginsHoldABallOffTheFloor) {
    Trial trial(on_floor(loose({0, 0, 0.1}, R"(size=".05" margin=".01")")), *queue, anchored());
    trial.run(1);
    EXPECT_NEAR(trial.qpos()[2] - half, 10 * mm - 0.367 * mm, 0.02 * mm);  // less MuJoCo's depth for one point
}

TEST_P(Contact, BouncyBallsReboundAsInMuJoCo) {
    for (const auto& [solref, rebound] : {std::pair("-10000 0", 0.99), {"-10000 -10", 0.74}, {"0.02 0.3", 0.21}}) {
        Trial trial(on_floor(loose({0, 0, 1 + half}, fmt::format(R"(size=".05" priority="1" solref="{}")", solref))),
                    *queue, anchored());
        trial.run(0.46);
        double highest = 0;
        trial.run(0.6, [&] { highest = std::max(highest, trial.qpos()[2] - half); });
        EXPECT_NEAR(highest, rebound, 0.03) << solref;
    }
}

TEST_P(Contact, AMocapBodyHoldsACubeWhereItIsPut) {
    Trial trial(
        on_floor(R"(<body mocap="true" pos="3 0 0"><geom type="box" size=".2 .2 .1"/></body>)" + loose({0, 0, 0.7})),
        *queue, anchored());
    trial.worlds.write(Field::mocap_pos, std::vector<float>{0, 0, 0.5});
    trial.run(1);
    EXPECT_NEAR(trial.qpos()[2], 0.6 + half, 0.2 * mm);
}

TEST_P(Contact, ACollisionConservesMomentum) {
    Trial trial(on_floor(loose({0, 0, 1}) +
                             loose({0.2, 0.03, 1.02}, R"(type="cylinder" size=".05 .04" euler="20 30 0" mass="3")"),
                         {0, 0, 0}),
                *queue, anchored());
    launch(trial, {2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    trial.run(0.3);
    const Eigen::VectorXd qvel = trial.qvel();
    EXPECT_GT(qvel[6], 0.2);
    EXPECT_LT((qvel.head<3>() + 3 * qvel.segment<3>(6) - Vector3d(2, 0, 0)).norm(), 1e-5);
}

TEST_P(Contact, JointFrictionHoldsBelowItsLimitAndSlipsAboveIt) {
    const double torque = 0.15 * g;
    Trial held(load_xml(rod(fmt::format(R"(axis="0 1 0" frictionloss="{}")", 2 * torque))), *queue, anchored());
    held.run(1);
    EXPECT_LE(std::abs(held.qpos()[0]), 0.001);

    Trial free(load_xml(rod(R"(axis="0 1 0")")), *queue, anchored());
    Trial rubbing(load_xml(rod(fmt::format(R"(axis="0 1 0" frictionloss="{}")", 0.75 * torque))), *queue, anchored());
    free.run(0.02);
    rubbing.run(0.02);
    EXPECT_NEAR(rubbing.qvel()[0] / free.qvel()[0], 0.25, 0.001);
}

TEST_P(Contact, AHingeStopsAtEitherLimit) {
    for (const char* joint : {R"(axis="0 1 0" range="-10 10")", R"(axis="0 -1 0" range="-10 10")"}) {
        Trial trial(load_xml(rod(joint)), *queue, anchored());
        const auto excess = [&] { return std::abs(trial.qpos()[0]) - 10 * degree; };
        double peak = 0;
        trial.run(1, [&] { peak = std::max(peak, excess()); });
        EXPECT_LE(peak, 0.026) << joint;
        EXPECT_NEAR(excess(), 0.00093, 0.00005) << joint;  // MuJoCo's
    }
}

TEST_P(Contact, ABallJointRestsOnItsLimitWhereMuJoCosDoes) {
    const Oracle oracle(ScratchFile(rod(R"(type="ball" range="0 10" damping=".1" armature=".01")")).path);
    Trial trial(oracle.imported(), *queue, anchored());
    trial.run(2);
    while (oracle.d->time < 2) mj_step(oracle.m, oracle.d);
    EXPECT_LT((trial.qpos() - to_vector(oracle.d->qpos, 4)).norm(), 2e-5);
}

}  // namespace
}  // namespace trine::test

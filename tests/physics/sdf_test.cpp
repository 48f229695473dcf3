// Contact with sdf geoms, against the same shapes as MuJoCo's primitives, and against geometry.
#include <numbers>

#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

/// A ring about z, whose tube has a radius of 0.1 and runs 0.2 from the axis.
std::string ring_mesh() {
    constexpr int rounds = 32, sides = 16;
    std::string vertices, faces;
    for (int i = 0; i < rounds * sides; ++i) {
        const int round = i / sides, side = i % sides;
        const double u = 2 * std::numbers::pi * round / rounds, v = 2 * std::numbers::pi * side / sides;
        const double radius = 0.2 + 0.1 * std::cos(v);
        vertices += fmt::format("{} {} {} ", radius * std::cos(u), radius * std::sin(u), 0.1 * std::sin(v));
        const auto at = [&](int ahead, int up) { return (round + ahead) % rounds * sides + (side + up) % sides; };
        faces += fmt::format("{0} {1} {2} {0} {2} {3} ", at(0, 0), at(1, 0), at(1, 1), at(0, 1));
    }
    return fmt::format(R"(<mesh name="ring" vertex="{}" face="{}"/>)", vertices, faces);
}

std::string with_meshes(const std::string& world, const std::string& rest = "") {
    return fmt::format(R"(<mujoco><asset>{}
        <mesh name="slab" vertex="-1 -.6 -.2  1 -.6 -.2  -1 .6 -.2  1 .6 -.2  -1 -.6 0  1 -.6 0  -1 .6 0  1 .6 0"/>
        <mesh name="wedge" vertex="-.1 -.1 -.05  .1 -.1 -.05  -.1 .1 -.05  .1 .1 -.05  0 -.1 .05  0 .1 .05"/>
        </asset><worldbody>{}</worldbody>{}</mujoco>)",
                       world.find("ring") == world.npos ? "" : ring_mesh(), world, rest);
}

constexpr const char* slab = R"(<geom type="sdf" mesh="slab"/>)";

using SdfGeoms = PhysicsTest;
ON_EVERY_BACKEND(SdfGeoms);

TEST_P(SdfGeoms, EveryShapeRestsAtItsHeightWithoutJitter) {
    const std::vector<std::pair<std::string, double>> shapes{{R"(size=".05")", 0.05},
                                                             {R"(size=".01")", 0.01},
                                                             {R"(type="capsule" size=".01 .09" euler="90 0 0")", 0.01},
                                                             {R"(type="box" size=".08 .05 .03")", 0.03},
                                                             {R"(type="capsule" size=".03 .06" euler="90 0 0")", 0.03},
                                                             {R"(type="cylinder" size=".05 .04")", 0.04},
                                                             {R"(type="ellipsoid" size=".08 .06 .04")", 0.04},
                                                             {R"(type="mesh" mesh="wedge")", 0.05}};
    std::string world = slab;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        world += fmt::format(R"(<body pos="{} .1 .08"><freejoint/><geom {}/></body>)", 0.24 * double(i) - 0.85,
                             shapes[i].first);
    }
    Trial trial(load_xml(with_meshes(world)), *queue);
    trial.run(1);
    for (int i = 0; i < std::ssize(shapes); ++i) {
        EXPECT_NEAR(trial.qpos()[7 * i + 2], shapes[i].second, 1e-3) << shapes[i].first;
        EXPECT_LT(trial.qvel().segment<3>(6 * i).norm(), 1e-3) << shapes[i].first;
    }
    EXPECT_TRUE(trial.unflagged());
}

TEST_P(SdfGeoms, ARingIsConcave) {
    Trial trial(load_xml(with_meshes(R"(<geom type="sdf" mesh="ring"/>
        <body pos="0 0 .1"><freejoint/><geom size=".08"/></body><body pos=".01 0 .35"><freejoint/><geom size=".15"/></body>)")),
                *queue);
    trial.run(1);
    EXPECT_NEAR(trial.qpos()[2], 0.1 - 9.81 / 2, 0.02) << "the small ball falls through";
    EXPECT_NEAR(trial.qpos()[9], std::sqrt(0.25 * 0.25 - 0.2 * 0.2), 5e-3) << "the large one sits in the hole";
}

TEST_P(SdfGeoms, AThinRodBridgesTheRingsHole) {
    Trial trial(load_xml(with_meshes(R"(<geom type="sdf" mesh="ring"/>
        <body pos="0 0 .12"><freejoint/><geom type="capsule" size=".005 .35" euler="0 90 0"/></body>)")),
                *queue);
    trial.run(0.3);
    EXPECT_NEAR(trial.qpos()[2], 0.105, 2e-3);
    EXPECT_LT(std::abs(trial.qvel()[2]), 2e-3);
}

TEST_P(SdfGeoms, ARingDropsOverAPegOntoAPlaneOrAnotherSdf) {
    for (const std::string ground : {R"(<geom type="plane" size="0 0 1"/>)", slab}) {
        Trial trial(load_xml(with_meshes(ground + R"(<geom type="cylinder" size=".05 .2" pos="0 0 .2"/>
            <body pos="0 0 .15"><freejoint/><geom type="sdf" mesh="ring"/></body>)")),
                    *queue);
        trial.run(0.7);
        EXPECT_NEAR(trial.qpos()[2], 0.1, 2e-3) << ground;
        EXPECT_LT(trial.qvel().norm(), 2e-3) << ground;
    }
}

// A solid ball rolls down at 5/7 g sin(slope), and a box with little friction slides at g (sin - mu cos).
TEST_P(SdfGeoms, ABallRollsAndABoxSlidesAsOnAPlane) {
    Trial trial(load_xml(with_meshes(R"(<geom type="sdf" mesh="slab" friction=".1"/>
        <body pos="-.8 .3 .05"><freejoint/><geom size=".05"/></body>
        <body pos="-.8 -.3 .02"><freejoint/><geom type="box" size=".05 .05 .02" friction=".1"/></body>)",
                                     R"(<option gravity="2 0 -10"/>)")),
                *queue);
    trial.run(1);
    EXPECT_NEAR(trial.qvel()[0], 2 * 5.0 / 7, 0.015);
    EXPECT_NEAR(trial.qvel()[6], 2 - 0.1 * 10, 0.03);
}

TEST_P(SdfGeoms, ARangefinderSeesThroughTheRingsHole) {
    Trial trial(load_xml(with_meshes(std::string(slab) + R"(<geom type="sdf" mesh="ring" pos="0 0 .5"/>
        <body pos="0 0 1" euler="180 0 0"><freejoint/><geom size=".01"/><site name="a"/><site name="b" pos=".2 .001 0"/></body>)",
                                     R"(<sensor><rangefinder site="a"/><rangefinder site="b"/></sensor>)")),
                *queue);
    EXPECT_NEAR(trial.sensordata()[0], 1, 1e-5);
    EXPECT_NEAR(trial.sensordata()[1], 0.4, 1e-4);
}

}  // namespace
}  // namespace trine::test

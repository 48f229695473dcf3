// Height fields, against planes and against MuJoCo's rays.
#include "tests/physics/floor_scenes.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using Eigen::Vector3d;
using namespace physics;

/// Two metres square, with heights from 0 to `top`.
std::string on_terrain(int points, double top, const std::function<double(double, double)>& height,
                       const std::string& bodies) {
    std::string elevation;
    for (int row = points - 1; row >= 0; --row) {
        for (int column = 0; column < points; ++column) {
            elevation += fmt::format("{} ", height(2.0 * column / (points - 1) - 1, 2.0 * row / (points - 1) - 1));
        }
    }
    return fmt::format(R"(<mujoco><default><geom friction="0.5"/></default>
        <asset><hfield name="h" nrow="{0}" ncol="{0}" size="1 1 {1} .1" elevation="{2}"/>
        <mesh name="cube" scale=".05 .05 .05" vertex="-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1"/></asset>
        <worldbody><geom type="hfield" hfield="h"/>{3}</worldbody></mujoco>)",
                       points, top, elevation, bodies);
}

double flat(double /*x*/, double /*y*/) { return 0; }
double hills(double x, double y) { return std::sin(7 * x + 1) * std::cos(5 * y) + 0.5 * std::sin(19 * x * y); }

const std::array<const char*, 6> solids{R"(size=".05")",
                                        R"(type="capsule" size=".05 .1" euler="90 0 0")",
                                        R"(type="ellipsoid" size=".08 .07 .05")",
                                        R"(type="cylinder" size=".06 .05")",
                                        R"(type="box" size=".1 .07 .05")",
                                        R"(type="mesh" mesh="cube")"};

class HeightField : public PhysicsTest {};
ON_EVERY_BACKEND(HeightField);

TEST_P(HeightField, EverySolidRestsOnACoarseOrFineField) {
    for (const int points : {4, 60}) {
        for (const char* solid : solids) {
            const Vector3d start(0.013, 0.02, half);
            Trial trial(load_xml(on_terrain(points, 1, flat, loose(start, solid))), *queue, anchored());
            trial.run(0.5);
            EXPECT_TRUE(trial.unflagged());
            EXPECT_LE((trial.qpos().head<3>() - start).norm(), 0.5 * mm) << points << solid;
            EXPECT_LE(trial.qvel().head<3>().norm(), 1 * mm) << points << solid;
        }
    }
}

TEST_P(HeightField, ABallRollsDownARampAsOnAPlane) {
    const double slope = std::atan(0.2);
    const Vector3d start = Vector3d(0.8, 0.1, 0.36) + half * Vector3d(-std::sin(slope), 0, std::cos(slope));
    Trial trial(load_xml(on_terrain(
                    30, 0.4, [](double x, double) { return x; }, loose(start, solids[0]))),
                *queue, anchored());
    trial.run(1);
    EXPECT_NEAR(trial.qvel().head<3>().norm() / (g * std::sin(slope) / 1.4), 1, 0.01);
    EXPECT_NEAR(trial.qpos()[1], 0.1, 1 * mm);
}

TEST_P(HeightField, ACubeSlidesOverCellsAsOnAPlane) {
    Trial trial(load_xml(on_terrain(30, 1, flat, loose({0, 0.01, half}))), *queue, anchored());
    EXPECT_NEAR(watch_slide(trial).distance_over_theory, 1, 0.02);
}

TEST_P(HeightField, WallsAndUndersideStopEverySolid) {
    for (const char* solid : solids) {
        for (const auto& [start, heading] :
             {std::pair(Vector3d(1.2, 0.03, 0), Vector3d(-1, 0, 0)), {Vector3d(0.3, 0.1, -0.25), Vector3d(0, 0, 1)}}) {
            const Oracle oracle(ScratchFile(on_terrain(
                                                12, 0.5, [](double x, double) { return x; }, loose(start, solid)))
                                    .path);
            oracle.m->opt.disableflags = mjDSBL_GRAVITY;
            Trial trial(oracle.imported(), *queue, anchored());
            launch(trial, {float(0.5 * heading.x()), 0, float(0.5 * heading.z()), 0, 0, 0});
            trial.run(0.6);
            EXPECT_LT(trial.qvel().head<3>().norm(), 0.25) << solid;
            EXPECT_LT((trial.qpos().head<3>() - start).dot(heading), 0.17) << solid;
        }
    }
}

TEST_P(HeightField, TheSurfaceIsWhereMuJoCosRaysFindIt) {
    constexpr double radius = 1e-3, depth = 2e-4;
    const Oracle oracle(ScratchFile(on_terrain(9, 0.2, hills, loose({0, 0, 9}, R"(size=".001" mass="1")"))).path);
    mj_forward(oracle.m, oracle.d);
    const Model model = oracle.imported();
    std::vector<Keyframe> states = random_states(model, 100, 0.95);
    std::vector<Vector3d> normals;
    for (Keyframe& state : states) {
        const Vector3d above(state.qpos[0], state.qpos[1], 1), down(0, 0, -1);
        Vector3d& normal = normals.emplace_back();
        int geom = 0;
        const double drop =
            mj_ray(oracle.m, oracle.d, above.data(), down.data(), nullptr, true, -1, &geom, normal.data());
        Eigen::Map<Eigen::Vector3f>(state.qpos.data()) =
            (above + drop * down + (radius - depth) * normal).cast<float>();
        std::ranges::fill(state.qvel, 0);
    }
    Worlds worlds(model, *queue, anchored({.count = size_of(states)}));
    set_states(worlds, states);
    const auto found = contacts_of(worlds);
    for (std::size_t i = 0; i < states.size(); ++i) {
        ASSERT_FALSE(found[i].empty()) << i;
        const kernel::ContactReport deepest = std::ranges::min(found[i], {}, &kernel::ContactReport::distance);
        EXPECT_NEAR(deepest.distance, -depth, 2e-5) << i;
        EXPECT_LT((to_eigen(deepest.normal) - normals[i]).norm(), 0.01) << i;
    }
}

TEST_P(HeightField, SolidsSettleOnHillsWithoutSinking) {
    std::string bodies;
    for (int i = 0; i < 12; ++i) {
        const auto [row, column] = std::div(i, 4);
        bodies += loose({0.3 * column - 0.45, 0.4 * row - 0.4, 0.4},
                        solids.at(i % solids.size()) + std::string(R"( condim="6" friction="1 .01 .01")"));
    }
    const Oracle oracle(ScratchFile(on_terrain(40, 0.12, hills, bodies)).path);
    Trial trial(oracle.imported(), *queue, anchored());
    trial.run(3);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_LE(measured("speed", trial.qvel().reshaped(6, 12).topRows(3).colwise().norm().maxCoeff()), 10 * mm);
    EXPECT_GE(trial.qpos().reshaped(7, 12).row(2).minCoeff(), half);

    std::ranges::copy(trial.qpos(), oracle.d->qpos);
    mj_fwdPosition(oracle.m, oracle.d);
    ASSERT_GE(oracle.d->ncon, 12);
    EXPECT_GE(
        measured("depth", std::ranges::min(std::span(oracle.d->contact, oracle.d->ncon), {}, &mjContact::dist).dist),
        -2 * mm);
}

}  // namespace
}  // namespace trine::test

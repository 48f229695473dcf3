// The anchored model's hard cases, against the limits in docs/contact.md.
#include "tests/physics/floor_scenes.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using Eigen::Vector3d;
using namespace physics;

class Stress : public PhysicsTest {
protected:
    void SetUp() override {
        PhysicsTest::SetUp();
        REQUIRE_DATA("cases");
    }

    /// Loads one of the cases, at its start.
    Trial& open(const std::string& name, double timestep = 0) {
        oracle.emplace(data_file("cases/" + name + ".xml"));
        if (timestep > 0) oracle->m->opt.timestep = timestep;
        Trial& opened = current.emplace(oracle->imported(), *queue, anchored());
        if (!opened.model.keyframes.empty()) opened.start_from("start");
        return opened;
    }

    /// MuJoCo's view of our present state.
    const mjData& inspect() {
        std::ranges::copy(current->qpos(), oracle->d->qpos);
        std::ranges::copy(current->qvel(), oracle->d->qvel);
        oracle->m->opt.enableflags |= mjENBL_ENERGY;
        mj_forward(oracle->m, oracle->d);
        return *oracle->d;
    }

    double energy() { return inspect().energy[0] + oracle->d->energy[1]; }

    /// The largest error of any equality, in a model whose only constraints are connects.
    double widest_gap() {
        const mjData& d = inspect();
        Eigen::VectorXd squares = Eigen::VectorXd::Zero(oracle->m->neq);
        for (int row = 0; row < d.ne; ++row) squares[d.efc_id[row]] += d.efc_pos[row] * d.efc_pos[row];
        return std::sqrt(squares.maxCoeff());
    }

    std::optional<Oracle> oracle;
    std::optional<Trial> current;
};

ON_EVERY_BACKEND(Stress);

TEST_P(Stress, NoBouncingBallGainsHeight) {
    Trial& trial = open("bounce");
    double highest = 0;
    trial.run(6, [&] { highest = std::max(highest, trial.qpos().reshaped(7, 3).row(2).maxCoeff() - half); });
    EXPECT_LE(measured("highest", highest), 1.02);
}

// Without friction, each cube must keep its speed and its height over ten seams. A step is 4 mm and a tile 50 steps,
// so a cube meets every seam at the same point of a step. The cubes' starts spread that point from 0.4 to 3.6 mm.
TEST_P(Stress, EveryCubeSlidesFreelyOverTheSeamsOfAFloor) {
    constexpr int tiles = 12, cubes = 9;
    constexpr double speed = 2, seconds = 1, resting_depth = 0.108 * mm;
    std::string bodies;
    for (int tile = 0; tile < tiles; ++tile)
        bodies += fmt::format(R"(<geom size="0.1 1.2 0.05" pos="{} 0.9 -0.05"/>)", 0.2 * tile);
    for (int cube = 0; cube < cubes; ++cube) {
        bodies += fmt::format(R"(<body pos="{} {} {}"><freejoint/><geom size="0.05 0.05 0.05"/></body>)",
                              (2 + 0.4 * (cube + 1)) * mm, 0.2 * cube, half - resting_depth);
    }
    const std::string defaults = R"(<default><geom type="box" condim="1"/></default>)";
    Trial trial(load_xml(fmt::format("<mujoco>{}<worldbody>{}</worldbody></mujoco>", defaults, bodies)), *queue,
                anchored());
    std::vector<float> qvel(6 * cubes);
    for (int cube = 0; cube < cubes; ++cube) qvel[6 * cube] = speed;
    trial.worlds.write(Field::qvel, qvel);

    const auto positions = [&] { return Eigen::MatrixXd(trial.qpos().reshaped(7, cubes)); };
    const Eigen::MatrixXd start = positions();
    double hop = 0;
    trial.run(seconds, [&] { hop = std::max(hop, (positions() - start).row(2).cwiseAbs().maxCoeff()); });
    for (const double distance : (positions() - start).eval().row(0).eval())
        EXPECT_NEAR(distance, speed * seconds, 1 * mm);
    EXPECT_LE(measured("hop", hop / mm), 0.1);
}

TEST_P(Stress, AThinWallStopsABall) {
    Trial& trial = open("thin_wall");
    trial.run(0.4);
    EXPECT_LT(trial.qpos()[0], 0);
    EXPECT_LE(measured("rebound", std::abs(trial.qvel()[0])), 0.5);
}

TEST_P(Stress, AFourBarLinkageTurnsAndStaysClosed) {
    Trial& trial = open("four_bar");
    double gap = 0;
    trial.run(3, [&] { gap = std::max(gap, widest_gap()); });
    EXPECT_NEAR(measured("angle", trial.qpos()[0]), 40.9, 0.5);
    EXPECT_LE(measured("gap", gap / mm), 0.4);
}

TEST_P(Stress, AFallingChainHoldsAndGainsNoEnergy) {
    Trial& trial = open("chain");
    const double start = energy();
    double gap = 0, gained = 0;
    trial.run(5, [&] {
        gap = std::max(gap, widest_gap());
        gained = std::max(gained, energy() - start);
    });
    EXPECT_LE(measured("gap", gap / mm), 15);
    EXPECT_LE(measured("gained", gained), 0.1);

    open("chain", 0.01).run(5);
    EXPECT_TRUE(current->unflagged());
}

TEST_P(Stress, AWeldTrailsItsMocapBodyAsInMuJoCo) {
    Trial& trial = open("mocap_weld");
    trial.run(1);
    EXPECT_NEAR(measured("sag", (0.3 - trial.qpos()[2]) / mm), 0.196, 0.0196);

    double lag = 0, twist = 0;
    for (int step = 0; step < 1000; ++step) {
        const double a = std::sin(2 * M_PI * step * 0.002);
        trial.worlds.write(Field::mocap_pos, std::vector{float(0.1 * a), 0.0f, 0.3f});
        trial.worlds.write(Field::mocap_quat, std::vector{float(std::cos(a / 2)), 0.0f, 0.0f, float(std::sin(a / 2))});
        trial.worlds.step();
        const Eigen::VectorXd q = trial.qpos();
        lag = std::max(lag, (q.head<3>() - Vector3d(0.1 * a, 0, 0.3)).norm());
        twist = std::max(twist, Eigen::Quaterniond(q[3], q[4], q[5], q[6])
                                    .angularDistance(Eigen::Quaterniond(Eigen::AngleAxisd(a, Vector3d::UnitZ()))));
    }
    EXPECT_NEAR(measured("lag", lag / mm), 23.5, 2.35);
    EXPECT_NEAR(measured("twist", twist), 0.249, 0.0249);
}

TEST_P(Stress, APulleyAndATetherObeyStatics) {
    Trial& trial = open("tendons");
    double peak = 0;
    trial.run(1, [&] { peak = std::max(peak, -trial.qpos()[2] - 0.2); });
    EXPECT_NEAR(measured("acceleration", trial.qvel()[1] / (g / 3)), 1, 0.01);
    EXPECT_LE(measured("error", std::abs(trial.qpos()[0] + trial.qpos()[1]) / mm), 0.7);
    EXPECT_LE(measured("peak", peak / mm), 14);
    EXPECT_LE(measured("rest", (-trial.qpos()[2] - 0.2) / mm), 0.5);
}

TEST_P(Stress, ASqueezedBlockDoesNotSlip) {
    Trial& trial = open("squeeze");
    trial.run(2);
    EXPECT_LE(measured("depth", trial.qpos()[0] / mm), 9);
    EXPECT_LE(measured("slip", std::abs(trial.qpos()[4]) / mm), 0.1);
}

TEST_P(Stress, AHeavyCratePushesAndCarriesLightCubes) {
    Trial& trial = open("light_heavy");
    trial.run(1);
    const Eigen::VectorXd q = trial.qpos();
    EXPECT_NEAR(measured("travel", q[0] / mm), 406, 8);
    EXPECT_GE(measured("height", q[9] / mm), 9);
    EXPECT_LE(measured("slip", std::abs(q[14] - q[0]) / mm), 70);
}

TEST_P(Stress, RungeKuttaKeepsADoublePendulumsEnergy) {
    Trial& trial = open("rk4");
    const double start = energy();
    double error = 0;
    trial.run(10, [&] { error = std::max(error, std::abs(energy() - start)); });
    EXPECT_LE(measured("error", error), 0.02);
}

TEST_P(Stress, APlanarBallGlidesOnItsMargins) {
    Trial& trial = open("margin");
    trial.run(3);
    EXPECT_NEAR(measured("gap", (0.3 + trial.qpos()[1] - half) / mm), 14.8, 0.3);
    EXPECT_NEAR(trial.qvel()[0], 1, 0.001);
}

TEST_P(Stress, PandaHoldsItsCube) {
    const Oracle panda(data_file("franka_emika_panda/scene_cube.xml"));
    Trial trial(panda.imported(), *queue, anchored());
    const auto cube_in_hand = [&] {
        trial.worlds.forward();
        const Eigen::MatrixXd bodies = to_vector(trial.worlds.read(Field::xpos)).reshaped(3, panda.m->nbody);
        return Vector3d(bodies.col(mj_name2id(panda.m, mjOBJ_BODY, "cube")) -
                        bodies.col(mj_name2id(panda.m, mjOBJ_BODY, "hand")));
    };
    trial.start_from("hold");
    const Vector3d start = cube_in_hand();
    trial.run(2);
    EXPECT_LE(measured("slip", (cube_in_hand() - start).norm() / mm), 0.2);
    EXPECT_LE(measured("mismatch", std::abs(trial.qpos()[7] - trial.qpos()[8]) / mm), 0.05);
}

}  // namespace
}  // namespace trine::test
